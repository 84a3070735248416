"""Source, settings and results in one file, for `eigenlaw verify`."""


rule archive:
    """Made only on request."""
    input:
        schedule.outputs("archive"),


use rule job as archive_file with:
    """Packs the study as a checkout with its results and a manifest."""
    input:
        unpack(schedule.inputs("archive/archive", "results")),
    output:
        "results/archive.tar.gz",
    log:
        "results/logs/archive/archive.log",
