#!/usr/bin/env bash
# Adds the dashboard's libraries, bundler, checkers and browser driver to the environment in $1.
set -euo pipefail
cp package.json package-lock.json "$1"
PATH=$1/bin:$PATH npm ci --prefix "$1" --no-audit --no-fund --ignore-scripts
