"""JSON Schemas, and the configs that they describe."""

import json

from .common import Input, Json, diff, impact, lines, migrate, pair, shape, yaml

TEXT = {"type": "string"}


def closed(properties: Json, **more: object) -> Json:
    return {"type": "object", "properties": properties, "additionalProperties": False, **more}


def schema(properties: Json, **more: object) -> Json:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema"} | closed(properties, **more)


def barn(index: int) -> Json:
    return {
        "name": f"barn-{index:08}",
        "region": "north-east-1",
        "keeper": "somebody@example.com",
        "hay_loft_height": 4,
    }


def configs(moved: bool = False) -> dict[str, str]:
    """The loft's height is limited in the new version, or has moved."""

    def version(loft: Json) -> Json:
        one = closed({"name": TEXT | {"immutable": True}, "region": TEXT, "keeper": TEXT} | loft)
        by_name = {"type": "object", "additionalProperties": one}
        return schema({"barn": one, "barns": {"type": "array", "items": one}, "by_name": by_name})

    height = {"type": "integer"}
    new = {"hay_loft": closed({"height": height})} if moved else {"hay_loft_height": height | {"maximum": 3}}
    return pair(version({"hay_loft_height": height}), version(new))


@shape(300)
def definitions(n: int) -> Input:
    def version(most: int) -> Json:
        defined = {f"d{at}": closed({"size": {"type": "integer", "maximum": at + most}}) for at in range(n)}
        return schema({name: {"$ref": f"#/$defs/{name}"} for name in defined}) | {"$defs": defined}

    return diff(version(10), version(9))


@shape(200)
def required(n: int) -> Input:
    properties = {f"p{index}": TEXT for index in range(n)}
    return diff(schema(properties), schema(properties, required=list(properties)))


@shape(100)
def variants(n: int) -> Input:
    def version(more: Json) -> Json:
        tagged = [closed({"kind": {"const": f"k{at}"}, f"p{at}": TEXT} | more, required=["kind"]) for at in range(n)]
        return schema({"animal": {"oneOf": tagged}})

    return diff(version({}), version({"note": TEXT}), status=0)


@shape(5000)
def enum(n: int) -> Input:
    def version(count: int) -> Json:
        return schema({"region": {"enum": [f"region-{index}" for index in range(count)]}})

    return diff(version(n), version(n // 2))


@shape(200)
def folder(n: int) -> Input:
    files = {}
    for side, last in (("old", "string"), ("new", "integer")):
        files[f"{side}/schema.json"] = json.dumps(schema({f"p{at}": {"$ref": f"{at}.json"} for at in range(n)}))
        for at in range(n):
            files[f"{side}/{at}.json"] = json.dumps(schema({f"own{at}": TEXT if at else {"type": last}}))
    return Input("diff old new --output=json", files)


@shape(5000)
def config_list(n: int) -> Input:
    return impact(configs(), {"in/farm.json": json.dumps({"barns": list(map(barn, range(n)))}, indent=2)})


@shape(5000)
def config_map(n: int) -> Input:
    return impact(configs(), {"in/farm.yaml": yaml({"by_name": {f"barn-{at}": barn(at) for at in range(n)}})})


@shape(300)
def config_files(n: int) -> Input:
    return impact(configs(), {f"in/{at}.yaml": yaml({"barns": list(map(barn, range(20)))}) for at in range(n)})


@shape(2000)
def config_aliases(n: int) -> Input:
    merged = lines(lambda index: f"  - <<: *usual\n    name: barn-{index:08}\n", n)
    return impact(configs(), {"in/farm.yaml": f"barn: &usual {json.dumps(barn(0))}\nbarns:\n{merged}"})


@shape(3000)
def config_list_edited(n: int) -> Input:
    """Half of the items are renamed, and all change places."""
    before = list(map(barn, range(n)))
    after = [barn(index + n * (index % 2)) for index in reversed(range(n))]
    return impact(configs(), {"in/farm.yaml": yaml({"barns": before}), "edited/farm.yaml": yaml({"barns": after})})


@shape(3000)
def config_map_edited(n: int) -> Input:
    before, after = ({"by_name": {f"barn-{at}": barn(at + shift) for at in range(n)}} for shift in (0, 1))
    return impact(configs(), {"in/farm.yaml": yaml(before), "edited/farm.yaml": yaml(after)})


@shape(200)
def config_files_edited(n: int) -> Input:
    files = {f"{side}/{at}.yaml": yaml({"barn": barn(0)}) for side in ("in", "edited") for at in range(n)}
    return impact(configs(), files)


@shape(4000)
def config_migrated(n: int) -> Input:
    return migrate(configs(moved=True), {"in/farm.yaml": yaml({"barns": list(map(barn, range(n)))})})


@shape(300)
def config_keys(n: int) -> Input:
    """Every key is set, and no longer known."""
    keys = [f"p{index}" for index in range(n)]
    schemas = pair(schema(dict.fromkeys(keys, TEXT)), schema({}))
    return impact(schemas, {"in/farm.yaml": yaml(dict.fromkeys(keys, "some-value"))})


@shape(200)
def renamed(n: int) -> Input:
    old, new = (schema({spelling % index: TEXT for index in range(n)}) for spelling in ("stall_%d_size", "Stall%dSize"))
    return diff(old, new)
