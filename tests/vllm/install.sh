#!/usr/bin/env bash
# Adds vLLM to the environment in $1, with only what its kernel's module imports. The rest would take gigabytes.
set -euo pipefail
"$1/bin/python" -m pip install triton==3.9.0 cachetools msgspec psutil pydantic pyzmq regex tqdm
"$1/bin/python" -m pip install --no-deps vllm==0.36.0
