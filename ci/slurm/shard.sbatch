#!/usr/bin/env bash
# One shard: shard.sbatch ATTEST FOLDER SHARDS [hunt] [ARGUMENT OF attest run OR attest hunt...]
# A requeued job keeps its ids, so it finds its journal and runs only what is left.
#SBATCH --job-name attest
#SBATCH --requeue
#SBATCH --open-mode append
#SBATCH --signal B:USR1@60
set -uo pipefail

attest=$1 folder=$2 shards=$3
shift 3
max_restarts=20

if [[ ${1:-} == hunt ]]; then
  # A hunt keeps no journal, so each job and each restart draws other cases, and its time limit ends it.
  command=("$@") kind=hunts
  [[ " $*" == *" --seed"* ]] || command+=(--seed $(((SLURM_ARRAY_JOB_ID * 20 + ${SLURM_RESTART_COUNT:-0}) % 2000000000)))
  max_restarts=0
else
  command=(run "$@" --run-id "$SLURM_ARRAY_JOB_ID" --resume) kind=runs
fi
"$attest" "${command[@]}" --shard "$SLURM_ARRAY_TASK_ID/$shards" \
  --out "$folder/$kind/$SLURM_ARRAY_JOB_ID/shard-$SLURM_ARRAY_TASK_ID" &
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
