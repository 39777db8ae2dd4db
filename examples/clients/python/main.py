"""Publishes, compares, checks a candidate and checks a state, through a generated client.

Generate the package `schemagate_client` with openapi-python-client, then run: python main.py SERVER_URL
"""

import io
import os
import sys
from pathlib import Path

from schemagate_client import AuthenticatedClient
from schemagate_client.api.documents import impact
from schemagate_client.api.gates import check
from schemagate_client.api.reports import compare
from schemagate_client.api.versions import publish
from schemagate_client.models import GateResult, ImpactForm, Mode, Problem, Report, Verdict, VersionInfo
from schemagate_client.types import File

EXAMPLES = Path(__file__).resolve().parents[2] / "fork-upgrade"
OLD, NEW = "python/orchard@1.26.0", "python/orchard@1.28.0"


def example(name: str) -> File:
    return File(io.BytesIO((EXAMPLES / name).read_bytes()), file_name=name)


def report_of(answer: object) -> Report:
    if isinstance(answer, Problem):
        sys.exit(f"{answer.code}: {answer.detail}")
    assert isinstance(answer, Report)
    return answer


def main(server: str) -> None:
    with AuthenticatedClient(server, token=os.environ.get("SCHEMAGATE_TOKEN", "none")) as client:
        for version in ("1.26.0", "1.28.0"):
            stored = publish.sync("python", "orchard", version, client=client, body=example(f"orchard-{version}.json"))
            assert isinstance(stored, VersionInfo), stored

        comparison = report_of(compare.sync(client=client, from_=OLD, to=NEW))
        assert comparison.verdict == Verdict.BREAKING
        for finding in comparison.findings:
            print(finding.severity, finding.entity.name, finding.message)

        candidate = example("orchard-1.28.0.json")
        checked = check.sync("python", "orchard", client=client, body=candidate, version="1.27.0", mode=Mode.SEMVER)
        gate = report_of(checked).gate
        assert gate and gate.result == GateResult.FAILED
        print(gate.basis)

        form = ImpactForm(document=[example("terraform.tfstate")])
        documents = report_of(impact.sync(client=client, from_=OLD, to=NEW, body=form)).documents
        assert documents and documents[0].status == "needs-migration"
        print(documents[0].file, documents[0].status)


if __name__ == "__main__":
    main(sys.argv[1])
