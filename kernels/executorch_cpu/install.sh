#!/usr/bin/env bash
# Adds ExecuTorch to the environment in $1. Its other dependencies serve the exporter, which this lane does not use.
set -euo pipefail
"$1/bin/python" -m pip install --no-deps executorch==1.6.0
