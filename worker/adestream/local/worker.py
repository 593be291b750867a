"""`adestream worker` as a child process of the demo or a benchmark."""

import os
import subprocess
import sys
import tempfile
import time
import urllib.request
from typing import Self

from prometheus_client.parser import text_string_to_metric_families
from prometheus_client.samples import Sample

from adestream.errors import AdestreamError
from adestream.local.broker import Broker
from adestream.local.ports import HOST, free_port

STOP_SECONDS = 30
_direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def local_environment() -> dict[str, str]:
    """Ours, without the settings and credentials that are meant for the user's own cluster."""
    return {name: value for name, value in os.environ.items() if not name.startswith("ADESTREAM_")}


class Worker:
    """Starts at once, with the given command-line options, and runs until `close` or the end of a `with` block."""

    def __init__(self, broker: Broker, *options: str) -> None:
        self.port = free_port()
        self.url = f"http://{HOST}:{self.port}"
        self._log = tempfile.TemporaryFile("a+", errors="replace")  # noqa: SIM115
        addresses = (f"--bootstrap-servers={broker.address}", f"--metrics-port={self.port}")
        self.process = subprocess.Popen(
            [sys.executable, "-m", "adestream", "worker", *addresses, *options],
            env=local_environment(),
            stdin=subprocess.DEVNULL,
            stdout=self._log,
            stderr=self._log,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.process.terminate()
        try:
            self.process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()
        self._log.close()

    def log(self) -> str:
        self._log.seek(0)
        return self._log.read()

    def require_running(self) -> None:
        if self.process.poll() is not None:
            raise self._failure(f"the worker ended with status {self.process.returncode}")

    def wait_until_ready(self, seconds: float = 120) -> None:
        deadline = time.monotonic() + seconds
        while not self.is_ready():
            self.require_running()
            if time.monotonic() > deadline:
                raise self._failure(f"the worker was not ready after {seconds:g} s")
            time.sleep(0.02)

    def is_ready(self) -> bool:
        try:
            self._get("/readyz")
        except OSError:
            return False
        return True

    def samples(self, name: str) -> list[Sample]:
        families = text_string_to_metric_families(self._get("/metrics"))
        return [sample for family in families for sample in family.samples if sample.name == name]

    def metric(self, name: str, **labels: str) -> float:
        """The sum of the samples that have these labels."""
        return sum(sample.value for sample in self.samples(name) if labels.items() <= sample.labels.items())

    def _get(self, path: str) -> str:
        with _direct.open(self.url + path, timeout=10) as response:
            return str(response.read(), "utf-8")

    def _failure(self, complaint: str) -> AdestreamError:
        return AdestreamError("\n".join([f"{complaint}. Its log ends:", *self.log().splitlines()[-8:]]))
