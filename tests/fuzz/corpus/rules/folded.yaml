version: 1
rules:
# first
- id: a
  when: >-
    q_len > 1
    and causal == none
  expect: error
  issue: "a/b#1"
  expires: 1 March 2027
