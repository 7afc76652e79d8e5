version: 1
rules:
  - {id: seven-keys, when: kv_len == 7, expect: mismatch, max_error: 1e9, issue: KERN-1}
