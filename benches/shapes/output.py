"""Every rendering of a long report, and waivers."""

from dataclasses import replace

from .common import SHAPES, Input, Maker, Shape, lines, shape
from .terraform import schema_types, state_types


def rendered(rendering: str) -> Maker:
    def make(n: int) -> Input:
        given = state_types(n)
        return replace(given, command=given.command.replace("--output=json", f"--output={rendering}"))

    return make


for name in ("text", "markdown", "sarif", "junit", "github", "gitlab"):
    SHAPES.append(Shape(f"output.{name}", 500, rendered(name)))


@shape(300)
def waivers(n: int) -> Input:
    waiver = '[[waiver]]\nrule = "attribute-moved"\nentity = "farm_barn%d"\nreason = "Announced"\nauthor = "platform"\n'
    given = schema_types(n)
    return replace(given, files={"schemagate.toml": lines(lambda at: waiver % at, n)}, status=0)
