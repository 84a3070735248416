"""The claims with their verdicts, and the page and the deck that show them."""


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
        unpack(schedule.inputs("report/page", "figures", "claims")),
    output:
        report("results/report.html", category="Report", labels=schedule.labels),
    log:
        "results/logs/report/page.log",


use rule job as deck_words with:
    """The deck's pages without their figures."""
    input:
        unpack(schedule.inputs("report/deck_words", "claims")),
    output:
        "results/deck/words.pdf",
        "results/deck/words.json",
    log:
        "results/logs/report/deck_words.log",


use rule job as deck with:
    """The lecture as 16:9 pages, and the experiments after it."""
    input:
        unpack(schedule.inputs("report/deck", "words", "slides")),
    output:
        report("results/lecture.pdf", category="Report", labels=schedule.labels),
    log:
        "results/logs/report/deck.log",
