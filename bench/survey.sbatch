#!/bin/bash
# Measures every GPU of a Slurm allocation, then names the cards that are slower than their peers.
#
#   sbatch --nodes=8 --ntasks-per-node=4 survey.sbatch [FLAGS OF coopbench run]
#
# Ask for as many tasks per node as a node has GPUs. Flags replace the usual
# `--device local --suite quick`.
# COOPBENCH names the program if it is not on the PATH, and OUT a folder that all nodes share.
#
#SBATCH --job-name=coopbench
#SBATCH --gpus-per-task=1
#SBATCH --exclusive
#SBATCH --time=00:10:00
set -euo pipefail

coopbench=${COOPBENCH:-coopbench}
out=${OUT:-coopbench-$SLURM_JOB_ID}
[[ $# -gt 0 ]] || set -- --device local --suite quick
mkdir -p "$out"

# Slurm shows each task its GPU as device 0, so the rank (%r) is what tells the files apart.
# A faulty card must not stop the others, and a requeued job measures only what is missing.
status=0
srun --kill-on-bad-exit=0 "$coopbench" "$@" --quiet --resume -o "$out/%h-%r.csv" >/dev/null ||
  status=$?

"$coopbench" compare --outliers --format table "$out"/*.csv || status=$((status ? status : $?))
exit "$status"
