#!/bin/bash
#SBATCH --job-name=pansa-grade
#SBATCH --array=1-@SHARDS@
#SBATCH --cpus-per-task=1
#SBATCH --mem=3G
#SBATCH --requeue
#SBATCH --open-mode=append
# A task that is requeued goes on from what its folder holds.
export PANSA_CACHE_DIR=${TMPDIR:-/tmp}/pansa-cache-$UID
@PANSA@ grade @CLASS@ --jobs "${SLURM_CPUS_PER_TASK:-1}" \
    --shard "$SLURM_ARRAY_TASK_ID/@SHARDS@" --out @OUT@/shards/"$SLURM_ARRAY_TASK_ID"
