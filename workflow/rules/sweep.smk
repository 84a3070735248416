"""The config's `sweep`. The rules of the earlier stages build each variant, under results/sweep/VARIANT/."""


rule sweep:
    """Every variant, with the table and the plot across them."""
    input:
        schedule.sweep_outputs(),


use rule fit_table as variant_fit_table with:
    """One variant's table of fits."""
    output:
        "{results,results/sweep/[^/]+}/fits.csv",
    log:
        "{results}/logs/fits/table.log",


use rule claims as variant_claims with:
    """One variant's claims."""
    output:
        "{results,results/sweep/[^/]+}/claims.json",
        "{results,results/sweep/[^/]+}/answers.json",
    log:
        "{results}/logs/report/claims.log",


use rule page as variant_page with:
    """One variant's report."""
    output:
        "{results,results/sweep/[^/]+}/report.html",
    log:
        "{results}/logs/report/page.log",


use rule job as sweep_table with:
    """The fits and claims of all variants, as one table."""
    input:
        unpack(schedule.inputs("sweep/table", "variants")),
    output:
        report("results/sweep/sweep.csv", category="Sweep", labels=schedule.labels),
    log:
        "results/logs/sweep/table.log",


use rule job as sweep_plot with:
    """Each figure's exponents, and the verdicts, against the swept value."""
    input:
        unpack(schedule.inputs("sweep/plot", "variants")),
    output:
        report("results/sweep/sweep.png", category="Sweep", labels=schedule.labels),
        "results/sweep/sweep.pdf",
    log:
        "results/logs/sweep/plot.log",
