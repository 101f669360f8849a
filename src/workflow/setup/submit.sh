#!/bin/bash
# Submits the grading. Arguments, such as --partition or --account, go to sbatch.
set -eu
cd "$(dirname "$0")"
mkdir -p @OUT@/logs
array=$(sbatch --parsable --chdir @OUT@/logs "$@" grade.sbatch)
# The merge refuses to go on if a shard is missing, so it may run however the array ends.
merge=$(sbatch --parsable --chdir @OUT@/logs "$@" --dependency "afterany:${array%%;*}" merge.sbatch)
echo "grading in job array ${array%%;*}; job ${merge%%;*} then writes the gradebook"
