"""Charts, values files, and the objects that hold values."""

import json
from collections.abc import Callable
from dataclasses import replace

from .common import Input, Json, impact, lines, migrate, shape, yaml


def chart(folder: str, values: Json, templates: dict[str, str], name: str = "farm") -> dict[str, str]:
    files = {"Chart.yaml": yaml({"apiVersion": "v2", "name": name, "version": "1.0.0"}), "values.yaml": yaml(values)}
    files |= {f"templates/{file}": text for file, text in templates.items()}
    return {f"{folder}/{file}": text for file, text in files.items()}


def both(version: Callable[[str, Json, str], dict[str, str]]) -> dict[str, str]:
    """`version` is given a folder, the values of a barn, and the path of its loft's height among them."""
    return version("old", {"hayLoftHeight": 4}, "hayLoftHeight") | version(
        "new", {"hayLoft": {"height": 4}}, "hayLoft.height"
    )


def small(folder: str, values: Json, height: str, name: str = "farm") -> dict[str, str]:
    template = f"height: {{{{ .Values.{height} }}}}\nstalls: {{{{ toYaml .Values.stalls }}}}\n"
    return chart(folder, values | {"stalls": {}}, {"barn.yaml": template}, name)


CHARTS = both(small)


def stalls(count: int) -> Json:
    return {f"stall-{at:08}": {"animal": "highland-cow", "keeper": "somebody@example.com"} for at in range(count)}


def release(index: int, **spec: object) -> Json:
    return {
        "apiVersion": "helm.toolkit.fluxcd.io/v2",
        "kind": "HelmRelease",
        "metadata": {"name": f"farm-{index:08}"},
        "spec": {"chart": {"spec": {"chart": "farm"}}, "values": {"hayLoftHeight": 5, "stalls": stalls(1)}} | spec,
    }


@shape(100)
def templates(n: int) -> Input:
    def version(folder: str, values: Json, height: str) -> dict[str, str]:
        files = {f"{index}.yaml": f"height: {{{{ .Values.barn{index}.{height} }}}}\n" for index in range(n)}
        return chart(folder, {f"barn{index}": values for index in range(n)}, files)

    return Input("diff old new --output=json", both(version))


@shape(1000)
def keys(n: int) -> Input:
    def version(folder: str, values: Json, height: str) -> dict[str, str]:
        others = lines(
            lambda at: f"{{{{ if .Values.key{at} }}}}\nkey{at}: {{{{ .Values.key{at} }}}}\n{{{{ end }}}}\n", n
        )
        template = f"height: {{{{ .Values.{height} }}}}\n{others}"
        return chart(folder, values | {f"key{index}": index for index in range(n)}, {"barn.yaml": template})

    return Input("diff old new --output=json", both(version))


@shape(45)
def subcharts(n: int) -> Input:
    def version(folder: str, values: Json, height: str) -> dict[str, str]:
        files = chart(folder, {}, {})
        for index in range(n):
            files |= small(f"{folder}/charts/barn{index}", values, height, f"barn{index}")
        return files

    return Input("diff old new --output=json", both(version))


@shape(8000)
def values(n: int) -> Input:
    return impact(CHARTS, {"in/values.yaml": yaml({"hayLoftHeight": 5, "stalls": stalls(n)})})


@shape(2000)
def values_unread(n: int) -> Input:
    given = impact(CHARTS, {"in/values.yaml": yaml({"hayLoftHeight": 5} | stalls(n))})
    # Found in a folder, it would be taken for another tool's file.
    return replace(given, command=given.command.replace(" in ", " in/values.yaml "))


@shape(300)
def values_files(n: int) -> Input:
    return impact(CHARTS, {f"in/{index}.yaml": yaml({"hayLoftHeight": 5, "stalls": stalls(20)}) for index in range(n)})


@shape(6000)
def values_migrated(n: int) -> Input:
    return migrate(CHARTS, {"in/values.yaml": yaml({"hayLoftHeight": 5, "stalls": stalls(n)})})


@shape(2000)
def releases(n: int) -> Input:
    return impact(CHARTS, {"in/releases.yaml": yaml(*map(release, range(n)))})


@shape(1000)
def releases_referring(n: int) -> Input:
    def with_values(index: int) -> str:
        reference = {"kind": "ConfigMap", "name": f"values-{index}"}
        holder = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": reference["name"]}}
        return yaml(release(index, valuesFrom=[reference]), holder | {"data": {"values.yaml": "'stalls: {}'"}})

    return impact(CHARTS, {f"in/{index}.yaml": with_values(index) for index in range(n)})


@shape(1000)
def kustomizations(n: int) -> Input:
    files = {}
    for index in range(n):
        files[f"in/{index}/kustomization.yaml"] = yaml({"helmCharts": [{"name": "farm", "valuesFile": "own.yaml"}]})
        files[f"in/{index}/own.yaml"] = yaml({"hayLoftHeight": 5})
    return impact(CHARTS, files)


@shape(500)
def umbrellas(n: int) -> Input:
    files = {}
    for index in range(n):
        files[f"in/{index}/Chart.yaml"] = yaml({"name": f"estate{index}", "dependencies": [{"name": "farm"}]})
        files[f"in/{index}/values.yaml"] = yaml({"farm": {"hayLoftHeight": 5}})
    return impact(CHARTS, files)


@shape(8000)
def values_validated(n: int) -> Input:
    schema = json.dumps({"properties": {"stalls": {"additionalProperties": {"required": ["animal"]}}}})
    charts = CHARTS | {f"{folder}/values.schema.json": schema for folder in ("old", "new")}
    return impact(charts, {"in/values.yaml": yaml({"hayLoftHeight": 5, "stalls": stalls(n)})})


@shape(300)
def values_lost(n: int) -> Input:
    """Every key is set, and no longer read."""
    given = {f"key{at}": at for at in range(n)}
    template = lines(lambda at: f"key{at}: {{{{ .Values.key{at} }}}}\n", n)
    charts = chart("old", given, {"barn.yaml": template}) | chart("new", {}, {"barn.yaml": "height: 4\n"})
    return impact(charts, {"in/values.yaml": yaml(given)})
