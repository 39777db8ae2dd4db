"""CRDs, manifests and kustomizations."""

from .common import Input, Json, impact, migrate, shape, yaml

TEXT = {"type": "string"}
HEIGHT = {"type": "integer"}
OLD = {"hayLoftHeight": HEIGHT}
NEW = {"hayLoft": {"type": "object", "properties": {"height": HEIGHT}}}


def definition(own: Json, suffix: object = "", **more: object) -> Json:
    stall = {"type": "object", "required": ["name"], "properties": {"name": TEXT, "animal": TEXT}}
    stalls = {"type": "array", "items": stall, "x-kubernetes-list-type": "map", "x-kubernetes-list-map-keys": ["name"]}
    spec = {"type": "object", "properties": {"region": TEXT, "keeper": TEXT, "stalls": stalls} | own} | more
    root = {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"barns{suffix}.farm.example.com"},
        "spec": {
            "group": "farm.example.com",
            "scope": "Namespaced",
            "names": {"kind": f"Barn{suffix}", "plural": f"barns{suffix}"},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": root}],
        },
    }


def definitions(count: int, own: Json) -> str:
    return yaml(*(definition(own, index) for index in range(count)))


SCHEMAS = {"old": yaml(definition(OLD)), "new": yaml(definition(NEW))}


def barn(index: int, suffix: object = "", **spec: object) -> Json:
    return {
        "apiVersion": "farm.example.com/v1",
        "kind": f"Barn{suffix}",
        "metadata": {"name": f"barn-{index:08}", "namespace": "north-east"},
        "spec": {"region": "north-east-1", "keeper": "somebody@example.com", "hayLoftHeight": 4} | spec,
    }


def stalls(count: int, animal: str) -> list[Json]:
    return [{"name": f"stall-{index:08}", "animal": animal} for index in range(count)]


@shape(200)
def bundle(n: int) -> Input:
    return Input("diff old new --output=json", {"old": definitions(n, OLD), "new": definitions(n, NEW)})


@shape(50)
def rules(n: int) -> Input:
    def version(most: int) -> str:
        rule = {"x-kubernetes-validations": [{"rule": f"self <= {most}"}]}
        return yaml(definition({f"size{index}": HEIGHT | rule for index in range(n)}))

    return Input("diff old new --output=json", {"old": version(10), "new": version(9)})


@shape(4000)
def manifests(n: int) -> Input:
    return impact(SCHEMAS, {"in/barns.yaml": yaml(*map(barn, range(n)))})


@shape(300)
def manifest_files(n: int) -> Input:
    return impact(SCHEMAS, {f"in/{at}.yaml": yaml(*(barn(10 * at + own) for own in range(10))) for at in range(n)})


@shape(200)
def manifest_kinds(n: int) -> Input:
    schemas = {"old": definitions(n, OLD), "new": definitions(n, NEW)}
    return impact(schemas, {"in/barns.yaml": yaml(*(barn(index, index) for index in range(n)))})


@shape(2000)
def manifests_edited(n: int) -> Input:
    return impact(SCHEMAS, {f"{side}/barns.yaml": yaml(*map(barn, range(n))) for side in ("in", "edited")})


@shape(3000)
def manifest_list_edited(n: int) -> Input:
    sides = (("in", "cow"), ("edited", "horse"))
    return impact(SCHEMAS, {f"{side}/barn.yaml": yaml(barn(0, stalls=stalls(n, animal))) for side, animal in sides})


@shape(3000)
def manifests_migrated(n: int) -> Input:
    return migrate(SCHEMAS, {"in/barns.yaml": yaml(*map(barn, range(n)))})


@shape(300)
def overlays(n: int) -> Input:
    files = {"in/base/kustomization.yaml": yaml({"resources": ["barn.yaml"]}), "in/base/barn.yaml": yaml(barn(0))}
    for index in range(n):
        files[f"in/{index}/kustomization.yaml"] = yaml({"resources": ["../base"], "patches": [{"path": "patch.yaml"}]})
        files[f"in/{index}/patch.yaml"] = yaml(barn(0, region=f"region-{index}"))
    return impact(SCHEMAS, files)


@shape(300)
def patches(n: int) -> Input:
    return impact(
        SCHEMAS,
        {
            "in/kustomization.yaml": yaml({"resources": ["barns.yaml"], "patches": [{"path": "patches.yaml"}]}),
            "in/barns.yaml": yaml(*map(barn, range(n))),
            "in/patches.yaml": yaml(*(barn(index, region="south") for index in range(n))),
        },
    )
