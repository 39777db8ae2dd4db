"""Real releases on loopback, and a record of what is asked of them."""

import hashlib
import json
import subprocess
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import mkdtemp
from threading import Thread
from typing import Self

from harness import WORK, program


def sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def write(path: Path, content: bytes | str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)


class Upstreams:
    """One static file server that is a chart repository, an OCI registry and a git host, and a stand-in for `tofu`."""

    def __init__(self) -> None:
        self.folder = Path(mkdtemp(dir=WORK))
        self.requests: list[str] = []
        self.tofu, self.tofu_log = self.folder / "tofu", self.folder / "tofu.log"
        self.settings = self.folder / "tofurc"

    def __enter__(self) -> Self:
        requests = self.requests

        class Handler(SimpleHTTPRequestHandler):
            def log_request(self, *_: object, **__: object) -> None:
                requests.append(self.path.partition("?")[0])

            def log_message(self, *_: object, **__: object) -> None:
                pass

        class Server(ThreadingHTTPServer):
            # A connection that finds the queue full is tried again only after a second.
            request_queue_size = 128

        self.server = Server(("127.0.0.1", 0), partial(Handler, directory=str(self.folder)))
        self.host = f"127.0.0.1:{self.server.server_port}"
        Thread(target=self.server.serve_forever).start()

        wanted = """'.terraform.required_providers[] | .source + "/" + .version[2:]'"""
        dump = f'cat "{self.folder}/mirror/registry.opentofu.org/$(jq -r {wanted} main.tf.json)/dump.json"'
        write(self.tofu, f'#!/bin/sh\necho "$1" >>{self.tofu_log}\n[ "$1" = init ] || {dump}\n')
        self.tofu.chmod(0o755)
        write(self.tofu_log, "")
        write(self.settings, f'provider_installation {{\n  filesystem_mirror {{ path = "{self.folder}/mirror" }}\n}}\n')
        return self

    def __exit__(self, *_: object) -> None:
        self.server.shutdown()
        self.server.server_close()

    def schemagate(self, *arguments: str) -> list[str]:
        """A command that fetches from here, into a cache of its own, and prints JSON."""
        command = ["env", f"TF_CLI_CONFIG_FILE={self.settings}", program("schemagate"), *arguments, "--output=json"]
        fetching = [f"--cache-dir={self.folder}/cache", f"--plain-http={self.host}", f"--terraform={self.tofu}"]
        return [*command, "--server=none", *fetching]

    def take_requests(self) -> list[str]:
        """The paths that were asked for and the runs of `tofu`, since the last call."""
        taken = self.requests + [f"tofu {verb}" for verb in self.tofu_log.read_text().split()]
        self.requests.clear()
        write(self.tofu_log, "")
        return taken

    def provider(self, source: str, dumps: dict[str, Path]) -> None:
        for version, dump in dumps.items():
            write(self.folder / f"mirror/registry.opentofu.org/{source}/{version}/dump.json", dump.read_bytes())

    def listed_chart(self, name: str, packages: dict[str, Path]) -> str:
        entries = []
        for version, package in packages.items():
            file, content = f"{name}-{version}.tgz", package.read_bytes()
            write(self.folder / name / file, content)
            entries.append({"name": name, "version": version, "urls": [file], "digest": sha256(content)})
        write(self.folder / name / "index.yaml", f"apiVersion: v1\nentries: {json.dumps({name: entries})}\n")
        return f"http://{self.host}/{name}"

    def pushed_chart(self, name: str, packages: dict[str, Path]) -> str:
        repository = self.folder / "v2/charts" / name
        for version, package in packages.items():
            content = package.read_bytes()
            digest = f"sha256:{sha256(content)}"
            layer = {"mediaType": "application/vnd.cncf.helm.chart.content.v1.tar+gzip", "digest": digest}
            write(repository / "blobs" / digest, content)
            write(repository / "manifests" / version, json.dumps({"schemaVersion": 2, "layers": [layer]}))
        write(repository / "tags/list", json.dumps({"tags": list(packages)}))
        return f"oci://{self.host}/charts"

    def repository(self, name: str, clone: Path, commits: dict[str, str]) -> str:
        served = self.folder / f"{name}.git"
        tags = [f"{commit}:refs/tags/v{version}" for version, commit in commits.items()]
        subprocess.check_call(["git", "init", "--quiet", "--bare", served])
        subprocess.check_call(["git", "-C", served, "fetch", "--quiet", "--no-tags", "--keep", clone, *tags])
        subprocess.check_call(["git", "-C", served, "update-server-info"])
        return f"http://{self.host}/{name}.git"
