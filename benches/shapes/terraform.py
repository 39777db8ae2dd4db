"""Provider schemas, code, states, plans and trees of modules."""

import json

from .common import Input, Json, diff, impact, lines, migrate, pair, shape

ADDRESS = "registry.opentofu.org/acme/farm"
TEXT = {"type": "string", "optional": True}
NUMBER = {"type": "number", "optional": True}
COMMON = {
    "id": {"type": "string", "computed": True},
    "name": TEXT,
    "region": TEXT,
    "labels": {"type": ["map", "string"], "optional": True},
}
OLD_BLOCK = {"attributes": COMMON | {"hay_loft_height": NUMBER}}
LOFT = {"nesting_mode": "list", "max_items": 1, "block": {"attributes": {"height": NUMBER}}}
NEW_BLOCK = {"attributes": COMMON, "block_types": {"hay_loft": LOFT}}
REQUIREMENT = 'terraform {\n  required_providers {\n    farm = { source = "acme/farm", version = "%s" }\n  }\n}\n'


def dump(blocks: Json) -> Json:
    resources = {name: {"version": 0, "block": block} for name, block in blocks.items()}
    return {"format_version": "1.0", "provider_schemas": {ADDRESS: {"resource_schemas": resources}}}


def types(count: int, block: Json) -> Json:
    own = (block | {"attributes": block["attributes"] | {f"own_{index}": TEXT}} for index in range(count))
    return dump({f"farm_barn{index}": one for index, one in enumerate(own)})


SCHEMAS = pair(dump({"farm_barn": OLD_BLOCK}), dump({"farm_barn": NEW_BLOCK}))


def values(index: int) -> Json:
    return {"hay_loft_height": 4, "id": f"barn-{index:08}", "labels": None, "name": f"barn-{index}", "region": "north"}


def saved(name: str, instances: list[Json], kind: str = "farm_barn") -> Json:
    provider = f'provider["{ADDRESS}"]'
    rows = [{"schema_version": 0, "sensitive_attributes": []} | instance for instance in instances]
    return {"mode": "managed", "type": kind, "name": name, "provider": provider, "instances": rows}


def state_of(resources: list[Json]) -> str:
    head = {"version": 4, "terraform_version": "1.9.0", "serial": 1, "lineage": "farm"}
    return json.dumps(head | {"resources": resources}, indent=2)


def resources_state(count: int) -> str:
    return state_of([saved(f"b{index}", [{"attributes": values(index)}]) for index in range(count)])


def instances_state(count: int) -> str:
    return state_of([saved("b", [{"index_key": index, "attributes": values(index)} for index in range(count)])])


def plan_of(changes: list[Json]) -> str:
    def about(index: int) -> Json:
        names = {"mode": "managed", "type": "farm_barn", "name": f"b{index}"}
        return names | {"address": f"farm_barn.b{index}", "provider_name": ADDRESS}

    indexes, head = range(len(changes)), {"format_version": "1.2", "terraform_version": "1.9.0"}
    held = {"root_module": {"resources": [about(at) | {"schema_version": 0, "values": values(at)} for at in indexes]}}
    expressions = {"hay_loft_height": {"constant_value": 4}, "name": {"references": ["farm_barn.b0.id"]}}
    plan = head | {
        "planned_values": held,
        "resource_changes": [about(at) | {"change": changes[at]} for at in indexes],
        "prior_state": head | {"values": held},
        "configuration": {"root_module": {"resources": [about(at) | {"expressions": expressions} for at in indexes]}},
    }
    return json.dumps(plan, separators=(",", ":"))


def block(index: int) -> str:
    return f"""resource "farm_barn" "b{index}" {{
  name            = "barn-{index}"
  region          = "north"
  hay_loft_height = 4
}}

output "height{index}" {{
  value = farm_barn.b{index}.hay_loft_height
}}

"""


def module_tree(count: int) -> dict[str, str]:
    children = {f"in/m{at}/main.tf": REQUIREMENT % f">= 1.{at}" + block(at) for at in range(count)}
    return children | {"in/main.tf": lines(lambda at: f'module "m{at}" {{\n  source = "./m{at}"\n}}\n', count)}


@shape(1000)
def schema_types(n: int) -> Input:
    return diff(types(n, OLD_BLOCK), types(n, NEW_BLOCK))


@shape(5000)
def schema_attributes(n: int) -> Input:
    def with_all(attribute: Json) -> Json:
        return dump({"farm_barn": {"attributes": {f"a{index}": attribute for index in range(n)}}})

    return diff(with_all(TEXT), with_all({"type": "string", "required": True}))


@shape(3000)
def lint(n: int) -> Input:
    return Input("lint new", {"new": json.dumps(types(n, NEW_BLOCK))}, status=0)


@shape(2000)
def annotate(n: int) -> Input:
    facts = {"resources": {f"farm_barn{index}": {"immutable": ["region"]} for index in range(n)}}
    return Input("annotate old new", pair(types(n, NEW_BLOCK), facts), status=0)


@shape(5000)
def state(n: int) -> Input:
    return impact(SCHEMAS, {"in/terraform.tfstate": resources_state(n)})


@shape(300)
def state_files(n: int) -> Input:
    return impact(SCHEMAS, {f"in/{index}.tfstate": resources_state(20) for index in range(n)})


@shape(1000)
def state_types(n: int) -> Input:
    resources = [saved("b", [{"attributes": values(index)}], f"farm_barn{index}") for index in range(n)]
    given = impact(pair(types(n, OLD_BLOCK), types(n, NEW_BLOCK)), {})
    given.schemas["in/terraform.tfstate"] = state_of(resources)
    return given


@shape(4000)
def state_edited(n: int) -> Input:
    return impact(SCHEMAS, {f"{folder}/terraform.tfstate": instances_state(n) for folder in ("in", "edited")})


@shape(5000)
def state_secrets(n: int) -> Input:
    def path(key: str) -> list[Json]:
        return [{"type": "get_attr", "value": "labels"}, {"type": "index", "value": {"value": key, "type": "string"}}]

    labels = {f"label-{index:08}": "secret" for index in range(n)}
    instance = {"attributes": values(0) | {"labels": labels}, "sensitive_attributes": list(map(path, labels))}
    return impact(SCHEMAS, {"in/terraform.tfstate": state_of([saved("b", [instance])])})


@shape(4000)
def state_migrated(n: int) -> Input:
    return migrate(SCHEMAS, {"in/terraform.tfstate": resources_state(n)})


@shape(2000)
def plan(n: int) -> Input:
    changes = [{"before": values(index), "after": values(index), "after_unknown": {"id": True}} for index in range(n)]
    return impact(SCHEMAS, {"in/plan.json": plan_of(changes)})


@shape(10_000)
def plan_map(n: int) -> Input:
    known, unknown = ({f"label-{index:08}-{end}": True for index in range(n)} for end in "ab")
    after = values(0) | {"labels": dict.fromkeys(known, "some-value")}
    change = {"after": after, "after_unknown": {"labels": unknown}, "after_sensitive": {"labels": known}}
    return impact(SCHEMAS, {"in/plan.json": plan_of([change])})


@shape(5000)
def code(n: int) -> Input:
    return impact(SCHEMAS, {"in/main.tf": lines(block, n)})


@shape(300)
def code_files(n: int) -> Input:
    files = {f"in/{file}.tf": "".join(block(20 * file + index) for index in range(20)) for file in range(n)}
    return impact(SCHEMAS, files)


@shape(5000)
def code_json(n: int) -> Input:
    blocks = {f"b{index}": {"name": f"barn-{index}", "region": "north", "hay_loft_height": 4} for index in range(n)}
    return impact(SCHEMAS, {"in/main.tf.json": json.dumps({"resource": {"farm_barn": blocks}}, indent=2)})


@shape(20_000)
def code_map(n: int) -> Input:
    labels = lines(lambda index: f'    label_{index} = "some-value"\n', n)
    return impact(SCHEMAS, {"in/main.tf": f"locals {{\n  labels = {{\n{labels}  }}\n}}\n{block(0)}"})


@shape(3000)
def code_evaluated(n: int) -> Input:
    def computed(at: int) -> str:
        return f"""variable "v{at}" {{
  default = {{ name = "barn-{at}", height = 4 }}
}}

locals {{
  l{at} = merge(var.v{at}, {{ name = upper(var.v{at}.name) }})
}}

resource "farm_barn" "b{at}" {{
  name            = "${{local.l{at}.name}}-north"
  hay_loft_height = local.l{at}.height
}}

"""

    return impact(SCHEMAS, {"in/main.tf": lines(computed, n)})


@shape(1000)
def code_modules(n: int) -> Input:
    return impact(SCHEMAS, module_tree(n))


@shape(2000)
def code_against_state(n: int) -> Input:
    return impact(SCHEMAS, {"in/terraform.tfstate": resources_state(n), "edited/main.tf": lines(block, n)})


@shape(3000)
def code_migrated(n: int) -> Input:
    return migrate(SCHEMAS, {"in/main.tf": lines(block, n)})


@shape(2000)
def blocks_migrated(n: int) -> Input:
    """One resource's many blocks become the items of an attribute."""
    stall = {"attributes": {"animal": TEXT}}
    old = {"block_types": {"stall": {"nesting_mode": "list", "block": stall}}}
    new = {"attributes": {"stall": {"optional": True, "nested_type": {"nesting_mode": "list"} | stall}}}
    stalls = lines(lambda index: f'  stall {{\n    animal = "cow-{index}"\n  }}\n', n)
    schemas = pair(dump({"farm_barn": old}), dump({"farm_barn": new}))
    return migrate(schemas, {"in/main.tf": f'resource "farm_barn" "b" {{\n{stalls}}}\n'})


@shape(300)
def modules_migrated(n: int) -> Input:
    return migrate(SCHEMAS, module_tree(n))


@shape(1000)
def requirements(n: int) -> Input:
    return Input("requirements --offline in --output=json", files=module_tree(n), status=0)


@shape(500)
def requirements_roots(n: int) -> Input:
    roots = {f"in/r{index}/main.tf": REQUIREMENT % f"~> 1.{index}" + block(index) for index in range(n)}
    return Input("requirements --offline in --output=json", files=roots, status=0)


@shape(1000)
def attributes_set(n: int) -> Input:
    """One resource has many attributes, and each is a finding."""
    old, new = ({"attributes": {f"a{at}": one for at in range(n)}} for one in (TEXT, TEXT | {"deprecated": True}))
    arguments = lines(lambda at: f'  a{2 * at} = "some-value"\n', n // 2)
    code = f'resource "farm_barn" "b" {{\n{arguments}}}\n'
    return impact(pair(dump({"farm_barn": old}), dump({"farm_barn": new})), {"in/main.tf": code}, status=0)


@shape(3000)
def code_for_each(n: int) -> Input:
    heights = lines(lambda at: f"    barn{at} = {at}\n", n)
    barn = 'resource "farm_barn" "b" {\n  for_each        = local.heights\n  hay_loft_height = each.value\n}\n'
    return impact(SCHEMAS, {"in/main.tf": f"locals {{\n  heights = {{\n{heights}  }}\n}}\n{barn}"})


@shape(1000)
def code_calls(n: int) -> Input:
    """One module is called many times."""
    calls = lines(lambda at: f'module "m{at}" {{\n  source = "./barn"\n  height = {at}\n}}\n', n)
    barn = 'variable "height" {}\nresource "farm_barn" "b" {\n  hay_loft_height = var.height\n}\n'
    return impact(SCHEMAS, {"in/main.tf": calls, "in/barn/main.tf": barn})


@shape(300)
def code_roots(n: int) -> Input:
    files = {}
    for at in range(n):
        files[f"in/r{at}/main.tf"] = REQUIREMENT % "~> 1.0" + 'variable "region" {}\n' + block(at)
        files[f"in/r{at}/terraform.tfvars"] = 'region = "north"\n'
    return impact(SCHEMAS, files)


@shape(300)
def terragrunt_units(n: int) -> Input:
    unit = 'include {\n  path = find_in_parent_folders("root.hcl")\n}\nterraform {\n  source = "../../barn"\n}\n'
    files = {f"in/live/u{at}/terragrunt.hcl": f"{unit}inputs = {{ height = {at} }}\n" for at in range(n)}
    barn = 'variable "height" {}\nresource "farm_barn" "b" {\n  hay_loft_height = var.height\n}\n'
    return impact(SCHEMAS, files | {"in/live/root.hcl": "inputs = {}\n", "in/barn/main.tf": barn})
