attest_share(attest_varlen.py python/attest_varlen.py)
