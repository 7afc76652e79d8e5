#!/usr/bin/env bash
# Adds Dawn, and the checkers of its worker, to the environment in $1.
set -euo pipefail
cp package.json package-lock.json "$1"
PATH=$1/bin:$PATH npm ci --prefix "$1" --no-audit --no-fund --ignore-scripts
