"""Holds a run's reports to the schema and to independent parsers: check_reports.py OUT."""

import json
import pathlib
import sys
from xml.etree import ElementTree

import jsonschema


def closed(schema):
    """Also refuses keys that the schema does not document."""
    if isinstance(schema, dict):
        schema = {key: closed(value) for key, value in schema.items()}
        if "properties" in schema:
            schema["additionalProperties"] = False
    return schema


out = pathlib.Path(sys.argv[1])
report = json.loads((out / "report.json").read_text())
schema = json.loads((pathlib.Path(__file__).parents[1] / "reports/report.schema.json").read_text())
jsonschema.validate(report, closed(schema))

junit = ElementTree.parse(out / "junit.xml")
tests = [test for test in junit.iter("testcase") if test.get("classname") != "attest"]
assert sorted((t.get("classname"), t.get("name")) for t in tests) == sorted(
    (r["lane"], r["case"]) for r in report["results"]
)
red = sum(result["verdict"] in ("new_failure", "unexpected_pass") for result in report["results"])
assert red == len(list(junit.iter("failure"))) == sum(int(suite.get("failures")) for suite in junit.iter("testsuite"))
