# Simulated facts, for `--as`. No AMD GPU reported them.
version: 1
simulated: true
lanes:
  - {name: gfx942, backend: torch-rocm-auto, platform: rocm, arch: gfx942, caps: {flash: true}, versions: {torch: "2.14"}}
  - {name: gfx950, backend: torch-rocm-auto, platform: rocm, arch: gfx950, caps: {flash: true}, versions: {torch: "2.14"}}
  - {name: gfx1101, backend: torch-rocm-auto, platform: rocm, arch: gfx1101, caps: {flash: false}, versions: {torch: "2.14"}}
  - name: gfx1101-experimental
    backend: torch-rocm-auto
    platform: rocm
    arch: gfx1101
    caps: {flash: true}
    versions: {torch: "2.14"}
    env: {TORCH_ROCM_AOTRITON_ENABLE_EXPERIMENTAL: "1"}
