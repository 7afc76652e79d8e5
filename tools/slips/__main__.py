"""Makes small slips in the source of vLLM's Triton attention, one at a time, and counts who catches each.

Run it with an interpreter that has vLLM: `python tools/slips`. The installation is left as it is.
"""

from __future__ import annotations

import argparse
import ast
import functools
import importlib.util
import itertools
import os
import random
import shlex
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from source_slips import Slip, slips_in

HERE = Path(__file__).resolve().parent
FILES = ["triton_unified_attention.py", "triton_attention_helpers.py"]
# The unchanged kernel reads past the end of its block table.
NO_KNOWN_BUG = 'name != "guarded_tables"'


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tools/slips", description=__doc__)
    parser.add_argument("--attest", default=str(HERE.parents[1] / "build/bin/attest"))
    parser.add_argument("--filter", metavar="COND", help="the part of pr to try; the rest only if the grid alone fails")
    parser.add_argument("--only", default="", metavar="TEXT", help="only the slips whose description has this text")
    parser.add_argument("--count", type=int, help="only so many slips, drawn with a fixed seed")
    parser.add_argument("--record", type=Path, metavar="FILE", help="keeps what the unchanged kernel compiles")
    parser.add_argument("--skip", type=int, default=0, metavar="N", help="go on after so many slips of an earlier run")
    parser.add_argument("--grid-step", type=int, default=1, metavar="N", help="only every N-th point of vLLM's grid")
    parser.add_argument("--jobs", type=int, default=1, help="slips at a time")
    parser.add_argument("--seconds", type=float, default=3600, help="a judge that takes longer has caught a hang")
    parser.add_argument("--list", action="store_true", help="print the slips, and run nothing")
    return parser.parse_args()


def fails(command: list[str], folder: str, seconds: float, variables: dict[str, str]) -> bool:
    environment = {**os.environ, **variables}
    try:
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=seconds)
    except subprocess.TimeoutExpired:
        return True
    # attest exits with 2 or 3 if it could not judge.
    if done.returncode > 1:
        sys.exit(f"{shlex.join(command)} could not judge:\n{done.stdout}{done.stderr}")
    return done.returncode != 0


def pr_command(arguments: argparse.Namespace, is_whole: bool = False) -> list[str]:
    run = [os.path.abspath(arguments.attest), "run", "pr", "--backend", "python:lane.py:attention", "--fail-fast"]
    cases = NO_KNOWN_BUG if is_whole or not arguments.filter else f"{NO_KNOWN_BUG} and ({arguments.filter})"
    return [*run, "--python", sys.executable, "--filter", cases, *([] if is_whole else ["--jobs", "1"])]


def judges(arguments: argparse.Namespace) -> dict[str, list[str]]:
    grid = f"import overlay, own_grid; own_grid.main({arguments.grid_step})"
    return {"pr": pr_command(arguments), "own grid": [sys.executable, "-c", grid]}


def catchers(slip: Slip | None, commands: dict[str, list[str]], seconds: float, **variables: str) -> list[str]:
    """The judges that fail the kernel."""
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(1 if slip else len(commands)) as pool:
        if slip:
            Path(folder, slip.file.name).write_bytes(slip.source())
        for name in ("overlay.py", "own_grid.py"):
            shutil.copy(HERE / name, folder)
        Path(folder, "lane.py").write_text("import overlay\nfrom attest_vllm_triton import attention\n")
        failed = pool.map(lambda command: fails(command, folder, seconds, variables), commands.values())
        return [name for name, has_failed in zip(commands, failed, strict=True) if has_failed]


def compiled_expressions(arguments: argparse.Namespace) -> set[str] | None:
    """Those that some judge compiles in the unchanged kernel. None under the interpreter, which compiles nothing."""
    if arguments.record and arguments.record.exists():
        return set(arguments.record.read_text().splitlines()) or None
    with tempfile.NamedTemporaryFile("r") as record, tempfile.TemporaryDirectory() as empty:
        if alarms := catchers(
            None, judges(arguments), arguments.seconds, SLIPS_RECORD=record.name, TRITON_CACHE_DIR=empty
        ):
            sys.exit(f"The unchanged kernel already fails {' and '.join(alarms)}, so a failure would say nothing.")
        expressions = record.read()
    if arguments.record:
        arguments.record.write_text(expressions)
    return set(expressions.splitlines()) or None


def main() -> None:
    arguments = parse_arguments()
    if os.environ.get("TRITON_INTERPRET") == "1":
        os.environ.setdefault("CUDA_VISIBLE_DEVICES", "")  # Or vLLM turns Triton off.
    package = importlib.util.find_spec("vllm")
    if package is None or not package.submodule_search_locations:
        sys.exit(f"{sys.executable} has no vLLM")
    folder = Path(next(iter(package.submodule_search_locations)), "v1/attention/ops")
    slips = [slip for name in FILES for slip in slips_in(folder / name) if arguments.only in str(slip)]
    if arguments.count is not None:
        slips = random.Random(0).sample(slips, min(arguments.count, len(slips)))
    if arguments.list:
        return print(*slips, sep="\n")
    if compiled := compiled_expressions(arguments):
        reached = [slip for slip in slips if ast.dump(slip.node) in compiled]
        print(f"{len(slips) - len(reached)} of {len(slips)} slips lie in code that no judge compiles.", flush=True)
        slips = reached
    slips = slips[arguments.skip :]
    commands = judges(arguments)

    def catches(judge: str, slip: Slip) -> bool:
        return bool(catchers(slip, {judge: commands[judge]}, arguments.seconds))

    by_pr = []
    with ThreadPoolExecutor(arguments.jobs) as pool:
        by_grid = list(itertools.compress(slips, pool.map(functools.partial(catches, "own grid"), slips)))
        print(f"The grid catches {len(by_grid)} of {len(slips)}. Those come first.", flush=True)
        slips.sort(key=lambda slip: slip not in by_grid)
        for slip, is_caught in zip(slips, pool.map(functools.partial(catches, "pr"), slips), strict=True):
            if arguments.filter and slip in by_grid and not is_caught:
                is_caught = bool(catchers(slip, {"pr": pr_command(arguments, is_whole=True)}, arguments.seconds))
            by_pr += [slip] * is_caught
            names = ["pr"] * is_caught + ["own grid"] * (slip in by_grid)
            print(f"{', '.join(names) or 'nobody':13} {slip}", flush=True)
    shown = len({*by_pr, *by_grid})
    print(f"Of {len(slips)} slips, {shown} showed: pr caught {len(by_pr)}, and the own grid {len(by_grid)}.")


main()
