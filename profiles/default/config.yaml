# Snakemake reads this profile by itself.
rerun-incomplete: true
scheduler: greedy
rerun-triggers: [mtime]  # receipts decide what is stale, and tell Snakemake through times alone
