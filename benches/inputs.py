"""Large inputs, made from real ones."""

import json
import os
import random
import re
import subprocess
import tarfile
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from harness import CORPUS, WORK, aws


def compact(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode()


def resources(dump: Any) -> Any:
    [provider] = dump["provider_schemas"].values()
    return provider["resource_schemas"]


def cloned(pointer: str) -> tuple[Path, str]:
    """The clone of the repository that the corpus points to, and the `COMMIT:FOLDER` in it."""
    repository, folder = pointer.removeprefix("github:").split("@")
    mirrors = Path(os.environ.get("MIRRORS", CORPUS.parents[1] / ".mirror"))
    return mirrors / repository.replace("/", "+") / "repo", folder


def tree(case: str, side: str) -> tuple[Path, str]:
    [description] = CORPUS.glob(f"{case}/case.json")
    return cloned(json.loads(description.read_bytes())[side])


def go_source(case: Path) -> tuple[Path, int]:
    """The archive of a provider's repository, and how many of its bytes are Go other than tests."""
    clone, folder = cloned(json.loads((case / "source.json").read_bytes())["source"])
    target = WORK / f"{case.name}.tar"
    subprocess.check_call(["git", "-C", clone, "archive", f"--output={target}", folder])
    with tarfile.open(target) as files:
        return target, sum(file.size for file in files if re.search(r"(?<!_test)\.go$", file.name))


def partly_upgraded(old: Path, new: Path, count: int) -> Path:
    """The new bundle of CRDs, with this many of them as the old one has them."""

    def by_name(bundle: Path) -> dict[str, str]:
        documents = bundle.read_text().removeprefix("---\n").split("\n---\n")
        return {re.findall(r"^  name: (.*)", document, re.MULTILINE)[0]: document for document in documents}

    earlier, later = by_name(old), by_name(new)
    held_back = random.Random(1).sample(sorted(earlier.keys() & later.keys()), count)
    target = WORK / f"partly-{new.name}"
    target.write_text("---\n" + "\n---\n".join((later | {name: earlier[name] for name in held_back}).values()))
    return target


def chart(case: str, side: str) -> Path:
    """The chart of a case, as a package."""
    clone, folder = tree(f"helm/cases/{case}", side)
    target = WORK / f"{case.rstrip('-*')}-{side}.tgz"
    subprocess.check_call(["git", "-C", clone, "archive", "--prefix=chart/", f"--output={target}", folder])
    return target


def scaled_package(source: Path, times: int) -> Path:
    """A Pulumi package with each module this many times over, under new names."""
    package = json.loads(source.read_bytes())
    module = re.compile(re.escape(package["name"]).encode() + rb":(?=[^:\"]+:)")
    for section in ("types", "resources", "functions"):
        text = compact(package.get(section, {}))
        copies = (json.loads(module.sub(rb"\g<0>c%d" % copy, text)) for copy in range(times))
        package[section] = {token: spec for copy in copies for token, spec in copy.items()}
    target = WORK / f"{times}-{source.name}"
    target.write_bytes(compact(package))
    return target


def state(version: str, count: int) -> bytes:
    """A state with this many resources, of each of the provider's types in turn, with every plain attribute set."""
    values = {"string": "some-value", "number": 1, "bool": True}

    def resource(index: int, name: str, spec: Any) -> object:
        declared = spec["block"]["attributes"].items()
        attributes = {key: values.get(str(attribute.get("type"))) for key, attribute in declared}
        attributes |= {key: None for key in spec["block"].get("block_types", {})}
        return {
            "mode": "managed",
            "type": name,
            "name": f"r{index}",
            "provider": 'provider["registry.opentofu.org/hashicorp/aws"]',
            "instances": [{"schema_version": spec["version"], "attributes": attributes}],
        }

    types = islice(cycle(resources(json.loads(aws(version).read_bytes())).items()), count)
    saved = [resource(index, name, spec) for index, (name, spec) in enumerate(types)]
    head = {"version": 4, "terraform_version": "1.11.0", "serial": 1, "lineage": "benchmark"}
    return json.dumps(head | {"resources": saved}, indent=2).encode()


def releases(count: int) -> Iterator[bytes]:
    """Successors of aws 6.28.0. Each adds thirty attributes, and every tenth removes one of the original's."""
    dump, choices = json.loads(aws("6.28.0").read_bytes()), random.Random(1)
    blocks = [spec["block"]["attributes"] for spec in resources(dump).values()]
    for release in range(count):
        yield compact(dump)
        for attributes in choices.sample(blocks, 30):
            attributes[f"added_in_{release}"] = {"type": "string", "optional": True}
        if release % 10 == 9:
            attributes = choices.choice(blocks)
            del attributes[min(attributes)]


def for_draft_2020(source: Path) -> Path:
    """A draft 7 schema as jsoncompat takes it."""
    schema = json.loads(source.read_text().replace("#/definitions/", "#/$defs/"))
    schema["$defs"] = schema.pop("definitions")
    for keyword in ("$id", "$schema"):
        schema.pop(keyword, None)
    target = WORK / f"2020-{source.name}"
    target.write_bytes(compact(schema))
    return target
