"""A server with many consumers on record."""

import gzip
import json
import random
from functools import partial
from typing import Any

import inputs
from harness import Server, aws, duration, median, row, timed

CONSUMERS = 2000
PATHS = 300
IN_USE = ("5.16.0", "5.100.0")
SUBJECT = "/v1/subjects/hashicorp/aws"


def footprint(resources: Any, seed: int) -> object:
    """Up to ten attributes of each of some resources, which differ from one consumer to the next."""
    chance, left = random.Random(seed), PATHS
    entities: list[object] = []
    for name in chance.sample(sorted(resources), PATHS):
        attributes = sorted(resources[name]["block"]["attributes"])
        sets = chance.sample(attributes, min(10, len(attributes), left))
        entities.append({"entity": {"kind": "resource", "name": name}, "sets": sets})
        if not (left := left - len(sets)):
            break
    return {"entities": entities}


def consumers() -> None:
    with Server() as server:
        for version in IN_USE:
            server.publish("hashicorp/aws", version, aws(version).read_bytes())
        server.settle("hashicorp/aws")
        candidate = gzip.compress(aws("6.0.0").read_bytes(), compresslevel=1)
        gate = partial(server.call, f"{SUBJECT}/check?version=6.0.0&mode=backward", "POST", candidate)
        alone = median(gate)

        dumps = [inputs.resources(json.loads(aws(version).read_bytes())) for version in IN_USE]
        for index in range(CONSUMERS):
            used = {"subject": "hashicorp/aws", "version": IN_USE[index % 2]}
            push = {"dependencies": [{**used, "footprint": footprint(dumps[index % 2], index)}]}
            server.call(f"/v1/usage?consumer=team/repository{index}", "PUT", inputs.compact(push))
        ours = median(gate)
        work = f"{CONSUMERS} consumers of {PATHS} paths"
        row(
            f"gate of aws 6.0.0, {work}",
            duration(ours),
            f"with none: {duration(alone)}",
            f"{ours / alone:.2f} times it",
        )

        for version in ("6.0.0", "6.27.0", "6.28.0"):
            server.publish("hashicorp/aws", version, aws(version).read_bytes())
        server.settle("hashicorp/aws")
        listing = f"{SUBJECT}/consumers?to=6.0.0&limit={CONSUMERS}"
        server.restart()
        cold, warm = timed(partial(server.call, listing)), median(partial(server.call, listing))
        hit = sum(consumer["verdict"] != "compatible" for consumer in server.json(listing)["consumers"])
        row(
            "all of them against 6.0.0",
            f"{duration(cold)} after a restart, then {duration(warm)}",
            "",
            f"{hit} are hit",
        )
