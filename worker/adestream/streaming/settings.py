"""How to reach a cluster, and what a worker does there. Secrets stay out of every `repr`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal
from uuid import uuid4

from adestream.errors import AdestreamError
from adestream.records import Source

SecurityProtocol = Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"]
SaslMechanism = Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"]
Delivery = Literal["at-least-once", "exactly-once"]
InputFormat = Literal["json", "text"]

INPUT_TOPIC = "narratives"
OUTPUT_TOPIC = "ade-records"
DEAD_LETTER_TOPIC = "ade-dead-letters"
GROUP = "adestream"


@dataclass(frozen=True)
class Connection:
    """A cluster's address and credentials. `client_settings` are kafka-python's, by its names."""

    bootstrap_servers: str = "localhost:9092"
    security_protocol: SecurityProtocol | None = None
    ssl_ca_file: Path | None = None
    ssl_cert_file: Path | None = None
    ssl_key_file: Path | None = None
    ssl_key_password: str | None = field(default=None, repr=False)
    sasl_mechanism: SaslMechanism = "SCRAM-SHA-512"
    sasl_username: str | None = None
    sasl_password: str | None = field(default=None, repr=False)
    client_settings: Mapping[str, Any] = field(default_factory=dict, repr=False)
    connect_timeout: float = 15.0

    def __post_init__(self) -> None:
        if self.ssl_key_file and not self.ssl_cert_file:
            raise AdestreamError("--ssl-key-file needs --ssl-cert-file")
        if (self.ssl_ca_file or self.ssl_cert_file) and "SSL" not in self.protocol:
            raise AdestreamError(f"certificates are given, but --security-protocol {self.protocol} would not use TLS")
        if "SASL" in self.protocol and not (self.sasl_username and self.sasl_password):
            raise AdestreamError("SASL needs --sasl-username, and --sasl-password or --sasl-password-file")
        if (self.sasl_username or self.sasl_password) and "SASL" not in self.protocol:
            raise AdestreamError(f"a SASL login is given, but --security-protocol {self.protocol} would not use it")

    @property
    def protocol(self) -> SecurityProtocol:
        """Unless told otherwise, a password never travels without TLS."""
        if self.security_protocol:
            return self.security_protocol
        if self.sasl_username or self.sasl_password:
            return "SASL_SSL"
        return "SSL" if self.ssl_ca_file or self.ssl_cert_file else "PLAINTEXT"


@dataclass(frozen=True)
class WorkerSettings:
    """One field for each option of `adestream worker`. Time-outs are in seconds."""

    connection: Connection
    input_topic: str = INPUT_TOPIC
    output_topic: str = OUTPUT_TOPIC
    dead_letter_topic: str = DEAD_LETTER_TOPIC
    group: str = GROUP
    instance_id: str | None = None
    delivery: Delivery = "at-least-once"

    input_format: InputFormat = "json"
    text_field: str = "text"
    id_field: str = "id"
    source: Source = "report"

    model: Path | None = None
    meddra: Path | None = None
    serious_threshold: float | None = None
    summary_sentences: int = 3

    processes: int = 1
    metrics_host: str = "127.0.0.1"
    metrics_port: int = 9464
    stop_timeout: float = 10.0
    stuck_timeout: float = 120.0

    def __post_init__(self) -> None:
        require_distinct_topics(self.input_topic, self.output_topic, self.dead_letter_topic)

    def member(self, slot: int) -> "Member":
        """Names for one of the processes. Its replacement reuses them, which at once fences what it left behind."""
        name = f"{self.instance_id or uuid4().hex}-{slot}"
        transactional_id = f"{self.group}-{name}" if self.delivery == "exactly-once" else None
        return Member(name if self.instance_id else None, transactional_id)


@dataclass(frozen=True)
class Member:
    """What the broker knows one process by."""

    instance_id: str | None
    transactional_id: str | None


def require_distinct_topics(*topics: str) -> None:
    for topic in topics:
        if topics.count(topic) > 1:
            raise AdestreamError(f"topic {topic} has two roles; give input, output and dead letters a topic each")
