#!/bin/bash
#SBATCH --job-name=pansa-merge
#SBATCH --mem=1G
@PANSA@ merge @OUT@/shards/{1..@SHARDS@} --out @OUT@
