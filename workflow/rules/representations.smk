"""Embedding tables, random weights, trained models, and the covariances of their activations."""


rule representations:
    input:
        schedule.outputs("representations"),


job = planned("results/representations/{name}.npz")


rule representation:
    input:
        job["inputs"],
    output:
        "results/representations/{name}.npz",
    log:
        "results/logs/representations/{name}.log",
    message:
        "representations: {wildcards.name}"
    threads: job["threads"]
    priority: job["priority"]
    resources:
        **job["resources"],
    shell:
        RUN


job = planned("results/models/{name}")


rule train:
    input:
        job["inputs"],
    output:
        directory("results/models/{name}"),
    log:
        "results/logs/representations/train_{name}.log",
    message:
        "training: {wildcards.name}"
    threads: job["threads"]
    priority: job["priority"]
    resources:
        **job["resources"],
    shell:
        RUN
