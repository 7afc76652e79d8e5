#!/usr/bin/env bash
# Merges an array's shards, and adds them to the history and the dashboard: merge.sbatch ATTEST FOLDER JOB
# It exits as the merge does, or with 3 if no shard left a report.
#SBATCH --job-name attest-merge
#SBATCH --mem 2G
#SBATCH --time 30
set -uo pipefail

attest=$1 folder=$2 run=$2/runs/$3

"$attest" merge "$run" --out "$run/merged"
status=$?
reports=()
if [[ -e $run/merged/report.json ]]; then reports=("$run/merged"); else status=3; fi
"$attest" dashboard "${reports[@]}" --history "$folder/history.db" --live --out "$folder/site" || ((status != 0)) || status=3
exit "$status"
