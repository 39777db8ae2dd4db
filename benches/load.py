"""Ten minutes of everything at once."""

import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import inputs
from harness import MB, Server, aws, form, row

MINUTES = 10
CLIENTS = 8
VERSIONS = ["4.67.0", "5.16.0", "5.100.0", "6.0.0", "6.27.0", "6.28.0"]


def load() -> None:
    dumps = [aws(version).read_bytes() for version in VERSIONS]
    state = form(inputs.state("5.100.0", 200))
    subject = "/v1/subjects/hashicorp/aws"

    def request(choices: random.Random) -> tuple[str, str, bytes | None]:
        old, new = choices.sample(VERSIONS, 2)
        span, fresh = f"from=hashicorp/aws@{old}&to=hashicorp/aws@{new}", time.monotonic_ns()
        dump = choices.choice(dumps)
        weighted: list[tuple[int, tuple[str, str, bytes | None]]] = [
            (40, ("GET", f"/v1/compare?{span}&output={choices.choice(['json', 'markdown', 'sarif'])}", None)),
            (20, ("GET", f"/compare?{span}", None)),
            (10, ("GET", "/", None)),
            (10, ("GET", f"{subject}/history?entity=aws_instance&kind=resource", None)),
            (10, ("POST", f"/v1/impact?{span}", state)),
            (2, ("POST", f"{subject}/check?mode=backward", dump)),
            (4, ("PUT", f"/v1/subjects/load/aws/versions/{fresh}", dump)),
            (4, ("PUT", f"/v1/subjects/load/broken/versions/{fresh}", dump)),
        ]
        method, path, body = choices.choices([call for _, call in weighted], [weight for weight, _ in weighted])[0]
        if body and method == "PUT":
            body = body[: choices.randrange(100_000)] if "broken" in path else body + b" " * choices.randrange(100_000)
        return method, path, body

    with Server() as server, ThreadPoolExecutor(CLIENTS) as pool:
        for version, dump in zip(VERSIONS, dumps, strict=True):
            server.publish("hashicorp/aws", version, dump)
        end = time.monotonic() + 60 * MINUTES

        def client(seed: int) -> Counter[int]:
            choices, statuses = random.Random(seed), Counter[int]()
            while time.monotonic() < end:
                statuses[server.send(*request(choices))[0]] += 1
            return statuses

        clients = pool.map(client, range(CLIENTS))
        statuses = ", ".join(f"{count} × {status}" for status, count in sorted(sum(clients, Counter()).items()))
        row("mixed load", statuses, "", f"a peak of {server.peak_bytes() / MB:.0f} MB")
