#!/usr/bin/env python3
"""Runs the benchmarks beside their baselines, and prints a table. docs/performance.md says what they need."""

import argparse

from commands import charts, crds, json_schema, provider_source, pulumi, states, terraform
from consumers import consumers
from harness import row
from load import load
from pull_request import bumps
from service import catalogue, history, publishing, stored

OF_COMMANDS = [terraform, provider_source, json_schema, crds, charts, pulumi, states, bumps]
OF_THE_SERVER = [stored, publishing, history, catalogue, consumers, load]
BY_NAME = {benchmark.__name__: benchmark for benchmark in OF_COMMANDS + OF_THE_SERVER}

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("names", nargs="*", metavar="NAME", help=f"some of {', '.join(BY_NAME)} (default: all)")
names = parser.parse_args().names or list(BY_NAME)
if unknown := set(names) - set(BY_NAME):
    parser.error(f"no such benchmark: {', '.join(unknown)}")

row("Work", "schemagate", "Baseline", "Result")
row(*["---"] * 4)
for name in names:
    BY_NAME[name]()
