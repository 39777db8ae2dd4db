"""Reads schemagate's SARIF and JUnit with parsers that other people wrote. Usage: read_back.py SCHEMAGATE"""

import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from junitparser import Error, Failure, JUnitXml
from sarif.loader import load_sarif_file

PAIR = ["examples/fork-upgrade/orchard-1.26.0.json", "examples/fork-upgrade/orchard-1.28.0.json"]


def diff(files: list[str], folder: Path) -> subprocess.CompletedProcess[bytes]:
    saves = [f"--save=sarif={folder}/report.sarif", f"--save=junit={folder}/report.xml"]
    return subprocess.run([sys.argv[1], "diff", *files, "--output=json", *saves], capture_output=True, check=False)


def junit_results(folder: Path) -> Counter[type]:
    suites = JUnitXml.fromfile(f"{folder}/report.xml")
    return Counter(type(result) for suite in suites for case in suite for result in case.result)


with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    summary = json.loads(diff(PAIR, folder).stdout)["summary"]
    records = load_sarif_file(f"{folder}/report.sarif").get_records()
    levels = Counter(record["Severity"] for record in records)
    assert (levels["error"], levels["warning"]) == (summary["breaking"], summary["warning"]), levels
    assert {record["Location"] for record in records} == {PAIR[1]}
    assert junit_results(folder)[Failure] == summary["breaking"] > 0

    assert diff([PAIR[0], "missing.json"], folder).returncode == 2
    assert junit_results(folder) == {Error: 1}
    # An empty list of results would read as a pass.
    [run] = load_sarif_file(f"{folder}/report.sarif").runs
    assert "results" not in run.run_data and not run.run_data["invocations"][0]["executionSuccessful"]
