"""TLS, mutual TLS, SCRAM, PLAIN and ACLs, on a real broker with a listener for each."""

import pytest
import trustme
from cryptography.hazmat.primitives import serialization
from kafka.admin import ACL, ACLOperation, ACLPermissionType, ACLResourcePatternType, ResourcePattern, ResourceType

from adestream.local.broker import Broker
from adestream.local.ports import free_port
from streaming.harness import message, wait_for

PASSWORD = "correct-horse-7"
PROTOCOL_BY_LISTENER = {"TLS": "SSL", "MUTUAL": "SSL", "MISNAMED": "SSL", "LOGIN": "SASL_SSL", "BARE": "SASL_PLAINTEXT"}
MECHANISMS = ("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512")
MODULES = "org.apache.kafka.common.security"


def pkcs8(certificate, password=None):
    key = serialization.load_pem_private_key(certificate.private_key_pem.bytes(), None)
    encryption = serialization.BestAvailableEncryption(password.encode()) if password else serialization.NoEncryption()
    return key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, encryption)


@pytest.fixture(scope="module")
def secrets(tmp_path_factory):
    authority, stranger = trustme.CA(), trustme.CA()
    server, client = authority.issue_cert("127.0.0.1"), authority.issue_cert("client.invalid")
    intruder = stranger.issue_cert("client.invalid")
    contents = {
        "ca.pem": authority.cert_pem.bytes(),
        "other-ca.pem": stranger.cert_pem.bytes(),
        "server.pem": pkcs8(server) + server.cert_chain_pems[0].bytes(),
        "misnamed.pem": pkcs8(client) + client.cert_chain_pems[0].bytes(),
        "client.pem": client.cert_chain_pems[0].bytes(),
        "client.key": pkcs8(client, PASSWORD),
        "intruder.pem": intruder.private_key_and_cert_chain_pem.bytes(),
        "password": f"\ufeff{PASSWORD}\r\n".encode(),  # As Notepad saves it.
    }
    folder = tmp_path_factory.mktemp("secrets")
    for name, content in contents.items():
        (folder / name).write_bytes(content)
    return folder


@pytest.fixture(scope="module")
def addresses():
    return {listener: f"127.0.0.1:{free_port()}" for listener in PROTOCOL_BY_LISTENER}


@pytest.fixture(scope="module")
def secured_broker(secrets, addresses):
    scram = f"{MODULES}.scram.ScramLoginModule required;"
    plain = f'{MODULES}.plain.PlainLoginModule required user_alice="{PASSWORD}";'
    properties = {
        "listeners": ",".join(f"{name}://{address}" for name, address in addresses.items()),
        "listener.security.protocol.map": ",".join(map(":".join, PROTOCOL_BY_LISTENER.items())),
        "ssl.keystore.type": "PEM",
        "ssl.keystore.location": secrets / "server.pem",
        "ssl.truststore.type": "PEM",
        "ssl.truststore.location": secrets / "ca.pem",
        "listener.name.misnamed.ssl.keystore.location": secrets / "misnamed.pem",
        "listener.name.mutual.ssl.client.auth": "required",
        "listener.name.login.sasl.enabled.mechanisms": ",".join(MECHANISMS),
        "listener.name.login.plain.sasl.jaas.config": plain,
        "listener.name.login.scram-sha-256.sasl.jaas.config": scram,
        "listener.name.login.scram-sha-512.sasl.jaas.config": scram,
        "listener.name.bare.sasl.enabled.mechanisms": "SCRAM-SHA-512",
        "listener.name.bare.scram-sha-512.sasl.jaas.config": scram,
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:ANONYMOUS",
        "allow.everyone.if.no.acl.found": "true",
    }
    users = [f"--add-scram={mechanism}=[name=alice,password={PASSWORD}]" for mechanism in MECHANISMS[1:]]
    with Broker(properties=properties, format_args=users) as running:
        yield running


@pytest.fixture
def stream(stream_on, secured_broker, secrets, monkeypatch):
    monkeypatch.chdir(secrets)
    return stream_on(secured_broker, partitions=1)


TRUST = "--ssl-ca-file ca.pem"
ALICE = "--sasl-username alice --sasl-password-file password"


@pytest.mark.parametrize(
    ("listener", "options"),
    [
        ("TLS", TRUST),
        ("MUTUAL", f"{TRUST} --ssl-cert-file client.pem --ssl-key-file client.key --ssl-key-password-file password"),
        ("LOGIN", f"{TRUST} {ALICE} --delivery exactly-once --processes 2"),
        ("LOGIN", f"{TRUST} {ALICE} --sasl-mechanism SCRAM-SHA-256"),
        ("LOGIN", f"{TRUST} {ALICE} --sasl-mechanism PLAIN"),
        ("BARE", f"{ALICE} --security-protocol SASL_PLAINTEXT"),
    ],
)
def test_a_secured_listener_works(stream, addresses, listener, options):
    stream.send(map(message, range(300)))
    worker = stream.worker("--bootstrap-servers", addresses[listener], *options.split())

    stream.audit()

    assert PASSWORD not in worker.ready().get("/metrics")[1] + worker.log


@pytest.mark.parametrize(
    ("listener", "options", "remedy"),
    [
        ("LOGIN", f"{TRUST} --sasl-username alice --sasl-password x{PASSWORD}", "refused the user name or password"),
        ("LOGIN", f"{TRUST} --sasl-username bob --sasl-password {PASSWORD} --sasl-mechanism PLAIN", "refused the user"),
        ("BARE", f"{ALICE} --security-protocol SASL_PLAINTEXT --sasl-mechanism PLAIN", "--sasl-mechanism"),
        ("TLS", f"{TRUST} {ALICE}", "does not use SASL"),
        ("TLS", "--ssl-ca-file other-ca.pem", "not trusted"),
        ("TLS", "--security-protocol SSL", "not trusted"),
        ("TLS", "--connect-timeout 1", "--security-protocol"),
        ("TLS", "--ssl-ca-file password", "no readable PEM certificate"),
        ("MISNAMED", TRUST, "not for this host"),
        ("MUTUAL", TRUST, "--ssl-cert-file"),
        ("MUTUAL", f"{TRUST} --ssl-cert-file intruder.pem", "--ssl-cert-file"),
        ("MUTUAL", f"{TRUST} --ssl-cert-file client.pem --ssl-key-file client.key", "--ssl-key-password"),
    ],
)
def test_a_refusal_names_its_cause(stream, addresses, listener, options, remedy):
    worker = stream.worker("--bootstrap-servers", addresses[listener], *options.split())

    assert remedy in worker.complaint()
    assert PASSWORD not in worker.log


@pytest.mark.parametrize(
    ("resource", "suffix", "allowed", "remedy"),
    [
        (ResourceType.TOPIC, "-in", ACLOperation.ALTER_CONFIGS, "grant this user READ"),
        (ResourceType.TOPIC, "-out", ACLOperation.WRITE, "grant this user WRITE and DESCRIBE_CONFIGS"),
        (ResourceType.GROUP, "", ACLOperation.DESCRIBE, "access to group"),
        (ResourceType.TRANSACTIONAL_ID, "-", ACLOperation.DESCRIBE, "transactions are denied"),
    ],
)
def test_denied_access_names_the_missing_grant(stream, addresses, resource, suffix, allowed, remedy):
    # Any ACL on a resource closes it to all that no ACL allows.
    pattern = ResourcePattern(resource, stream.group + suffix, ACLResourcePatternType.PREFIXED)
    acl = ACL("User:alice", "*", allowed, ACLPermissionType.ALLOW, pattern)
    with stream.admin() as admin:
        admin.create_acls([acl])
        wait_for(lambda: admin.describe_acls(acl)[0], "the ACL to apply")

    options = f"{TRUST} --sasl-username alice --delivery exactly-once".split()
    worker = stream.worker("--bootstrap-servers", addresses["LOGIN"], *options, ADESTREAM_SASL_PASSWORD=PASSWORD)

    assert remedy in worker.complaint()
