"""Each figure and its details as PNG and PDF, with the numbers that they plot."""


rule figures:
    """The whole stage."""
    input:
        schedule.outputs("figures"),


use rule job as figure with:
    """Draws one figure from its results and its fits."""
    input:
        unpack(schedule.inputs("figures/{name}", "results", "rows")),
    output:
        report("{results}/figures/{name}.png", caption="../report/figure.rst", category="Figures", labels=schedule.labels),
        "{results}/figures/{name}.pdf",
        "{results}/figures/{name}.csv",
        "{results}/figures/details/{name}.png",
        "{results}/figures/details/{name}.pdf",
        *schedule.figure_forms(),
    log:
        "{results}/logs/figures/{name}.log",
    params:
        **settings("title", "size", "titles"),
