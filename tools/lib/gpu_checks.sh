# shellcheck shell=bash disable=SC2154  # tools/gpu sets $root, $folder, $attest, $python and $platform.
# End-to-end checks of attest itself that need a GPU.

# Runs a command, which must exit with that status and print that text.
expect() {
  local wanted=$1 text=$2 status=0
  shift 2
  "$@" 2>&1 | tee "$folder/last.txt" || status=$?
  [[ $status == "$wanted" ]] && grep -qF -- "$text" "$folder/last.txt" && return
  echo "CHECK FAILED: expected status $wanted and '$text', got status $status, from: $*" >&2
  exit 1
}

# Writes a copy of a file with one text replaced.
seed_fault() {
  local content
  content=$(<"$1")
  [[ $content == *"$3"* ]] || { echo "CHECK FAILED: $1 no longer has '$3'" >&2 && exit 1; }
  printf '%s\n' "${content/"$3"/"$4"}" >"$2"
}

check_tf32() {
  build attest-torch
  local out=$folder/tf32
  local run=("$attest" run smoke --filter 'q_len >= 64' --expectations none --triage --out "$out" --backend "torch-$platform-math")
  CUDA_VISIBLE_DEVICES='' HIP_VISIBLE_DEVICES='' expect 3 INCOMPLETE "${run[@]}"
  if ! "$python" -c 'import sys, torch; sys.exit(not torch.cuda.is_tf32_supported())'; then
    echo "SKIPPED: torch finds no TF32 on this GPU"
    return
  fi
  "${run[@]}" --profile default --profile tf32 || true
  "$python" "$root/tests/check_tf32.py" "$out" numerics.tf32 true
  OMP_NUM_THREADS=2 TORCH_ALLOW_TF32_CUBLAS_OVERRIDE=1 "${run[@]}" || true
  "$python" "$root/tests/check_tf32.py" "$out" env.TORCH_ALLOW_TF32_CUBLAS_OVERRIDE 1
}

check_triton() {
  configure
    local kernel=$root/examples/triton_kernel.py
  local run=("$attest" run --python "$python" --device cuda --out "$folder/triton")
  # With an empty cache, compiling takes longer than this timeout.
  rm -rf "$folder/triton-cache"
  export TRITON_CACHE_DIR=$folder/triton-cache
  expect 0 OK "${run[@]}" smoke --jobs 4 --backend "python:$kernel:sdpa" --timeout 0.5
  expect 0 OK "${run[@]}" pr --backend "python:$kernel:sdpa" --forbid-fallback
  seed_fault "$kernel" "$folder/leaky.py" '<= queries,' '<= queries + 1,'
  expect 1 'causal mask leaks one future key' "${run[@]}" smoke --backend "python:$folder/leaky.py:sdpa"
}

check_sanitizer() {
  configure
  build attest-cuda
  local source=$root/kernels/cuda seeded=$folder/seeded tool
  local run=("$attest" run --out "$folder/sanitizer" 'sdpa:backward=true,causal=top_left,kv_heads=1,kv_len=37,q_len=19'
    'sdpa:dtype=bf16,head_dim=7,mask=bool' 'sdpa_with_kv_cache:cache_len=40,dtype=f16,q_len=3,start_pos=30')
  for tool in memcheck racecheck initcheck synccheck; do
    expect 0 '3 passed' "${run[@]}" --backend cuda --wrap "compute-sanitizer --tool $tool"
  done
  # Neither fault changes an output: a buffer that is too short, and a missing barrier within a warp.
  seed_fault "$source/worker.cpp" "$seeded.cpp" 'allocate(3 *' 'allocate(2 *'
  seed_fault "$source/attention.cu" "$seeded.cu" $'= value;\n  __syncthreads();' '= value;'
  nvcc -std=c++20 -lineinfo -I"$source" -I"$root/kernels" -I"$root/harness" -o "$seeded" "$seeded.cpp" "$seeded.cu" \
    "$source/runtime.cpp" "$folder/kernels/libattest_sdk.a" "$folder/harness/libattest_protocol.a"
  run+=(--backend "seeded=exec:$(printf %q "$seeded")")
  expect 0 '3 passed' "${run[@]}"
  expect 1 'corruption: Invalid __global__ write' "${run[@]}" --wrap compute-sanitizer
  expect 1 'Race reported' "${run[@]}" --wrap 'compute-sanitizer --tool racecheck'
}

check_oracle() {
  build attest-torch attest-oracle
  local oracle run=("$attest" run smoke --expectations none --backend "torch-$platform-math" --backend "torch-$platform-flash")
  for oracle in cpu gpu; do "${run[@]}" --oracle "$oracle" --out "$folder/oracle-$oracle" | tail -n 2 || [[ $? == 1 ]]; done
  "$python" "$root/tests/check_oracles.py" "$folder"/oracle-{cpu,gpu}
}
