attest_share(attest_torch_varlen.py python/attest_torch_varlen.py)
