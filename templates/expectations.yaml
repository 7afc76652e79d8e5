# yaml-language-server: $schema=../.attest/expectations.schema.json
# Known failures, each with the issue that tracks it. This writes a rule from a red run:
#   attest expect add attest-out --issue URL
version: 1
rules: []
