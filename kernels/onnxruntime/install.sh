#!/usr/bin/env bash
# Puts the library of the latest release, which only its wheel has, into the environment in $1. Its C API only grows.
set -euo pipefail
version=1.32.0
"$1/bin/python" -m pip install --no-deps --target "$1/wheel" "onnxruntime==$version"
for name in libonnxruntime.so libonnxruntime.so.1; do
  ln -sf "../wheel/onnxruntime/capi/libonnxruntime.so.$version" "$1/lib/$name"
done
