"""Exponents, local slopes and crossovers, for each figure and as one table."""


rule fits:
    input:
        schedule.outputs("fits"),


job = planned("results/fits/{name}.json")


rule fit:
    input:
        job["inputs"],
    output:
        "results/fits/{name}.json",
    log:
        "results/logs/fits/{name}.log",
    message:
        "fits: {wildcards.name}"
    threads: job["threads"]
    priority: job["priority"]
    resources:
        **job["resources"],
    shell:
        RUN


job = planned("results/fits.csv")


rule fit_table:
    input:
        job["inputs"],
    output:
        report("results/fits.csv", category="Tables"),
    log:
        "results/logs/fits/table.log",
    message:
        "fits: the table"
    threads: job["threads"]
    priority: job["priority"]
    resources:
        **job["resources"],
    shell:
        RUN
