"""Packages, stacks and programs."""

import json

from .common import Input, Json, diff, impact, pair, shape, yaml

TEXT = {"type": "string"}


def package(own: Json, suffixes: list[str]) -> Json:
    def resource(suffix: str) -> Json:
        properties = {"name": TEXT, "region": TEXT, "stall": {"$ref": f"#/types/farm:index:Stall{suffix}"}} | own
        return {"inputProperties": properties, "properties": properties}

    stalls = {f"farm:index:Stall{one}": {"type": "object", "properties": {f"animal{one}": TEXT}} for one in suffixes}
    return {"name": "farm", "types": stalls, "resources": {f"farm:index:Barn{one}": resource(one) for one in suffixes}}


def versions(suffixes: list[str]) -> tuple[Json, Json]:
    return package({"hayLoftHeight": {"type": "integer"}}, suffixes), package({}, suffixes)


def inputs(index: int) -> Json:
    return {"name": f"barn-{index:08}", "region": "north-east-1", "hayLoftHeight": 4}


@shape(1000)
def resources(n: int) -> Input:
    return diff(*versions(list(map(str, range(n)))))


@shape(4000)
def stack(n: int) -> Input:
    def resource(index: int) -> Json:
        names = {"urn": f"urn:pulumi:live::estate::farm:index:Barn::b{index}", "type": "farm:index:Barn"}
        return names | {"custom": True, "inputs": inputs(index), "outputs": inputs(index)}

    export = {"version": 3, "deployment": {"resources": list(map(resource, range(n)))}}
    return impact(pair(*versions([""])), {"in/stack.json": json.dumps(export, indent=4)})


@shape(4000)
def program(n: int) -> Input:
    declared = {f"b{index}": {"type": "farm:index:Barn", "properties": inputs(index)} for index in range(n)}
    outputs = {f"height{index}": f"${{b{index}.hayLoftHeight}}" for index in range(n)}
    text = yaml({"name": "estate", "runtime": "yaml", "resources": declared, "outputs": outputs})
    return impact(pair(*versions([""])), {"in/Pulumi.yaml": text})
