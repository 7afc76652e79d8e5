"""What `attest repro --export` copies into a script that repeats a worker's call."""

from __future__ import annotations

import fcntl
import itertools
import json
import math
import os
import socket
import struct
import sys
import tempfile
from typing import Any


class Worker:
    """A process that takes calls as lines of JSON on descriptor 3, and their tensors in the file on descriptor 4."""

    def __init__(self, command: list[str], environment: dict[str, str]) -> None:
        ours, theirs = socket.socketpair()
        self.arena, path = tempfile.mkstemp()
        os.unlink(path)
        copies = [fcntl.fcntl(each, fcntl.F_DUPFD_CLOEXEC, 10) for each in (theirs.fileno(), self.arena)]
        placing = [(os.POSIX_SPAWN_DUP2, copy, target) for target, copy in enumerate(copies, 3)]
        self.process = os.posix_spawnp(command[0], command, {**os.environ, **environment}, file_actions=placing)
        for copy in (theirs.detach(), *copies):
            os.close(copy)
        self.channel = ours.makefile("rw")
        if absent := self.receive().get("absent"):
            print("The worker cannot run here:", absent)
            sys.exit(3)

    def receive(self) -> Any:
        for line in self.channel:
            if json.loads(line).get("status") not in ("compiling", "compiled"):
                return json.loads(line)
        sys.exit(f"FAILED: the worker ended with {os.waitstatus_to_exitcode(os.waitpid(self.process, 0)[1])}")

    def count_faults(self, text: str, memory: str, wanted: dict[str, tuple[str, list[float], list[float]]]) -> int:
        """`wanted` has each output's type, float64 values and tolerances, in row-major order."""
        call, before = json.loads(text), bytes.fromhex(memory)
        os.pwrite(self.arena, before, 0)
        print(text, file=self.channel, flush=True)
        reply = self.receive()
        after = os.pread(self.arena, len(before), 0)
        if reply["status"] != "done":
            print(f"The call ended as {reply['status']}:", reply.get("message"))
            return 1
        if before[: call["input_bytes"]] != after[: call["input_bytes"]]:
            print("An input was changed")
            return 1
        faults = 0
        for name, (dtype, values, tolerances) in wanted.items():
            produced, asked = reply["outputs"].get(name), {"dtype": dtype, "shape": call["outputs"][name]["shape"]}
            assert produced == asked, f"{name} is {produced}, not {asked}"
            faults += is_wrong(name, after, call["outputs"][name], values, tolerances)
        return faults


def element(memory: bytes, tensor: dict[str, Any], index: tuple[int, ...]) -> float:
    size, code = {"f64": (8, "d"), "f32": (4, "f"), "f16": (2, "e"), "bf16": (2, "f")}[tensor["dtype"]]
    at = tensor["storage_start"] + size * (tensor["offset"] + sum(i * n for i, n in zip(index, tensor["strides"])))
    return float(struct.unpack(code, memory[at : at + size].rjust(struct.calcsize(code), b"\0"))[0])


def is_wrong(name: str, memory: bytes, tensor: dict[str, Any], values: list[float], tolerances: list[float]) -> bool:
    """Where the tolerance is NaN, the output must not be finite. Where it is negative, only NaN is wrong."""
    for index, want, bound in zip(itertools.product(*map(range, tensor["shape"])), values, tolerances):
        got = element(memory, tensor, index)
        is_off = math.isnan(got) if bound < 0 else math.isfinite(bound) and not abs(got - want) <= bound
        if math.isfinite(got) if math.isnan(bound) else is_off:
            print(f"{name}{list(index)} is {got:.8g}, and in float64 {want:.8g}")
            return True
    return False
