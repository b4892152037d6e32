"""The tests ask the real program, which $REGENT names."""

import os
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest

from regent import Client

os.environ.update(OPENAI_AGENTS_DISABLE_TRACING="1", LANGSMITH_TRACING="false", LANGSMITH_TRACING_V2="false")
os.environ.update(LANGCHAIN_TRACING_V2="false", OTEL_SDK_DISABLED="true")

TESTDATA = Path(__file__).parents[2] / "testdata"
REGENT = os.environ.get("REGENT", "regent")


@dataclass
class Service:
    address: str
    state: Path
    process: subprocess.Popen[str]

    def approvals(self, *arguments: str) -> str:
        return subprocess.check_output([REGENT, "approvals", *arguments, "--state", self.state], text=True)

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()


@pytest.fixture
def service(tmp_path: Path) -> Iterator[Service]:
    state = tmp_path / "state"
    flags = ["--grpc", "127.0.0.1:0", "--http", "127.0.0.1:0", "--deadline", "1m", "--state", state]
    command = [REGENT, "serve", "-p", TESTDATA / "policy.json", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            line = next(line for line in process.stderr if "msg=serving" in line)
            yield Service(line.split("grpc=")[1].split()[0], state, process)
        finally:
            process.kill()


@pytest.fixture
def client(service: Service) -> Iterator[Client]:
    with Client(service.address, timeout=60) as client:
        yield client
