"""Each figure as PNG and PDF, with the numbers that it plots."""


rule figures:
    """The whole stage."""
    input:
        schedule.outputs("figures"),


use rule job as figure with:
    """Draws one figure from its results and its fits."""
    input:
        unpack(schedule.inputs("figures/{name}", "results", "rows", "style")),
    output:
        report("{results}/figures/{name}.png", caption="../report/figure.rst", category="Figures", labels=schedule.labels),
        "{results}/figures/{name}.pdf",
        "{results}/figures/{name}.csv",
    log:
        "{results}/logs/figures/{name}.log",
    params:
        **settings("title"),
