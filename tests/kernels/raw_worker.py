"""Workers written straight against the protocol: raw_worker.py MODE."""

import json
import os
import sys
import time

mode = sys.argv[1]
if mode == "slow_start":
    time.sleep(2)
hello = {"protocol": 99 if mode == "future" else 1, "forced_kernel": "flash"}
os.write(3, json.dumps(hello).encode() + b"\n")
replies = {
    "wrong_kernel": '{"status": "done", "kernel": "math"}',
    "garbage": "[[[",
    "slow_start": '{"status": "refused", "message": "started"}',
    "lost_context": json.dumps({"status": "error", "fatal": True, "message": f"pid {os.getpid()}"}),
}
for _ in os.fdopen(3):
    os.write(3, replies[mode].encode() + b"\n")
