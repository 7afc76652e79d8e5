attest_share(attest_compiled.py python/attest_compiled.py)
