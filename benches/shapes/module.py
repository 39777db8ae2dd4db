"""Terraform modules, and the code that calls them."""

from collections.abc import Callable

from .common import Input, impact, lines, shape


def both(code: Callable[[int], str]) -> dict[str, str]:
    """`code` is given the most that a loft may be high."""
    return {"old/main.tf": code(10), "new/main.tf": code(3)}


def variable(name: str, most: int) -> str:
    return f"""variable "{name}" {{
  type    = number
  default = 1

  validation {{
    condition     = var.{name} <= {most}
    error_message = "It is too high."
  }}
}}

output "{name}" {{
  value = var.{name}
}}

"""


def call(index: int) -> str:
    return f"""module "barn{index}" {{
  source          = "acme/barn/farm"
  hay_loft_height = 4
}}

output "height{index}" {{
  value = module.barn{index}.hay_loft_height
}}

"""


MODULES = both(lambda most: variable("hay_loft_height", most))


@shape(200)
def variables(n: int) -> Input:
    return Input("diff old new --output=json", both(lambda most: lines(lambda at: variable(f"height{at}", most), n)))


@shape(300)
def resources(n: int) -> Input:
    """Every resource is renamed, and half of them have a `moved` block."""

    def barns(prefix: str) -> str:
        return lines(lambda at: f'resource "farm_barn" "{prefix}{at}" {{\n  name = "barn-{at}"\n}}\n', n)

    moves = lines(lambda at: f"moved {{\n  from = farm_barn.a{at}\n  to   = farm_barn.b{at}\n}}\n", n // 2)
    return Input("diff old new --output=json", {"old/main.tf": barns("a"), "new/main.tf": barns("b") + moves})


@shape(90)
def children(n: int) -> Input:
    files = both(lambda _: lines(lambda at: f'module "m{at}" {{\n  source = "./modules/m{at}"\n}}\n', n))
    for side in ("old", "new"):
        files |= {f"{side}/modules/m{at}/main.tf": f'resource "farm_barn" "{side}" {{}}\n' for at in range(n)}
    return Input("diff old new --output=json", files)


@shape(3000)
def callers(n: int) -> Input:
    return impact(MODULES, {"in/main.tf": lines(call, n)})


@shape(300)
def caller_roots(n: int) -> Input:
    return impact(MODULES, {f"in/r{index}/main.tf": call(index) for index in range(n)})
