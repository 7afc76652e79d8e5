attest_share(attest_flex.py python/attest_flex.py)
