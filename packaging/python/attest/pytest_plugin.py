"""Makes a pytest test of each case of `attest.tests(...)`."""

from __future__ import annotations

import hashlib
import json
import shlex
import sys
from pathlib import Path
from typing import Any, Iterator

import pytest

from attest import CaseTests
from attest.program import Refusal, ask, ask_once, words_of

SELECTION_FLAGS = {"filter", "shard"}
RUN_FLAGS = {"jobs", "out", "baseline", "oracle", "repeat", "shuffle", "reuse_passes", "run_skipped", "triage"}
# A filter on these runs few more cases than pytest selected. Cases that are named by id would skip the probes.
TELLING_PARAMETERS = ["batch", "q_len", "kv_len", "q_heads", "head_dim", "dtype", "causal", "mask", "inputs", "seed"]


def pytest_pycollect_makeitem(collector: pytest.Collector, name: str, obj: object) -> Suite | None:
    # A lazy proxy among a module's globals would load itself for isinstance.
    return Suite.from_parent(collector, name=name, tests=obj) if type(obj) is CaseTests else None


def _without(flags: dict[str, Any], names: set[str]) -> dict[str, Any]:
    return {name: value for name, value in flags.items() if name not in names}


class Suite(pytest.Collector):
    def __init__(self, *, tests: CaseTests, **keywords: Any) -> None:
        super().__init__(**keywords)
        module = self.getparent(pytest.Module)
        assert module is not None
        # A module in a package may import its neighbours relatively.
        source = module.obj.__name__ if (module.path.parent / "__init__.py").exists() else module.path
        path = [*(node.name for node in self.listchain() if isinstance(node, pytest.Class)), self.name]
        backend = f"{self.name}=python:{source}:{'.'.join(path)}.function"
        out = Path("attest-out", ".".join([*Path(module.nodeid or module.path.name).with_suffix("").parts, *path]))
        self._sources = tests.sources
        self._flags = {"python": sys.executable, "out": out, **tests.flags, "backend": backend}
        self._parameters: dict[str, dict[str, Any]] = {}
        self._report: Any = None
        self.results: dict[str, Any] = {}

    def _ask(self, command: str, flags: dict[str, Any]) -> Any:
        arguments = [command, *self._sources, *words_of(flags)]
        if not hasattr(self.config, "workerinput"):
            return ask(arguments)
        name = hashlib.sha256(repr((self.config.workerinput["testrunuid"], arguments)).encode()).hexdigest()
        return ask_once(arguments, Path(self.config.option.basetemp).parent / f"attest-{name}.json")

    def collect(self) -> Iterator[pytest.Item]:
        try:
            listed = self._ask("list", _without(self._flags, RUN_FLAGS))
        except Refusal as refusal:
            raise self.CollectError(str(refusal)) from None
        for case in listed:
            self._parameters[case["case"]] = case["parameters"]
            test = CaseTest.from_parent(self, name=case["case"])
            # -k takes no "=", and matches any part of a keyword. The bracket ends the value.
            settings = [*case["case"].partition(":")[2].split(","), f"dtype={case['parameters']['dtype']}"]
            test.extra_keyword_matches.update([case["name"], *(f"[{each.replace('=', ':')}]" for each in settings)])
            yield test
        yield CoverageTest.from_parent(self, name="keeps_its_coverage")

    def _selected(self) -> list[str]:
        return [item.name for item in self.session.items if item.parent is self and isinstance(item, CaseTest)]

    def is_whole(self) -> bool:
        return len(self._selected()) in (0, len(self._parameters))

    def _narrower_filter(self) -> str:
        chosen = [self._parameters[case] for case in self._selected()]
        terms = [f"{name} in {json.dumps(sorted({each[name] for each in chosen}))}" for name in TELLING_PARAMETERS]
        return " and ".join([f"({self._flags.get('filter') or 'true'})", *terms])

    def report(self) -> Any:
        """The selected cases run together, when the first is asked for."""
        if self._report is None:
            try:
                flags = self._flags if self.is_whole() else {**self._flags, "filter": self._narrower_filter()}
                self._report = self._ask("run", flags)
                self.results = {result["case"]: result for result in self._report["results"]}
            except Refusal as refusal:
                self._report = str(refusal)
        if isinstance(self._report, str):
            pytest.fail(self._report, pytrace=False)
        return self._report

    def rerun_command(self, case: str) -> str:
        return shlex.join(["attest", "repro", case, *words_of(_without(self._flags, SELECTION_FLAGS | RUN_FLAGS))])


class SuiteTest(pytest.Item):
    parent: Suite

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.parent.name}: {self.name}"


class CaseTest(SuiteTest):
    def runtest(self) -> None:
        absent = self.parent.report()["lanes"][0].get("absent")
        result = self.parent.results.get(self.name)
        if absent or result is None:
            pytest.fail(absent or "the function took other cases in the run than in the listing", pytrace=False)
        outcome, verdict = result["outcome"], result["verdict"]
        if verdict not in ("ok", "known"):
            pytest.fail(self._explanation(result), pytrace=False)
        if outcome == "pass":
            return
        if verdict == "known" and outcome != "skipped":
            pytest.xfail(f"{result['rule']}: {result['issue']}")
        pytest.skip(f"{outcome}: {result.get('message', result.get('rule', ''))}")

    def _explanation(self, result: dict[str, Any]) -> str:
        lines = [f"{result['outcome']} ({result['verdict']}): {result.get('message', '')}"]
        lines += [
            f"{key}: {result[key]}" for key in ("where", "diagnosis", "rule", "near_rule", "stderr") if key in result
        ]
        lines += [f"worst of {each['tensor']}: {each['worst']}" for each in result.get("checks", []) if "worst" in each]
        return "\n".join([*lines, f"rerun: {self.parent.rerun_command(self.name)}"])


class CoverageTest(SuiteTest):
    """Skipped tests are green, so this one fails if no case was compared, or a requirement is not met."""

    def runtest(self) -> None:
        if not self.parent.is_whole():
            pytest.skip("only some cases are selected")
        report = self.parent.report()
        gaps = [gap for key in ("unmet_requirements", "lost_since_baseline") for gap in report["run"].get(key, [])]
        if not any(result.get("compared") for result in report["results"]):
            gaps.append("no case was compared")
        if gaps:
            pytest.fail("\n".join(gaps), pytrace=False)
