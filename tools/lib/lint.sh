#!/usr/bin/env bash
# Run by `tools/dev lint`, which activates the toolchain and configures build/lint.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

mapfile -t cpp < <(find harness kernels tests examples -regex '.*\.\(cpp\|h\|cu\|c\)' | sort)
mapfile -t python_sources < <(find harness kernels examples packaging tools -name '*.py' | sort)

with_dashboard_tools() {
  env --chdir reports/dashboard "PATH=$PWD/build/deps/dashboard/bin:$PWD/reports/dashboard/node_modules/.bin:$PATH" "$@"
}

if [[ ${1:-} == --fix ]]; then
  with_dashboard_tools oxfmt src tests ./*.ts >/dev/null
  clang-format -i "${cpp[@]}"
  ruff check --quiet --select I --fix .
  ruff format --quiet .
  exit
fi

clang-format --dry-run --Werror "${cpp[@]}"
# The linker would silently give two types of one name the same destructor.
if grep -rhoP '^(struct|class|enum class) \K\w+(?= [{:])' --include='*.h' harness kernels/sdk/*.h tests | sort | uniq -d | grep .; then
  echo "Two headers define each of those types." >&2
  exit 1
fi
ruff check --quiet .
ruff format --quiet --check .
shellcheck --external-sources .ci/run tools/bench tools/dev tools/gpu tools/findings tools/record_models tools/rule_trials tools/fuzz tools/package packaging/*.sh templates/*.bash tools/lib/*.sh kernels/*/install.sh tests/vllm/install.sh \
  reports/dashboard/install.sh ci/slurm/* tests/slurm/*
actionlint -config-file ci/github/actionlint.yaml ci/github/workflows/*.yml
with_dashboard_tools oxfmt --check src tests ./*.ts
with_dashboard_tools oxlint --deny-warnings src tests ./*.ts
with_dashboard_tools tsc
mypy --cache-dir "$ATTEST_CACHE/mypy" "${python_sources[@]}"

(
  PATH=$PWD/build/deps/webgpu_dawn/bin:$PWD/build/deps/webgpu_dawn/node_modules/.bin:$PATH
  oxlint --deny-warnings kernels/webgpu_dawn/src tests/kernels
  tsc --project kernels/webgpu_dawn
)

# A unit is checked again only if it, a project file that it includes, or the settings have changed.
tidy() {
  local unit=$1 stamp
  stamp=$ATTEST_CACHE/tidy/$({
    g++ -MM -MG -std=c++20 -Iharness -Ikernels -Ikernels/cuda -Ikernels/torch -Ikernels/sdk/package -Itests "$unit" | tr ' ' '\n' |
      grep -oP "^(\Q$PWD\E/)?\K(harness|kernels|tests|examples)/.*" | xargs tail -v -n +1
    cat .clang-tidy environment.yml
  } | sha256sum | cut -c1-32)
  [[ -e $stamp ]] || { clang-tidy -p build/lint --quiet --extra-arg=-Wno-error "$unit" && touch "$stamp"; }
}
export -f tidy
mkdir -p "$ATTEST_CACHE/tidy"
# The CUDA runtime's file is in the build only where there is nvcc; attention.cu is checked through tests/simulated_gpu.
# shellcheck disable=SC2016  # expanded by the inner shell
grep -oP '"file": "\K.*\.(cpp|cxx)(?=")' build/lint/compile_commands.json | sort -u |
  xargs -d '\n' -P "$(nproc)" -n 1 bash -c 'tidy "$1"' tidy
