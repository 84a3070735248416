"""Gaussian inputs, Zipf text, the corpus and its tokens."""


rule data:
    input:
        schedule.outputs("data"),


job = planned("results/data/{name}.npz")


rule data_set:
    input:
        job["inputs"],
    output:
        "results/data/{name}.npz",
    log:
        "results/logs/data/{name}.log",
    message:
        "data: {wildcards.name}"
    threads: job["threads"]
    priority: job["priority"]
    resources:
        **job["resources"],
    shell:
        RUN
