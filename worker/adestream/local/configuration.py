"""The properties files of a single-node Kafka."""

from collections.abc import Mapping

from adestream.local.ports import HOST

Properties = Mapping[str, object]

MAX_MESSAGE_BYTES = 16 * 2**20
WRITES_TO_FENCE = 10
PROTOCOLS = "CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SSL:SSL,SASL_PLAINTEXT:SASL_PLAINTEXT,SASL_SSL:SASL_SSL"

SINGLE_NODE: Properties = {
    "process.roles": "broker,controller",
    "inter.broker.listener.name": "PLAINTEXT",
    "auto.create.topics.enable": "false",
    "message.max.bytes": MAX_MESSAGE_BYTES,
    "offsets.topic.num.partitions": 1,
    "offsets.topic.replication.factor": 1,
    "transaction.state.log.num.partitions": 1,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
    "share.coordinator.state.topic.replication.factor": 1,
    "share.coordinator.state.topic.min.isr": 1,
    "log.cleaner.dedupe.buffer.size": 8 * 2**20,
    # Groups form, and notice a dead member or an abandoned transaction, in seconds.
    "group.initial.rebalance.delay.ms": 0,
    "group.min.session.timeout.ms": 500,
    "transaction.abort.timed.out.transaction.cleanup.interval.ms": 1000,
    # A running broker must never lose its partitions, by resigning or by a late heartbeat: see `Broker._fence`.
    "controlled.shutdown.enable": "false",
    "broker.session.timeout.ms": 120_000,
    "broker.heartbeat.interval.ms": 500,
}


def _node(controller_port: int) -> Properties:
    return {
        "node.id": 1,
        "log.dirs": "data",
        "controller.listener.names": "CONTROLLER",
        "controller.quorum.voters": f"1@{HOST}:{controller_port}",
    }


def controller(port: int) -> Properties:
    """The controller alone. It writes to its log every 100 ms, and fences a broker that is silent for 200."""
    return {
        **_node(port),
        "process.roles": "controller",
        "listeners": f"CONTROLLER://{HOST}:{port}",
        "metadata.max.idle.interval.ms": 100,
        "broker.session.timeout.ms": 200,
        "broker.heartbeat.interval.ms": 100,
    }


def server(port: int, controller_port: int, changes: Properties) -> Properties:
    """Broker and controller in one process."""

    def extended(key: str, own: str) -> dict[str, str]:
        # Both are lists of `NAME:...` entries. The caller's entry wins where both have a name.
        entries = f"{own},{changes.get(key, '')}".split(",")
        return {key: ",".join({entry.split(":")[0]: entry for entry in entries if entry}.values())}

    listeners = f"PLAINTEXT://{HOST}:{port},CONTROLLER://{HOST}:{controller_port}"
    return {
        **_node(controller_port),
        **SINGLE_NODE,
        **changes,
        **extended("listeners", listeners),
        **extended("listener.security.protocol.map", PROTOCOLS),
        **(extended("advertised.listeners", listeners) if "advertised.listeners" in changes else {}),
    }


def render(properties: Properties) -> str:
    return "".join(
        f"{key}={value}".replace("\\", r"\\").replace("\n", r"\n") + "\n" for key, value in properties.items()
    )
