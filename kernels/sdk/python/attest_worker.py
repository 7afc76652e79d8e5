"""The worker's side of attest's protocol, for kernels written in Python. It needs only the standard library."""

from __future__ import annotations

import contextlib
import ctypes
import json
import mmap
import os
import sys
import threading
import traceback
from dataclasses import dataclass, field
from types import ModuleType
from typing import Any, Callable, Iterator

PROTOCOL_VERSION = 1
CHANNEL_DESCRIPTOR = 3
ARENA_DESCRIPTOR = 4
_SENDING = threading.Lock()


@dataclass
class TensorRef:
    """A strided view of a storage, which is a range of the arena. Strides and offset count elements."""

    dtype: str
    shape: list[int]
    strides: list[int]
    offset: int
    storage_start: int
    storage_bytes: int


@dataclass
class Task:
    """A call in progress. The kernel writes its outputs to the arena, and reports each with `produced`."""

    case: str
    op: str
    attributes: dict[str, Any]
    inputs: dict[str, TensorRef]
    outputs: dict[str, TensorRef]
    input_bytes: int
    arena: mmap.mmap
    reply: dict[str, Any] = field(default_factory=lambda: {"status": "done", "outputs": {}})
    holes: list[list[int]] = field(default_factory=list)

    def produced(self, name: str, dtype: str, shape: list[int]) -> bool:
        """Records what the kernel returned, and says whether it is what the call asked for."""
        self.reply["outputs"][name] = {"dtype": dtype, "shape": shape}
        return (dtype, shape) == (self.outputs[name].dtype, self.outputs[name].shape)

    def add_step(self, step: str) -> None:
        """Records in the report how the call was served, such as a copy or a fallback."""
        self.reply.setdefault("route", []).append(_encodable(step))

    @contextlib.contextmanager
    def compiling(self) -> Iterator[None]:
        """The time in this block counts against --compile-timeout, not --timeout. Blocks may overlap."""
        _send({"status": "compiling"})
        try:
            yield
        finally:
            _send({"status": "compiled"})


def _text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _listed(variable: str) -> list[str]:
    return [item for item in os.environ.get(variable, "").split(",") if item]


def _variable_flag(name: str) -> tuple[Callable[[], Any], Callable[[Any], object]]:
    def assign(value: str) -> object:
        return os.environ.update({name: value}) if value else os.environ.pop(name, None)

    return lambda: os.environ.get(name, ""), assign


class FlagGuard:
    """Sets the flags that the lane's profile names, and holds them and the recorded variables at their values.

    `numerics` has a getter and a setter for each process-wide switch that changes results, such as TF32. Make the guard
    before loading the kernel, so that it sees the defaults and the kernel sees the profile.
    """

    def __init__(self, numerics: dict[str, tuple[Callable[[], Any], Callable[[Any], object]]]) -> None:
        self._numerics = numerics
        self._defaults = self._values()
        self._flags = {f"numerics.{name}": flag for name, flag in numerics.items()}
        self._flags.update({f"env.{name}": _variable_flag(name) for name in _listed("ATTEST_VARIABLES")})
        self._held: dict[str, Any] = {}
        self._apply_profile()

    def _values(self) -> dict[str, str]:
        return {name: _text(get()) for name, (get, _) in self._numerics.items()}

    def _apply_profile(self) -> None:
        for setting in _listed("ATTEST_NUMERICS"):
            name, value = setting.split("=", 1)
            # The harness compares the hello with the profile, and says which flag did not take.
            with contextlib.suppress(Exception):
                self._numerics[name][1]({"true": True, "false": False}.get(value, value))

    def hold(self, hello: dict[str, Any]) -> dict[str, Any]:
        """Lets the profile overrule what the kernel set as it loaded. Returns the hello with the flags' values."""
        self._apply_profile()
        self._held = {name: get() for name, (get, _) in self._flags.items()}
        facts = hello.get("facts", {})
        numerics = {**facts.get("numerics", {}), **self._values()}
        return {**hello, "facts": {**facts, "numerics": numerics}, "default_numerics": self._defaults}

    def restore(self) -> dict[str, str]:
        """Returns the values that it found instead."""
        found = {name: get() for name, (get, _) in self._flags.items()}
        changed = {name: _text(value) for name, value in found.items() if value != self._held[name]}
        for name in changed:
            self._flags[name][1](self._held[name])
        return changed


def _send(message: dict[str, Any]) -> None:
    with _SENDING, open(CHANNEL_DESCRIPTOR, "w", closefd=False) as channel:
        channel.write(json.dumps(message) + "\n")


def _tensors(described: dict[str, dict[str, Any]]) -> dict[str, TensorRef]:
    return {name: TensorRef(*(ref[key] for key in TensorRef.__annotations__)) for name, ref in described.items()}


def _protect(arena: mmap.mmap, ranges: list[list[int]], access: int) -> None:
    for begin, end in ranges:
        first = ctypes.byref(ctypes.c_char.from_buffer(arena, begin))
        if ctypes.CDLL(None, use_errno=True).mprotect(first, ctypes.c_size_t(end - begin), access) != 0:
            raise OSError(ctypes.get_errno(), "mprotect failed")


def _answer(task: Task, kernel: Callable[[Task], None]) -> dict[str, Any]:
    try:
        kernel(task)
    except NotImplementedError as refusal:
        task.reply.update(status="refused", message=_encodable(str(refusal) or "NotImplementedError"))
    except Exception as error:
        traceback.print_exc()
        # A bare assert has no words but its own line.
        words = str(error) or traceback.extract_tb(error.__traceback__)[-1].line
        task.reply.update(status="error", message=_encodable(f"{type(error).__name__}: {words}"))
    return task.reply


def _encodable(text: str) -> str:
    # Far more than a report keeps: the harness can redact only whole secrets, so it must be the one to cut.
    return text[:1_000_000].encode(errors="replace").decode()


def loaded_code() -> set[str]:
    """The files of the modules and libraries that this process has loaded, other than Python's own."""
    # Asking a lazy module for an attribute would load it.
    modules = [module for module in list(sys.modules.values()) if issubclass(type(module), ModuleType)]
    files = {object.__getattribute__(module, "__dict__").get("__file__") for module in modules}
    with open("/proc/self/maps", errors="replace") as maps:
        files.update(line[line.index("/") : -1] for line in maps if " r-xp " in line and "/" in line)
    own = os.path.dirname(os.__file__) + os.sep
    paths = {_encodable(file) for file in files if isinstance(file, str)}
    return {path for path in paths if not path.startswith(own) or "-packages" in path}


def report_absent(reason: str) -> None:
    """Tells the harness, in place of `serve`, why this backend cannot run here."""
    _send({"protocol": PROTOCOL_VERSION, "absent": _encodable(reason)})


def serve(hello: dict[str, Any], kernel: Callable[[Task], None], guard: FlagGuard | None = None) -> None:
    """Sends the hello, then runs `kernel` for each call. NotImplementedError refuses a case."""
    for descriptor in (CHANNEL_DESCRIPTOR, ARENA_DESCRIPTOR):
        os.set_inheritable(descriptor, False)
    guard = guard or FlagGuard({})
    code = hello["code"] if "code" in hello else sorted(loaded_code())
    _send({"protocol": PROTOCOL_VERSION, **guard.hold(hello), "code": code})
    arena = None
    with open(CHANNEL_DESCRIPTOR, "rb", closefd=False) as channel:
        for line in channel:
            call = json.loads(line)
            if arena is None or len(arena) < call["arena_bytes"]:
                # The whole file. The old mapping stays alive for as long as a tensor refers to it.
                arena = mmap.mmap(ARENA_DESCRIPTOR, length=0)
            inputs, outputs = _tensors(call["inputs"]), _tensors(call["outputs"])
            task = Task(call["case"], call["op"], call["attributes"], inputs, outputs, call["input_bytes"], arena)
            task.holes = call.get("holes", [])
            _protect(arena, call.get("guard_pages", []), 0)
            reply = {**_answer(task, kernel), "left_changed": guard.restore()}
            _protect(arena, call.get("guard_pages", []), mmap.PROT_READ | mmap.PROT_WRITE)
            sys.stdout.flush()
            sys.stderr.flush()
            _send(reply)
