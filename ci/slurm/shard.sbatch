#!/usr/bin/env bash
# One shard: shard.sbatch ATTEST FOLDER SHARDS [ARGUMENT OF attest run...]
# A requeued job keeps its ids, so it finds its journal and runs only what is left.
#SBATCH --job-name attest
#SBATCH --requeue
#SBATCH --open-mode append
#SBATCH --signal B:USR1@60
set -uo pipefail

attest=$1 folder=$2 shards=$3
shift 3
max_restarts=20

"$attest" run "$@" --shard "$SLURM_ARRAY_TASK_ID/$shards" --run-id "$SLURM_ARRAY_JOB_ID" --resume \
  --out "$folder/runs/$SLURM_ARRAY_JOB_ID/shard-$SLURM_ARRAY_TASK_ID" &
run=$!

# Slurm requeues a preempted job by itself, but not one that reaches its time limit.
out_of_time=false
trap 'out_of_time=true; kill -TERM "$run"' USR1
trap 'kill -TERM "$run"' TERM
# A signal ends a wait early.
while wait "$run"; status=$?; kill -0 "$run" 2>/dev/null; do :; done

if $out_of_time && ((${SLURM_RESTART_COUNT:-0} < max_restarts)); then
  scontrol requeue "${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID"
fi
exit "$status"
