# snakemake --profile profiles/slurm (docs/scale.md). Each job declares its own threads, memory, time and GPU.
executor: slurm
jobs: 100
latency-wait: 60
retries: 2  # each asks for twice the memory and time
# Add your cluster's names:
# default-resources: {slurm_account: ACCOUNT, slurm_partition: PARTITION}
# Where Slurm keeps no accounting database, Snakemake waits for ever without this:
# slurm-status-command: squeue
