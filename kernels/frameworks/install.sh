#!/usr/bin/env bash
# Adds the frameworks to the environment in $1. Without its telemetry package, OpenVINO reports to nobody.
set -euo pipefail
"$1/bin/python" -m pip install jax==0.12.2 'mlx[cpu]==0.32.5' ml_dtypes==0.7.0 transformers==5.27.1
"$1/bin/python" -m pip install --no-deps openvino==2026.5.1
