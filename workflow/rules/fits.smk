"""Exponents, local slopes and crossovers, for each figure and as one table."""


rule fits:
    """The whole stage."""
    input:
        schedule.outputs("fits"),


use rule job as fit with:
    """Fits the spectra of one figure."""
    input:
        unpack(schedule.inputs("fits/{name}", "results")),
    output:
        "{results}/fits/{name}.json",
    log:
        "{results}/logs/fits/{name}.log",
    params:
        **settings("settings"),


use rule job as fit_table with:
    """Every fit, as one tidy table."""
    input:
        unpack(schedule.inputs("fits/table", "tables")),
    output:
        report("results/fits.csv", category="Tables", labels=schedule.labels),
    log:
        "results/logs/fits/table.log",
