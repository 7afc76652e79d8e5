# torch.use_deterministic_algorithms, and the workspace that cuBLAS needs for it.
version: 1
env: {CUBLAS_WORKSPACE_CONFIG: ":4096:8"}
numerics: {deterministic: true}
