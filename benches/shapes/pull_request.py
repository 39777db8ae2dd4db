"""Repositories that `impact --base` looks through. Nothing in them has to be fetched."""

from . import crd, helm, terraform
from .common import Input, shape, yaml


def changed(base: dict[str, str], edits: dict[str, str], status: int) -> Input:
    return Input("impact --base=git:HEAD --offline . --output=json", files=base | edits, base=base, status=status)


@shape(300)
def manifests(n: int) -> Input:
    barns = {f"barns/{index}.yaml": yaml(crd.barn(index)) for index in range(n)}
    return changed(barns | {"crds/barn.yaml": crd.SCHEMAS["old"]}, {"crds/barn.yaml": crd.SCHEMAS["new"]}, status=1)


@shape(50)
def bumps(n: int) -> Input:
    def definitions(own: dict[str, object]) -> dict[str, str]:
        return {f"{index}/crds/barn.yaml": yaml(crd.definition(own, index)) for index in range(n)}

    barns = {f"{index}/barn.yaml": yaml(crd.barn(index, index)) for index in range(n)}
    return changed(barns | definitions(dict(crd.OLD)), definitions(dict(crd.NEW)), status=1)


@shape(200)
def unbumped(n: int) -> Input:
    """Every file is edited, and no version."""
    base = {}
    for index in range(n):
        chart = {"name": "farm", "version": f"1.{index}.0", "repository": "oci://charts.invalid"}
        base[f"{index}/Chart.yaml"] = yaml({"name": f"estate{index}", "dependencies": [chart]})
        base[f"{index}/values.yaml"] = yaml({"farm": {"stalls": helm.stalls(1)}})
        base[f"{index}/main.tf"] = terraform.REQUIREMENT % f"1.{index}.0" + terraform.block(index)
    return changed(base, {name: f"# Edited.\n{text}" for name, text in base.items()}, status=0)
