"""The claims with their verdicts, and the page that shows them."""


rule report:
    """The whole stage."""
    input:
        schedule.outputs("report"),


use rule job as claims with:
    """Judges each figure's claims."""
    input:
        unpack(schedule.inputs("report/claims", "figures")),
    output:
        report("results/claims.json", category="Tables", labels=schedule.labels),
        "results/answers.json",
    log:
        "results/logs/report/claims.log",


use rule job as page with:
    """The report: one page that needs no other file."""
    input:
        unpack(schedule.inputs("report/page", "sections", "claims")),
    output:
        report("results/report.html", category="Report", labels=schedule.labels),
    log:
        "results/logs/report/page.log",
