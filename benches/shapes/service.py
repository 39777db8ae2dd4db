"""The commands that ask a server."""

import json
from dataclasses import replace

from .common import Input, shape
from .terraform import NEW_BLOCK, OLD_BLOCK, SCHEMAS, TEXT, dump, resources_state, types


def releases(count: int) -> dict[str, str]:
    """Each has an attribute that no other has, and the last one moves the loft."""

    def release(minor: int) -> str:
        block = NEW_BLOCK if minor == count - 1 else OLD_BLOCK
        return json.dumps(dump({"farm_barn": block, "farm_shed": {"attributes": {f"door{minor}": TEXT}}}))

    return {f"1.{minor}.0": release(minor) for minor in range(count)}


def with_candidate(command: str, size: int, status: int) -> Input:
    candidate, stored = (json.dumps(types(size, block)) for block in (NEW_BLOCK, OLD_BLOCK))
    return Input(command, {"new": candidate}, releases={"1.0.0": stored}, status=status)


@shape(1000)
def publish(n: int) -> Input:
    return with_candidate("publish acme/farm@2.0.0 new", n, status=0)


@shape(1000)
def check(n: int) -> Input:
    return with_candidate("check acme/farm@1.1.0 new --mode=semver", n, status=1)


@shape(30)
def versions(n: int) -> Input:
    return Input("versions acme/farm", SCHEMAS, releases=releases(n), status=0)


@shape(30)
def history(n: int) -> Input:
    return Input("history acme/farm farm_barn hay_loft_height", SCHEMAS, releases=releases(n), status=0)


@shape(30)
def upgrade_path(n: int) -> Input:
    state = {"terraform.tfstate": resources_state(10)}
    return Input("upgrade-path acme/farm@1.0.0 terraform.tfstate", files=state, releases=releases(n))


@shape(30)
def audit(n: int) -> Input:
    return Input("audit", SCHEMAS, releases=releases(n), status=0)


@shape(30)
def export(n: int) -> Input:
    return Input("export {empty}.tar --database-url={database}", SCHEMAS, releases=releases(n), status=0)


@shape(30)
def import_archive(n: int) -> Input:
    given = export(n)
    return replace(given, before=given.command, command="import {empty}.tar --data-dir={empty}")
