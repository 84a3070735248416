"""Source, settings and results in one file, for `eigenlaw verify`."""


rule archive:
    input:
        schedule.outputs("archive"),


job = planned("results/archive.tar.gz")


rule archive_file:
    input:
        job["inputs"],
    output:
        "results/archive.tar.gz",
    log:
        "results/logs/archive/archive.log",
    message:
        "the archive"
    threads: job["threads"]
    priority: job["priority"]
    resources:
        **job["resources"],
    shell:
        RUN
