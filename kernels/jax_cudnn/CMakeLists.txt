attest_share(attest_jax_cudnn.py python/attest_jax_cudnn.py)
