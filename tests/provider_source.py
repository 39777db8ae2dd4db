#!/usr/bin/env python3
"""Scores `schemagate annotate` on providers whose replacing paths and defaults are known."""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

LEAST_REPLACING_FOUND = 0.95
MOST_OTHERS_MISCALLED = 0.005
LEAST_DEFAULTS_FOUND = 0.80


@dataclass
class Tally:
    """Each path of the truth is in one of the lists."""

    right: list[str] = field(default_factory=list)
    wrong: list[str] = field(default_factory=list)
    unknown: list[str] = field(default_factory=list)

    def add(self, place: str, is_right: bool | None) -> None:
        {True: self.right, False: self.wrong, None: self.unknown}[is_right].append(place)

    def share(self, paths: list[str]) -> float:
        return len(paths) / max(1, len(self.right) + len(self.wrong) + len(self.unknown))

    def __str__(self) -> str:
        return f"{len(self.right)} right, {len(self.wrong)} wrong, {len(self.unknown)} unknown"


def replaces(facts: Any, path: str) -> bool | None:
    if path in facts.get("immutable", []):
        return True
    return False if path in facts.get("mutable", []) or "immutable" in facts.get("complete", []) else None


def has_default(facts: Any, path: str, value: object) -> bool | None:
    if path not in facts.get("defaults", {}):
        return False if "defaults" in facts.get("complete", []) else None
    found = facts["defaults"][path]
    # To Python, true equals 1.
    return bool(found == value) and isinstance(found, bool) == isinstance(value, bool)


def score(truth: Any, found: Any) -> tuple[Tally, Tally, Tally]:
    replacing, others, defaults = Tally(), Tally(), Tally()
    for name, known in truth["resources"].items():
        facts = found["resources"].get(name, {})
        for path in known["immutable"]:
            replacing.add(f"{name}.{path}", replaces(facts, path))
        for path in known["mutable"]:
            answer = replaces(facts, path)
            others.add(f"{name}.{path}", None if answer is None else not answer)
        for path, value in known["defaults"].items():
            defaults.add(f"{name}.{path}", has_default(facts, path, value))
    return replacing, others, defaults


def faults(replacing: Tally, others: Tally, defaults: Tally) -> Iterator[str]:
    if replacing.share(replacing.right) < LEAST_REPLACING_FOUND:
        yield f"too few replacing paths were found; unknown: {replacing.unknown}"
    if replacing.wrong:
        yield f"these replace, and were said not to: {replacing.wrong}"
    if others.share(others.wrong) > MOST_OTHERS_MISCALLED:
        yield f"these do not replace, and were said to: {others.wrong}"
    if defaults.wrong:
        yield f"these defaults are wrong: {defaults.wrong}"
    if defaults.share(defaults.right) < LEAST_DEFAULTS_FOUND:
        yield f"too few defaults were found; unknown: {defaults.unknown}"


def annotate(program: str, case: Path, mirrors: Path) -> Any:
    """The result is none if there is no clone of the provider's repository."""
    pointer = json.loads((case / "source.json").read_bytes())["source"]
    repository, tree = pointer.removeprefix("github:").split("@")
    clone = mirrors / repository.replace("/", "+") / "repo"
    if not clone.is_dir():
        return None
    with tempfile.NamedTemporaryFile(suffix=".tar") as archive:
        subprocess.check_call(["git", "-C", clone, "archive", tree], stdout=archive)
        return json.loads(subprocess.check_output([program, "annotate", case / "dump.json.gz", archive.name]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bin", required=True, help="the schemagate program")
    parser.add_argument("--corpus", required=True, type=Path, help="holds a folder for each provider")
    parser.add_argument("--mirrors", required=True, type=Path, help="holds a clone at OWNER+NAME/repo for each")
    options = parser.parse_args()
    passed = failed = skipped = 0
    for truth in sorted(options.corpus.glob("*/truth.json")):
        name = truth.parent.name
        found = annotate(options.bin, truth.parent, options.mirrors)
        if found is None:
            print(f"NOT RUN {name}: its repository has no clone in {options.mirrors}")
            skipped += 1
            continue
        replacing, others, defaults = score(json.loads(truth.read_bytes()), found)
        print(f"{name}: replacing paths {replacing}; other paths {others}; defaults {defaults}")
        problems = list(faults(replacing, others, defaults))
        for problem in problems:
            print(f"FAILED {name}: {problem}")
        passed, failed = passed + (not problems), failed + bool(problems)
    print(f"{passed} passed, {failed} failed, {skipped} skipped")
    return 1 if failed or not passed + skipped else 0


if __name__ == "__main__":
    sys.exit(main())
