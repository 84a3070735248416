"""Eigenvalues."""


rule spectra:
    input:
        schedule.outputs("spectra"),


job = planned("results/spectra/{name}.npz")


rule spectrum:
    input:
        job["inputs"],
    output:
        "results/spectra/{name}.npz",
    log:
        "results/logs/spectra/{name}.log",
    message:
        "spectra: {wildcards.name}"
    threads: job["threads"]
    priority: job["priority"]
    resources:
        **job["resources"],
    shell:
        RUN
