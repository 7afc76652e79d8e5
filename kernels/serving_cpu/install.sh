#!/usr/bin/env bash
# Adds the engines to the environment in $1. Without its telemetry package, OpenVINO reports to nobody.
set -euo pipefail
"$1/bin/python" -m pip install onnxruntime==1.32.0 onnx==1.24.0
"$1/bin/python" -m pip install --no-deps openvino==2026.5.1
