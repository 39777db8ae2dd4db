"""What a shape is, and how inputs are spelled."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]


@dataclass
class Input:
    command: str
    schemas: dict[str, str] = field(default_factory=dict)
    # Users' own files, against whose size memory is held.
    files: dict[str, str] = field(default_factory=dict)
    # The versions of `acme/farm` on a server.
    releases: dict[str, str] = field(default_factory=dict)
    # What the folder holds at its last commit. With none, it is no repository.
    base: dict[str, str] = field(default_factory=dict)
    status: int = 1
    # A command that is not measured. With releases, both may name the server's `{database}` and an `{empty}` folder.
    before: str = ""


Maker = Callable[[int], Input]


@dataclass
class Shape:
    name: str
    size: int
    make: Maker


SHAPES: list[Shape] = []


def shape(size: int) -> Callable[[Maker], Maker]:
    """Adds a shape. Its N should be large enough that starting the process is a small part of the cost."""

    def add(make: Maker) -> Maker:
        SHAPES.append(Shape(f"{make.__module__.rpartition('.')[2]}.{make.__name__}", size, make))
        return make

    return add


def pair(old: object, new: object) -> dict[str, str]:
    return {"old": json.dumps(old), "new": json.dumps(new)}


def diff(old: object, new: object, status: int = 1) -> Input:
    return Input("diff old new --output=json", pair(old, new), status=status)


def impact(schemas: dict[str, str], files: dict[str, str], command: str = "impact", status: int = 1) -> Input:
    """`files` are searched for in `in`, and those in `edited` are their successors."""
    edited = " --edited=edited" if any(name.startswith("edited/") for name in files) else ""
    return Input(f"{command} --from=old --to=new in{edited} --output=json", schemas, files, status=status)


def migrate(schemas: dict[str, str], files: dict[str, str]) -> Input:
    return impact(schemas, files, "migrate", status=0)


def lines(line: Callable[[int], str], count: int) -> str:
    return "".join(map(line, range(count)))


def yaml(*documents: object) -> str:
    """In block style, as people write it. Every string must be a plain scalar."""

    def block(value: object) -> Iterator[str]:
        if isinstance(value, dict) and value:
            for key, member in value.items():
                if isinstance(member, dict | list) and member:
                    yield f"{key}:"
                    yield from (f"  {line}" for line in block(member))
                else:
                    yield f"{key}: {next(block(member))}"
        elif isinstance(value, list) and value:
            for item in value:
                yield from (f"{'  ' if index else '- '}{line}" for index, line in enumerate(block(item)))
        else:
            yield value if isinstance(value, str) else json.dumps(value)

    return "---\n".join("\n".join(block(document)) + "\n" for document in documents)
