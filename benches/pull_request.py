"""`impact --base`, on a pull request that bumps four providers, four charts and two modules."""

import json
import subprocess
from collections.abc import Callable
from pathlib import Path

import inputs
from harness import WORK, command, duration, row, schema, timed
from upstreams import Upstreams, write

# The text of each file, at the base and after the bump.
Changes = dict[str, list[str]]

PROVIDERS = {
    "aws": (["5.100.0", "6.0.0"], 'resource "aws_eip" "gateway" {\n  vpc = true\n}'),
    "helm": (["2.17.0", "3.0.0"], 'provider "helm" {\n  kubernetes {\n    config_path = "config"\n  }\n}'),
    "random": (["3.1.0", "3.7.2"], 'resource "random_password" "admin" {\n  length = 24\n}'),
    "tls": (["3.1.0", "4.0.6"], 'resource "tls_private_key" "host" {\n  algorithm = "RSA"\n}'),
}
LISTED_CHARTS = ["traefik-40.3.0-to-41.0.0", "kube-state-metrics-6.1.0-to-6.4.2"]
PUSHED_CHARTS = ["prometheus-pushgateway-3.1.0-to-3.6.0", "prometheus-redis-exporter-5.6.0-to-6.0.0"]
MODULES = ["aws-vpc-3.19.0-to-4.0.0", "aws-ec2-instance-5.8.0-to-6.0.0"]
SIDES = ["old", "new"]
# Lists of versions, and tags, which can be moved.
MUTABLE = ["/index.yaml", "/tags/list", "/manifests/", "/info/refs", ".git/HEAD"]


def name_and_versions(case: str) -> tuple[str, list[str]]:
    name, old, _, new = case.rsplit("-", 3)
    return name, [old, new]


def provider(upstreams: Upstreams, name: str, versions: list[str], code: str) -> Changes:
    upstreams.provider(f"hashicorp/{name}", {version: schema(f"{name}-{version}.json*") for version in versions})
    lock = 'provider "registry.opentofu.org/hashicorp/{}" {{\n  version = "{}"\n}}\n'
    return {
        f"{name}/main.tf": [code, code],
        f"{name}/.terraform.lock.hcl": [lock.format(name, version) for version in versions],
    }


def chart(release: Callable[[str, dict[str, Path]], str], case: str) -> Changes:
    name, versions = name_and_versions(case)
    url = release(name, {version: inputs.chart(case, side) for version, side in zip(versions, SIDES, strict=True)})
    values = {"resources": {"limits": {"memory": "128Mi"}}, "serviceAccount": {"name": name}}
    charts = ({"name": name, "repo": url, "version": version, "valuesInline": values} for version in versions)
    return {f"{name}/kustomization.yaml": [f"helmCharts: [{json.dumps(chart)}]\n" for chart in charts]}


def module(upstreams: Upstreams, case: str) -> Changes:
    name, versions = name_and_versions(case)
    (clone, old), (_, new) = (inputs.tree(f"terraform-module/cases/{case}", side) for side in SIDES)
    url = upstreams.repository(name, clone, dict(zip(versions, [old.rstrip(":"), new.rstrip(":")], strict=True)))
    call = 'module "main" {{\n  source = "git::{}?ref=v{}"\n  name = "main"\n}}\n'
    return {f"{name}/main.tf": [call.format(url, version) for version in versions]}


def repository(upstreams: Upstreams) -> Path:
    parts = [provider(upstreams, name, versions, code) for name, (versions, code) in PROVIDERS.items()]
    parts += [chart(upstreams.listed_chart, case) for case in LISTED_CHARTS]
    parts += [chart(upstreams.pushed_chart, case) for case in PUSHED_CHARTS]
    parts += [module(upstreams, case) for case in MODULES]

    folder = WORK / "infrastructure"
    git = ["git", "-C", str(folder), "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"]
    subprocess.check_call(["git", "init", "--quiet", folder])
    for index, side in enumerate(SIDES):
        for changes in parts:
            for name, texts in changes.items():
                write(folder / name, texts[index])
        subprocess.check_call([*git, "add", "."])
        subprocess.check_call([*git, "commit", "--quiet", f"--message={side}"])
    return folder


def bumps() -> None:
    with Upstreams() as upstreams:
        impact = upstreams.schemagate("impact", "--base=git:HEAD^", str(repository(upstreams)))

        def run() -> None:
            report = json.loads(subprocess.run(impact, capture_output=True, check=False).stdout)
            verdicts = [bump["verdict"] for bump in report["bumps"]]
            assert len(verdicts) == 10 and not {"unchecked", "unused"} & set(verdicts), report["bumps"]

        cold = f"an empty cache: {duration(timed(run))}, {len(upstreams.take_requests())} requests"
        run()
        requests = upstreams.take_requests()
        immutable = [path for path in requests if not any(part in path for part in MUTABLE)]
        result = f"{len(requests)} requests, {len(immutable)} for something immutable"
        row("impact --base, ten bumps, second run", command(*impact), cold, result)
