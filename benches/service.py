"""The server, on loopback."""

import re
import statistics
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import inputs
from harness import MB, Server, aws, duration, form, median, p99, parse_time, row, text_comparison, timed

SMALL = "/v1/compare?from=demo/orchard@1.26.0&to=demo-fork/orchard@1.28.0"


def after_restart(server: Server, path: str) -> float:
    def once() -> float:
        server.restart()
        return timed(lambda: server.call(path))

    return statistics.median(once() for _ in range(5))


def cold_and_warm(server: Server, path: str) -> str:
    cold, warm = after_restart(server, path), median(lambda: server.call(path))
    return f"{duration(cold)} after a restart, then {duration(warm)}"


def rate(server: Server, path: str) -> float:
    output = subprocess.check_output(["wrk", "-t1", "-c32", "-d10s", server.url + path], text=True)
    assert "Non-2xx" not in output, output
    return float(re.findall(r"Requests/sec:\s*(\S+)", output)[0])


def stored() -> None:
    with Server() as server:
        sizes = []
        for version in ("4.67.0", "5.100.0", "6.0.0", "6.27.0", "6.28.0"):
            server.publish("hashicorp/aws", version, aws(version).read_bytes())
            server.settle("hashicorp/aws")
            sizes.append(int(server.sql("SELECT pg_database_size('postgres')")))
        raw, grown = aws("6.28.0").stat().st_size, sizes[-1] - sizes[-2]
        row("storage for aws 6.28.0", f"{grown / MB:.2f} MB", f"raw: {raw / MB:.1f} MB", f"1/{raw / grown:.0f}")

        compare = "/v1/compare?from=hashicorp/aws@6.27.0&to=hashicorp/aws@6.28.0"
        first, baseline = after_restart(server, compare), text_comparison(aws("6.27.0"), aws("6.28.0"))
        speedup = f"{baseline.seconds / first:.0f} times as fast"
        row("aws 6.27.0 to 6.28.0 after a restart", duration(first), f"jq and diff: {baseline}", speedup)
        ours, ready = rate(server, compare), rate(server, "/readyz")
        row("the same, repeated", f"{ours:.0f}/s", f"/readyz: {ready:.0f}/s", f"{ours / ready:.2f} of it")
        first = after_restart(server, "/v1/compare?from=hashicorp/aws@6.0.0&to=hashicorp/aws@6.28.0")
        baseline = text_comparison(aws("6.0.0"), aws("6.28.0"))
        speedup = f"{baseline.seconds / first:.0f} times as fast"
        row("aws 6.0.0 to 6.28.0, never compared", duration(first), f"jq and diff: {baseline}", speedup)
        page = "/compare?from=hashicorp/aws@4.67.0&to=hashicorp/aws@6.0.0"
        size = f"{len(server.call(page)) / 1000:.0f} KB"
        row("page of aws 4.67.0 to 6.0.0", cold_and_warm(server, page), "", size)


def publishing() -> None:
    # A different number of spaces makes each a new source.
    bodies = [aws("6.28.0").read_bytes() + b" " * spaces for spaces in range(21)]
    with Server() as server:
        times = (timed(partial(server.publish, f"first/s{index}", "1", body)) for index, body in enumerate(bodies))
        ours, parsing = statistics.median(times), parse_time("json", aws("6.28.0"))
        row(
            "publish aws 6.28.0",
            duration(ours),
            f"parsing alone: {duration(parsing)}",
            f"{ours / parsing:.1f} times it",
        )

        idle = {path: p99([timed(partial(server.call, path)) for _ in range(500)]) for path in ("/healthz", SMALL)}
        end = time.monotonic() + 15

        def keep_publishing(index: int) -> None:
            while time.monotonic() < end:
                server.publish(f"busy/s{index}", str(time.monotonic_ns()), bodies[index])

        with ThreadPoolExecutor() as pool:
            publishers = pool.map(keep_publishing, range(4))
            busy: dict[str, list[float]] = {path: [] for path in idle}
            while time.monotonic() < end:
                for path, seconds in busy.items():
                    seconds.append(timed(partial(server.call, path)))
                time.sleep(0.01)
            list(publishers)
        for name, path in (("/healthz", "/healthz"), ("a small comparison", SMALL)):
            row(f"p99 of {name} during four publishes", duration(p99(busy[path])), f"idle: {duration(idle[path])}", "")


def history() -> None:
    with Server() as server:
        for index, release in enumerate(inputs.releases(200)):
            server.publish("hashicorp/aws", f"6.{index}.0", release)
        server.settle("hashicorp/aws")
        path = "/v1/subjects/hashicorp/aws/history?entity=aws_instance&kind=resource&path=ami"
        row("history of a path, 200 versions", cold_and_warm(server, path), "", "")
        upgrade = "/v1/upgrade-path?from=hashicorp/aws@6.0.0"
        row("upgrade path, 200 versions", cold_and_warm(server, upgrade), "", "")
        for count in (100, 2000):
            server.restart()
            seconds = timed(partial(server.call, upgrade, "POST", form(inputs.state("6.28.0", count))))
            row(f"the same for a state of {count} resources", duration(seconds), "", "")


def catalogue() -> None:
    with Server() as server:
        server.sql("""
            INSERT INTO sources SELECT sha256(n::text::bytea), 0, '' FROM generate_series(1, 100000) n;
            INSERT INTO subjects (name, format, scheme)
                SELECT 'team' || n % 100 || '/' || left(md5(n::text), 12), 'terraform', 'semver'
                FROM generate_series(1, 10000) n;
            INSERT INTO versions (subject_id, label, digest)
                SELECT id, '1.' || n || '.0', sha256(((id * 10 + n) % 100000 + 1)::text::bytea)
                FROM subjects, generate_series(0, 9) n WHERE name LIKE 'team%';
            ANALYZE
        """)
        middle = server.sql("SELECT name FROM subjects ORDER BY name OFFSET 5000 LIMIT 1")
        queries = {
            "50 subjects from the middle": f"/v1/subjects?limit=50&cursor={middle}",
            "a search with one match": f"/v1/subjects?limit=50&q={middle[-8:]}",
            "a search with many": "/v1/subjects?limit=50&q=team7",
            "a subject's versions": f"/v1/subjects/{middle}/versions",
        }
        scans = "SELECT sum(seq_scan) FROM pg_stat_user_tables WHERE relname IN ('subjects', 'versions', 'sources')"
        for name, path in queries.items():
            # An idle backend reports its scans within ten seconds.
            time.sleep(12)
            before = int(server.sql(scans))
            seconds = median(partial(server.call, path), runs=21)
            time.sleep(12)
            row(f"{name}, of 10,000", duration(seconds), "", f"{int(server.sql(scans)) - before} sequential scans")
