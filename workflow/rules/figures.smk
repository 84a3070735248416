"""Each figure as PNG and PDF, with the numbers that it plots."""


rule figures:
    input:
        schedule.outputs("figures"),


job = planned("results/figures/{name}.png")


rule figure:
    input:
        job["inputs"],
    output:
        report(
            "results/figures/{name}.png",
            caption="../report/figure.rst",
            category="Figures",
            labels=lambda wildcards: {"figure": wildcards.name, "title": figure_module(wildcards.name).ABOUT.title},
        ),
        "results/figures/{name}.pdf",
        "results/figures/{name}.csv",
    log:
        "results/logs/figures/{name}.log",
    message:
        "figures: {wildcards.name}"
    threads: job["threads"]
    priority: job["priority"]
    resources:
        **job["resources"],
    shell:
        RUN
