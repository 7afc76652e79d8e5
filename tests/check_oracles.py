"""Holds a run that the GPU oracle judged to one that the CPU oracle did: check_oracles.py CPU_OUT GPU_OUT."""

import json
import pathlib
import sys

on_cpu, on_gpu = (json.loads((pathlib.Path(out) / "report.json").read_text())["results"] for out in sys.argv[1:])
assert [result["outcome"] for result in on_cpu] == [result["outcome"] for result in on_gpu]
# A kernel that sums with atomics gives other bits each time.
pairs = [
    (a, b) for a, b in zip(on_cpu, on_gpu) if b.get("judged_by") == "gpu_oracle" and a["pass_key"] == b["pass_key"]
]
gap = max(
    abs(one[share] - other[share])
    for a, b in pairs
    for one, other in zip(a["checks"], b["checks"])
    for share in ("max_share", "rms_share")
)
print(f"On {len(pairs)} passes with equal bits, the oracles' shares differ by {gap:.2g} at most.")
assert len(pairs) > 200 and gap < 1e-4
