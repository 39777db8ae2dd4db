#!/usr/bin/env python3
"""Runs every reader and every command on inputs of size N and 10 N, and fails if a cost grows faster than its input."""

import argparse
import os
import shutil
import socket
import subprocess
import sys
from contextlib import nullcontext
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from harness import MB, WORK, Server, duration, program, row
from shapes import SHAPES, Input, Shape

FACTOR = 10
MAX_GROWTH = 15
MAX_TIMES_THE_FILES = 10
# Below this, the allocator's steps say more than the files do.
MIN_WEIGHED_BYTES = 4 * MB
MAX_SECONDS = 60

# A port that is held and refuses connections, so that a shape without releases never meets a server of the machine's.
_held = socket.socket()
_held.bind(("127.0.0.1", 0))
NO_SERVER = f"http://127.0.0.1:{_held.getsockname()[1]}"


@dataclass
class Cost:
    cpu_seconds: float
    peak_bytes: int

    def __str__(self) -> str:
        return f"{duration(self.cpu_seconds)}, {self.peak_bytes / MB:.0f} MB"


class Failed(Exception):
    """The command did not give the answer that its input was made for, so its cost says nothing."""


def write(files: dict[str, str], folder: Path) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)


def lay_out(given: Input, folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    if given.base:
        write(given.base, folder)
        git = ["git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid", "-c", "gc.auto=0"]
        for step in ("init --quiet", "add .", "commit --quiet --no-gpg-sign --message=base"):
            subprocess.run([*git, *step.split()], cwd=folder, check=True)
    write(given.schemas | given.files, folder)


def run(given: Input, folder: Path) -> Cost:
    """With releases, the cost includes all that a fresh server spends on storing them and on answering."""
    with Server() if given.releases else nullcontext() as server, open(WORK / "output", "w+") as output:
        cpu_before = server.cpu_seconds() if server else 0
        environment = os.environ | {"SCHEMAGATE_SERVER": server.url if server else NO_SERVER}
        places = {}
        if server:
            places = {"database": server.database_url(), "empty": str(server.folder / "empty")}
            for version, content in given.releases.items():
                server.publish("acme/farm", version, content.encode())
        if given.before:
            before = [program("schemagate"), *given.before.format(**places).split()]
            subprocess.run(before, cwd=folder, env=environment, capture_output=True, check=True)
        limited = ["time", "--quiet", "--format=%M", "timeout", str(MAX_SECONDS), program("schemagate")]
        command = [*limited, *given.command.format(**places).split()]
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        *lines, peak_kib = output.read().splitlines()
        if process.returncode != given.status or any("budget-exhausted" in line for line in lines):
            raise Failed(f"status {process.returncode}: {' '.join(lines)[-300:]}")
        cost = Cost(usage.ru_utime + usage.ru_stime, int(peak_kib) * 1024)
        if server:
            return Cost(cost.cpu_seconds + server.cpu_seconds() - cpu_before, cost.peak_bytes + server.resident_bytes())
        return cost


def measure(given: Input, folder: Path, runs: int) -> Cost:
    lay_out(given, folder)
    return min((run(given, folder) for _ in range(runs)), key=lambda cost: cost.cpu_seconds)


def holds(shape: Shape, scale: float, runs: int, folder: Path) -> bool:
    size = max(2, round(shape.size * scale))
    large_input = shape.make(FACTOR * size)
    try:
        idle, small, large = (measure(given, folder, runs) for given in (shape.make(2), shape.make(size), large_input))
    except Failed as failure:
        row(shape.name, size, f"**{failure}**", "", "", "", "")
        return False
    figures = [
        (large.cpu_seconds / small.cpu_seconds, MAX_GROWTH),
        (large.peak_bytes / small.peak_bytes, MAX_GROWTH),
    ]
    file_bytes = sum(map(len, large_input.files.values()))
    if file_bytes >= MIN_WEIGHED_BYTES and not large_input.releases:
        figures.append(((large.peak_bytes - idle.peak_bytes) / file_bytes, MAX_TIMES_THE_FILES))
    cells = [f"{figure:.1f}" if figure <= most else f"**{figure:.1f}**" for figure, most in figures]
    weight = f"{cells[2]} × {file_bytes / MB:.0f} MB" if cells[2:] else ""
    row(shape.name, size, small, large, *cells[:2], weight)
    return all(figure <= most for figure, most in figures)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], metavar="PATTERN", help="such as 'helm.*' (default: all)")
    parser.add_argument("--scale", type=float, default=1, help="a factor on every N, as for an unoptimised build")
    parser.add_argument("--runs", type=int, default=3, help="the cheapest counts")
    parser.add_argument("--keep", type=Path, default=WORK, metavar="DIR", help="leave the inputs in DIR/growth")
    arguments = parser.parse_args()
    shapes = [shape for shape in SHAPES if any(fnmatch(shape.name, pattern) for pattern in arguments.patterns)]
    if not shapes:
        parser.error(f"the shapes are {', '.join(shape.name for shape in SHAPES)}")

    row("Shape", "N", "At N", "At 10 N", "Growth of CPU time", "Of memory", "Memory by users' files")
    row(*["---"] * 7)
    results = [holds(shape, arguments.scale, arguments.runs, arguments.keep / "growth") for shape in shapes]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
