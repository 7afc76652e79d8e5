"""Checks that one TF32 switch explains a triaged report's failures: check_tf32.py OUT SETTING VALUE."""

import json
import pathlib
import sys

out, setting, value = sys.argv[1:]
report = json.loads((pathlib.Path(out) / "report.json").read_text())
failures = [result for result in report["results"] if result["verdict"] == "new_failure"]
assert len(failures) >= 12, len(failures)
for failure in failures:
    assert failure["cause"] == "deterministic", failure
    assert failure["triage"]["settings"] == {setting: value}, failure
(group,) = report["groups"]
assert len(group["cases"]) == len(failures)
assert "TF32" in group["title"].replace(setting, "") and f"{setting}={value}" in group["title"], group["title"]
print(f"{len(failures)} failures in one group: {group['title']}")
