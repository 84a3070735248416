"""The claims with their verdicts, and the page that shows them."""


rule report:
    input:
        schedule.outputs("report"),


job = planned("results/claims.json")


rule claims:
    input:
        job["inputs"],
    output:
        report("results/claims.json", category="Tables"),
        "results/answers.json",
    log:
        "results/logs/report/claims.log",
    message:
        "report: the claims"
    threads: job["threads"]
    priority: job["priority"]
    resources:
        **job["resources"],
    shell:
        RUN


job = planned("results/report.html")


rule page:
    input:
        job["inputs"],
    output:
        report("results/report.html", category="Report"),
    log:
        "results/logs/report/page.log",
    message:
        "report: the page"
    threads: job["threads"]
    priority: job["priority"]
    resources:
        **job["resources"],
    shell:
        RUN
