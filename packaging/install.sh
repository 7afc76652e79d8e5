#!/usr/bin/env bash
# Gathers, in the environment in $1, the licences of the libraries that are compiled into attest.
set -euo pipefail
for package in yaml-cpp-static nlohmann_json cli11 fmt libboost-headers libhwy xxhash expat; do
  unpacked=$(grep -hoP '"extracted_package_dir": "\K[^"]+' "$1/conda-meta/$package"-[0-9]*.json)
  mkdir -p "$1/licenses"
  cp -r "$unpacked/info/licenses" "$1/licenses/$package"
done
