#!/usr/bin/env bash
# Run by `tools/dev lint`, which activates the toolchain and configures build/.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

mapfile -t cpp < <(find harness kernels tests -name '*.cpp' -o -name '*.h' | sort)
mapfile -t python_sources < <(find harness kernels examples -name '*.py' | sort)

if [[ ${1:-} == --fix ]]; then
  clang-format -i "${cpp[@]}"
  ruff check --quiet --select I --fix .
  ruff format --quiet .
  exit
fi

clang-format --dry-run --Werror "${cpp[@]}"
ruff check --quiet .
ruff format --quiet --check .
shellcheck --external-sources .ci/run tools/bench tools/dev tools/gpu tools/findings tools/lib/*.sh
mypy --cache-dir "$ATTEST_CACHE/mypy" "${python_sources[@]}"

# A file is checked again only if it, a project header that it includes, or the settings have changed.
tidy() {
  local file=$1 stamp
  stamp=$ATTEST_CACHE/tidy/$({
    g++ -MM -MG -std=c++20 -Iharness -Ikernels -Itests "$file" | tr ' ' '\n' | grep -E '^(harness|kernels|tests)/' | xargs cat
    cat .clang-tidy environment.yml
  } | sha256sum | cut -c1-32)
  [[ -e $stamp ]] || { clang-tidy -p build --quiet --extra-arg=-Wno-error "$file" && touch "$stamp"; }
}
export -f tidy
mkdir -p "$ATTEST_CACHE/tidy"
# shellcheck disable=SC2016  # expanded by the inner shell
printf '%s\n' "${cpp[@]}" | grep '\.cpp$' | xargs -P "$(nproc)" -n 1 bash -c 'tidy "$1"' tidy
