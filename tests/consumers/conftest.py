"""One real broker for all Kafka tests, with TLS and SASL listeners beside the plain one."""

import shutil
import subprocess

import pytest
from spacy_thesaurus.consumers.broker import Broker, free_port, missing_tools

from spacy_thesaurus.model import Model
from spacy_thesaurus.thesaurus.tree import Node, Term, Thesaurus

from .harness import PASSWORD, USER, VOCABULARY, Stream


def require(tools):
    if tools:
        pytest.skip(f"needs {' and '.join(tools)}")


@pytest.fixture(scope="session")
def require_tools():
    return require


def make_certificate(folder):
    """Write a self-signed certificate for 127.0.0.1, with the keytool that comes with Java."""
    store = ["-keystore", folder / "broker.p12", "-storepass", PASSWORD, "-alias", "broker"]
    subject = ["-dname", "CN=broker", "-ext", "san=ip:127.0.0.1", "-keyalg", "EC", "-validity", "2"]
    subprocess.run(["keytool", "-genkeypair", *store, *subject], check=True, capture_output=True)
    export = ["keytool", "-exportcert", "-rfc", *store, "-file", folder / "broker.pem"]
    subprocess.run(export, check=True, capture_output=True)
    # The client presents the same certificate, with its key encrypted.
    passwords = ["-passin", f"pass:{PASSWORD}", "-passout", f"pass:{PASSWORD}"]
    convert = ["openssl", "pkcs12", "-in", folder / "broker.p12", "-out", folder / "client.pem", *passwords]
    subprocess.run(convert, check=True, capture_output=True)


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    require(missing_tools() + [tool for tool in ("keytool", "openssl") if not shutil.which(tool)])
    folder = tmp_path_factory.mktemp("broker")
    make_certificate(folder)
    ports = {protocol: free_port() for protocol in ("SSL", "SASL_PLAINTEXT", "SASL_SSL")}
    properties = {
        "ssl.keystore.location": "broker.p12",
        "ssl.keystore.type": "PKCS12",
        "ssl.keystore.password": PASSWORD,
        "ssl.truststore.location": "broker.pem",
        "ssl.truststore.type": "PEM",
        "listener.name.ssl.ssl.client.auth": "required",
        "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-512",
        "log.cleaner.backoff.ms": 200,
        # Only the SASL user needs permissions.
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:ANONYMOUS;User:CN=broker",
    }
    modules = "org.apache.kafka.common.security"
    for listener in ("sasl_plaintext", "sasl_ssl"):
        properties[f"listener.name.{listener}.plain.sasl.jaas.config"] = (
            f'{modules}.plain.PlainLoginModule required user_{USER}="{PASSWORD}";'
        )
        properties[f"listener.name.{listener}.scram-sha-512.sasl.jaas.config"] = (
            f"{modules}.scram.ScramLoginModule required;"
        )
    with Broker(folder, listeners=ports, properties=properties) as running:
        running.ports = ports
        yield running


@pytest.fixture(scope="session")
def blank_model(tmp_path_factory):
    """A model with a small thesaurus and no counts, to copy."""
    nodes = [Node(node, node) for node in VOCABULARY]
    terms = [Term.of(term, node) for node, (words, _) in VOCABULARY.items() for term in words]
    path = tmp_path_factory.mktemp("blank") / "model"
    Model.create(path, thesaurus=Thesaurus(nodes, terms), empty=True).close()
    return path


@pytest.fixture
def stream(broker, blank_model, tmp_path):
    """Fresh topics. At the end, no daemon is left and no log holds a note's text."""
    stream = Stream(broker, blank_model, tmp_path)
    try:
        yield stream
    finally:
        stream.close()
    stream.assert_logs_are_clean()
