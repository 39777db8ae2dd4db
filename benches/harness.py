"""Timing commands and requests."""

import gzip
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, Self

ROOT = Path(__file__).resolve().parents[1]
CORPUS = Path(os.environ.get("SHARED", ROOT.parent / "shared")) / "corpus"
MB = 1e6

_scratch = tempfile.TemporaryDirectory()
WORK = Path(_scratch.name)
# PostgreSQL's account must be able to enter it when this runs as root.
WORK.chmod(0o755)


@cache
def program(name: str) -> str:
    """A release build of `schemagate` or `baselines`, unless a variable of that name gives another."""
    if given := os.environ.get(name.upper()):
        return given
    build = ["cargo", "build", "--quiet", "--release", "--bins", "--bench=baselines", "--message-format=json"]
    messages = map(json.loads, subprocess.check_output(build, cwd=ROOT).splitlines())
    return next(str(m["executable"]) for m in messages if m.get("executable") and m["target"]["name"] == name)


@cache
def schema(pattern: str) -> Path:
    """A file of the corpus, unpacked."""
    [source] = CORPUS.glob(f"*/schemas/{pattern}")
    if source.suffix != ".gz":
        return source
    (WORK / source.stem).write_bytes(gzip.decompress(source.read_bytes()))
    return WORK / source.stem


def aws(version: str) -> Path:
    return schema(f"aws-{version}.json.gz")


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.{0 if seconds >= 0.01 else 1}f} ms"


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


@dataclass
class Cost:
    seconds: float
    peak_bytes: int

    def __str__(self) -> str:
        return f"{duration(self.seconds)}, {self.peak_bytes / MB:.0f} MB"


def command(*arguments: object, runs: int = 7) -> Cost:
    """The median time from start to exit, and the peak resident size. Status 1 means that a difference was found."""
    words = list(map(str, arguments))

    def run(*wrapper: str) -> bytes:
        done = subprocess.run([*wrapper, *words], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
        assert done.returncode in (0, 1), done
        return done.stderr

    peak_kib = int(run("time", "--quiet", "--format=%M").split()[-1])
    return Cost(median(run, runs), peak_kib * 1024)


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median(work: Callable[[], object], runs: int = 7) -> float:
    return statistics.median(timed(work) for _ in range(runs))


def p99(seconds: Sequence[float]) -> float:
    return statistics.quantiles(seconds, n=100, method="inclusive")[-1]


def parse_time(language: str, *files: Path) -> float:
    return statistics.median(float(subprocess.check_output([program("baselines"), language, *files])) for _ in range(5))


@cache
def text_comparison(old: Path, new: Path) -> Cost:
    script = f'jq -S . "$0" >{WORK}/a; jq -S . "$1" >{WORK}/b; diff {WORK}/a {WORK}/b'
    return command("sh", "-c", script, old, new, runs=3)


class Server:
    """A server on loopback with a private database, and no rate limit."""

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(dir=WORK))
        self.folder.chmod(0o755)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        shutil.rmtree(self.folder)

    def start(self) -> None:
        serve = [program("schemagate"), "serve", "--listen=127.0.0.1:0", "--rate-limit=0", "--demo"]
        self.process = subprocess.Popen(
            [*serve, f"--data-dir={self.folder}/data"],
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={name: value for name, value in os.environ.items() if name != "DATABASE_URL"},
            text=True,
        )
        assert self.process.stdout
        self.url = next(word for word in self.process.stdout.readline().split() if word.startswith("http://"))

    def stop(self) -> None:
        self.process.terminate()
        self.process.communicate()

    def restart(self) -> None:
        self.stop()
        self.start()

    def send(self, method: str, path: str, body: bytes | None = None) -> tuple[int, bytes]:
        connection = HTTPConnection(self.url.removeprefix("http://"))
        connection.request(method, path, body, {"Content-Type": "multipart/form-data; boundary=cut"})
        with connection.getresponse() as response:
            answer = response.status, response.read()
        connection.close()
        return answer

    def call(self, path: str, method: str = "GET", body: bytes | None = None) -> bytes:
        status, answer = self.send(method, path, body)
        assert status < 300, answer
        return answer

    def json(self, path: str) -> Any:
        return json.loads(self.call(path))

    def publish(self, subject: str, version: str, body: bytes) -> None:
        self.call(f"/v1/subjects/{subject}/versions/{version}", "PUT", body)

    def settle(self, subject: str) -> None:
        """Waits for the comparisons that follow a publish."""
        self.call(f"/v1/subjects/{subject}/timeline")

    def database_url(self) -> str:
        return f"postgres:///postgres?host={self.folder}/data/socket&user=schemagate"

    def sql(self, statement: str) -> str:
        psql = ["psql", "-XAtq", f"--host={self.folder}/data/socket", "--user=schemagate", "postgres"]
        return subprocess.check_output([*psql, "--command", statement], text=True).strip()

    def cpu_seconds(self) -> float:
        """Of the server alone, without its database."""
        user, system = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(") ")[2].split()[11:13]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def peak_bytes(self) -> int:
        return 1024 * int(Path(f"/proc/{self.process.pid}/status").read_text().partition("VmHWM:")[2].split()[0])

    def resident_bytes(self) -> int:
        return 1024 * int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(self.process.pid)]))


def form(document: bytes) -> bytes:
    head = b'--cut\r\nContent-Disposition: form-data; name="document"; filename="terraform.tfstate"\r\n\r\n'
    return head + document + b"\r\n--cut--\r\n"
