# shellcheck shell=bash disable=SC2154  # $root is environment.sh's
# Builds with Clang's sanitizers. The fuzzers share the build of the address sanitizer.

# Takes address or thread, then the targets. Sets $sanitized to the build's folder.
build_sanitized() {
  local flags=(-DATTEST_SANITIZE=thread)
  [[ $1 == thread ]] || flags=("-DATTEST_SANITIZE=address,undefined" -DATTEST_FUZZ=ON)
  sanitized=$root/build/$1
  mkdir -p "$sanitized/deps"
  ln -sfn ../../deps/dashboard "$sanitized/deps/dashboard"
  configure "$sanitized" -DCMAKE_CXX_COMPILER=clang++-22 "${flags[@]}" \
    -DATTEST_STATIC_RUNTIME=OFF -DATTEST_TORCH=OFF -DATTEST_CUDA=OFF
  cmake --build "$sanitized" --parallel "$(nproc)" --target "${@:2}"
}

# The unit tests, and the end-to-end tests that use most threads, processes and files.
test_sanitized() {
  build_sanitized "$1" all attest_tests
  local logs=$sanitized/findings status=0
  rm -rf "$logs"
  mkdir "$logs"
  # A test may expect attest to fail, so a finding counts by its log.
  local -x ASAN_OPTIONS=log_path=$logs/address UBSAN_OPTIONS=log_path=$logs/undefined TSAN_OPTIONS=log_path=$logs/thread
  local ctest=(ctest --test-dir "$sanitized" --parallel "$(nproc)" --output-on-failure --no-tests=error)
  "${ctest[@]}" --label-regex unit || status=1
  # The test of doctor looks for LibTorch's worker, which this build lacks.
  "${ctest[@]}" --tests-regex '^(Running|Shards|Triage|Formats|Limits|Secrets)\.' --exclude-regex '^Running\.Doctor' \
    --label-regex e2e || status=1
  ! grep -r '' "$logs" && return "$status"
}
