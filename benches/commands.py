"""The command line."""

import os
import shutil
import subprocess
from pathlib import Path

import inputs
from harness import CORPUS, MB, WORK, Cost, aws, command, duration, parse_time, program, row, schema, text_comparison
from upstreams import Upstreams, write

FIVE_RESOURCES = """
resource "aws_vpc" "main" { cidr_block = "10.0.0.0/16" }
resource "aws_subnet" "main" { vpc_id = aws_vpc.main.id }
resource "aws_instance" "web" { subnet_id = aws_subnet.main.id }
resource "aws_eip" "web" { vpc = true }
resource "aws_s3_bucket" "logs" { bucket = "logs" }
"""


def diff(old: Path, new: Path, runs: int = 31) -> Cost:
    return command(program("schemagate"), "diff", old, new, "--output=json", runs=runs)


def beside(work: str, ours: Cost, baseline: str, seconds: float) -> None:
    row(work, ours, baseline, f"{seconds / ours.seconds:.1f} times as fast")


def terraform() -> None:
    pair = aws("5.100.0"), aws("6.0.0")
    baseline = text_comparison(*pair)
    whole = diff(*pair)
    beside("diff aws 5.100.0 to 6.0.0", whole, f"jq and diff: {baseline}", baseline.seconds)

    with Upstreams() as upstreams:
        upstreams.provider("hashicorp/aws", {"5.100.0": pair[0], "6.0.0": pair[1]})
        by_name = upstreams.schemagate("diff", "hashicorp/aws@5.100.0", "hashicorp/aws@6.0.0", "--no-provider-source")
        subprocess.run(by_name, capture_output=True, check=False)
        beside("the same by name, from the cache", command(*by_name, runs=31), "the same", baseline.seconds)

    write(WORK / "module/main.tf", FIVE_RESOURCES)
    impact = program("schemagate"), "impact", "--from", pair[0], "--to", pair[1], WORK / "module", "--output=json"
    beside("impact on five resources", command(*impact, runs=31), f"that diff: {whole}", whole.seconds)


def provider_source() -> None:
    for case in sorted(CORPUS.glob("provider-source/*")):
        archive, go_bytes = inputs.go_source(case)
        dump = case / "dump.json.gz"
        cost = command(program("schemagate"), "annotate", dump, archive)
        reading = command(program("schemagate"), "lint", dump)
        rate = f"{duration((cost.seconds - reading.seconds) * 5 * MB / go_bytes)} for each 5 MB"
        row(f"annotate {case.name}, {go_bytes / MB:.1f} MB of Go", cost, f"lint of its dump: {reading}", rate)


def json_schema() -> None:
    pair = schema("nebari-2024.11.1.json"), schema("nebari-2024.12.1.json")
    ours = diff(*pair)
    if shutil.which("jsoncompat"):
        peer = command("jsoncompat", "compat", *pair, "--role=deserializer", "--json", runs=31)
        beside("diff Nebari", ours, f"jsoncompat: {peer}", peer.seconds)
    else:
        row("diff Nebari", ours, "jsoncompat is not on the PATH", "")

    pair = schema("azure-pipelines-*-0.27.0.json.gz"), schema("azure-pipelines-*-0.33.0.json.gz")
    ours = diff(*pair)
    if python := os.environ.get("JSONCOMPAT_PYTHON"):
        script = (
            "import sys, jsoncompat; jsoncompat.check_compat(*(open(f).read() for f in sys.argv[1:]), 'deserializer')"
        )
        peer = command(python, "-c", script, *map(inputs.for_draft_2020, pair))
        beside("diff Azure Pipelines", ours, f"jsoncompat for Python: {peer}", peer.seconds)
    else:
        row("diff Azure Pipelines", ours, "JSONCOMPAT_PYTHON is not set", "")


def crds() -> None:
    old, new = schema("*-v0.33.0-all.yaml.gz"), schema("*-v0.34.0-all.yaml.gz")
    for changed, pair in (("nearly all", (old, new)), ("10", (inputs.partly_upgraded(old, new, 10), new))):
        parsing = parse_time("yaml", *pair)
        beside(f"diff 901 CRDs, {changed} changed", diff(*pair, runs=5), f"parsing alone: {duration(parsing)}", parsing)


def charts() -> None:
    for name, case in (("Traefik", "traefik-*"), ("OpenTelemetry Collector", "opentelemetry-collector-*")):
        pair = inputs.chart(case, "old"), inputs.chart(case, "new")
        ours = diff(*pair)
        if helm := shutil.which(os.environ.get("HELM", "helm")):
            # The collector's chart renders nothing without a mode.
            options = ["--kube-version=1.30.0", *(["--set=mode=deployment"] if "Collector" in name else [])]
            rendering = sum(command(helm, "template", chart, *options).seconds for chart in pair)
            beside(f"diff the {name} chart", ours, f"helm template of both: {duration(rendering)}", rendering)
        else:
            row(f"diff the {name} chart", ours, "helm is not on the PATH", "")


def pulumi() -> None:
    sources = schema("azure-native-1.104.0-rebuilt.json.gz"), schema("azure-native-2.53.0-rebuilt.json.gz")
    for times in (1, 14):
        old, new = (inputs.scaled_package(source, times) for source in sources)
        sizes = old.stat().st_size, new.stat().st_size
        lint = command(program("schemagate"), "lint", old, "--output=json", runs=3)
        row(f"lint Pulumi, {sizes[0] / MB:.0f} MB", lint, "", f"{lint.peak_bytes / sizes[0]:.1f} times the input")
        cost = diff(old, new, runs=3)
        row(f"diff Pulumi, {sum(sizes) / MB:.0f} MB", cost, "", f"{cost.peak_bytes / sum(sizes):.1f} times the input")


def states() -> None:
    impact = program("schemagate"), "impact", "--from", aws("5.100.0"), "--to", aws("6.0.0"), "--output=json"
    for workspaces, count in ((1, 1), (1, 10_000), (200, 50)):
        folder = WORK / f"states-{workspaces}-{count}"
        folder.mkdir()
        state = inputs.state("5.100.0", count)
        for workspace in range(workspaces):
            (folder / f"{workspace}.tfstate").write_bytes(state)
        size = workspaces * len(state) / MB
        row(f"impact, {workspaces} × {count} resources, {size:.0f} MB", command(*impact, folder, runs=5), "", "")
