"""The alert rules and the dashboard, on a real Prometheus that scrapes a live worker."""

import json
import re
import shutil
import subprocess
import time
import urllib.parse
import urllib.request
from contextlib import closing, suppress
from pathlib import Path

import msgspec
import pytest
import yaml
from kafka import KafkaProducer

from adestream.local.ports import free_port
from adestream.local.samples import SAMPLES
from adestream.local.worker import Worker

pytestmark = pytest.mark.skipif(
    not (shutil.which("prometheus") and shutil.which("promtool")), reason="needs prometheus and promtool on PATH"
)

DEPLOY = Path(__file__).parents[2] / "deploy"
RULES = yaml.safe_load((DEPLOY / "prometheus/alerts.yaml").read_text())["groups"][0]["rules"]
PANELS = json.loads((DEPLOY / "grafana/dashboard.json").read_text())["panels"]


def promtool(*arguments):
    result = subprocess.run(["promtool", *arguments], cwd=DEPLOY / "prometheus", capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.fixture(scope="module")
def query(broker, tmp_path_factory):
    """Asks a Prometheus that has watched a worker handle good and bad messages."""
    roles = ("input", "output", "dead-letter")
    topics = [f"--{role}-topic={broker.create_topic(f'monitored-{role}')}" for role in roles]
    folder, address = tmp_path_factory.mktemp("prometheus"), f"127.0.0.1:{free_port()}"

    def ask(expression):
        url = f"http://{address}/api/v1/query?{urllib.parse.urlencode({'query': expression})}"
        with urllib.request.urlopen(url, timeout=30) as response:
            return [float(series["value"][1]) for series in json.load(response)["data"]["result"]]

    with (
        Worker(broker, "--group=monitored", *topics) as worker,
        closing(KafkaProducer(bootstrap_servers=broker.address)) as producer,
    ):
        worker.wait_until_ready()
        job = {"job_name": "adestream", "static_configs": [{"targets": [f"127.0.0.1:{worker.port}"]}]}
        (folder / "prometheus.yml").write_text(
            yaml.dump({"global": {"scrape_interval": "1s"}, "scrape_configs": [job]})
        )
        options = ["--config.file=prometheus.yml", "--storage.tsdb.path=data", f"--web.listen-address={address}"]
        server = subprocess.Popen(["prometheus", *options], cwd=folder)
        try:
            for _ in range(200):
                for value in (*map(msgspec.json.encode, SAMPLES), b"not JSON"):
                    producer.send("monitored-input", value)
                time.sleep(0.5)
                with suppress(OSError):
                    if ask("changes(adestream_dead_letters_total[5m]) >= 2"):
                        break
            else:
                pytest.fail("Prometheus never saw the worker's counts rise")
            yield ask
        finally:
            server.kill()
            server.wait()


def test_the_configuration_is_valid():
    promtool("check", "config", "prometheus.yml")


def test_the_rules_fire_when_they_should():
    promtool("test", "rules", "alerts.test.yaml")


def test_every_rule_is_seen_to_fire():
    tests = yaml.safe_load((DEPLOY / "prometheus/alerts.test.yaml").read_text())["tests"]
    fired = {case["alertname"] for test in tests for case in test.get("alert_rule_test", []) if case.get("exp_alerts")}
    assert fired == {rule["alert"] for rule in RULES}


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule["alert"])
def test_a_rule_reads_what_the_worker_exports(query, rule):
    for metric in re.findall(r"adestream_\w+", rule["expr"]):
        assert query(metric), metric
    assert bool(query(rule["expr"])) == (rule["alert"] == "AdestreamDeadLetters")


@pytest.mark.parametrize("panel", PANELS, ids=lambda panel: panel["title"])
def test_a_panel_has_numbers_to_show(query, panel):
    for target in panel["targets"]:
        values = query(target["expr"].replace("$__rate_interval", "5m"))
        assert values, target["expr"]
        assert all(0 <= value < float("inf") for value in values), target["expr"]
