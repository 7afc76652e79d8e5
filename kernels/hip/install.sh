#!/usr/bin/env bash
# Adds HIP's headers to the environment in $1. conda-forge's HIP runtime has none, but its Triton package holds AMD's
# for HIP 6.2, which has the same ABI.
set -euo pipefail
"$MICROMAMBA" create --yes --no-deps --channel conda-forge --prefix "$1/headers" triton=3.4.0
cp -r "$(find "$1/headers" -type d -path '*/backends/amd/include/hip' -print -quit)" "$1/include"
rm -r "$1/headers"
