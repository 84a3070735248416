"""eigenlaw: `snakemake --cores N` builds the whole study. README.md names the targets."""


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/representations.smk"
include: "workflow/rules/spectra.smk"
include: "workflow/rules/fits.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/archive.smk"


rule all:
    default_target: True
    input:
        rules.report.input,
        rules.figures.input,
        rules.fits.input,
