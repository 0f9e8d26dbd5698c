"""What stops a daemon stops it with one clear message, and the remedy that it names works."""

import socket

import pytest
from kafka.admin import (
    ACL,
    ACLOperation,
    ACLPermissionType,
    ACLResourcePatternType,
    ResourcePattern,
    ResourceType,
    ScramMechanism,
    UserScramCredentialUpsertion,
)

from .harness import PASSWORD, USER, wait_until

pytestmark = pytest.mark.kafka


def make_again(stream, *roles):
    names = [stream.topic(role) for role in roles]
    stream.admin.delete_topics(names)
    wait_until(lambda: not set(names) & set(stream.admin.list_topics()), "the deletion")
    stream.setup()
    stream.reconnect()


def test_an_unreachable_broker_is_one_message(stream):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        options = ("--model", stream.folder / "new", "--brokers", address, "--connect-timeout", 1)
        assert f"No broker answers at {address}" in stream.refusal("run", *options)
    assert not (stream.folder / "new").exists()


def test_a_missing_topic_is_one_message(stream):
    message = stream.refusal("run", "--model", stream.model("a"), "--prefix", "absent")
    assert "absent.notes does not exist" in message
    assert "setup" in message


@pytest.mark.parametrize("role", ["contributions", "annotations"])
def test_a_cleanup_policy_that_would_lose_records_is_refused(stream, role):
    stream.configure(role, {"cleanup.policy": "compact,delete"})
    assert "Set its cleanup.policy" in stream.refusal("run", "--model", stream.model("a"))


def test_a_re_created_notes_topic_stops_running_and_fresh_workers(stream):
    daemon = stream.run()
    stream.traffic(20)
    stream.assert_exactly_once(daemon)
    make_again(stream, "notes")
    assert f"{stream.topic('notes')} has been deleted" in daemon.failure()
    assert "has been deleted and made again" in stream.run("fresh").failure()

    make_again(stream, "progress")  # the remedy
    stream.traffic(20)
    stream.assert_counts(stream.run())


def test_a_re_created_contributions_topic_stops_old_and_fresh_models(stream):
    stream.traffic(10)
    stream.run_until_idle()
    make_again(stream, "contributions")
    assert "deleted and made again" in stream.refusal("run", "--model", stream.model("a"))
    assert "deleted and made again" in stream.run("fresh").failure()

    make_again(stream, "progress")  # the remedy
    stream.command("reset", "--to", "earliest")
    stream.assert_counts(stream.run("rebuilt"))


def test_more_partitions_stop_the_worker_until_progress_is_made_again(stream):
    daemon = stream.run()
    stream.traffic(20)
    stream.drained()
    stream.admin.create_partitions({stream.topic("notes"): 6})
    assert "had 4 partitions and now has 6" in daemon.failure()
    assert "has 6 partitions" in stream.refusal("status")

    make_again(stream, "progress")  # the remedy
    stream.traffic(20)
    stream.assert_exactly_once(stream.run())


def test_deleted_unread_notes_stop_the_worker_until_the_gap_is_accepted(stream):
    stream.traffic(20)
    stream.run_until_idle()
    answered = len(stream.annotations())
    lost = stream.put(b"lost", "発熱あり。".encode()).get()
    stream.admin.delete_records({lost.topic_partition: lost.offset + 1})
    message = stream.run().failure()
    assert f"partition {lost.partition}: offsets {lost.offset} to {lost.offset} were deleted" in message

    stream.command("reset", "--to", "available")
    stream.send("next", "咳嗽あり。")
    stream.assert_counts(stream.run_until_idle())
    assert len(stream.annotations()) == answered + 1


def test_deleted_unread_contributions_stop_a_fresh_model(stream):
    stream.traffic(10)
    stream.run_until_idle()
    stream.admin.delete_topics([stream.topic("dead-letters")])  # harmless between runs
    stream.setup()
    # Kafka deletes records only under this policy.
    for policy in ("delete", "compact"):
        stream.configure("contributions", {"cleanup.policy": policy})
        if policy == "delete":
            stream.admin.delete_records(dict.fromkeys(stream.places("contributions"), 1))
    assert "were deleted before this model read them" in stream.run("fresh").failure()
    stream.run_until_idle()


def test_a_model_folder_has_one_daemon(stream):
    stream.run().healthy()
    assert "Another daemon is already writing" in stream.refusal("run", "--model", stream.model("a"))


def test_of_two_daemons_with_one_name_one_stops(stream):
    older = stream.run("a", "--name", "same").healthy()
    with stream.flowing():
        newer = stream.run("b", "--name", "same")
        wait_until(lambda: any(d.process.poll() is not None for d in (older, newer)), "one to stop")
    [stopped], [running] = (
        [d for d in (older, newer) if (d.process.poll() is None) == up] for up in (False, True)
    )
    assert "Give each its own --name" in stopped.failure()
    stream.daemons.sort(key=lambda daemon: daemon is running)
    stream.assert_exactly_once(running)


def secured(stream, protocol, mechanism=None, password=PASSWORD):
    settings = {"BROKERS": f"127.0.0.1:{stream.broker.ports[protocol]}", "SECURITY_PROTOCOL": protocol}
    if protocol.endswith("SSL"):
        settings["SSL_CA_FILE"] = str(stream.broker.folder / "broker.pem")
    if mechanism:
        settings |= {"SASL_MECHANISM": mechanism, "SASL_USERNAME": USER, "SASL_PASSWORD": password}
        credential = UserScramCredentialUpsertion(USER, ScramMechanism.SCRAM_SHA_512, PASSWORD)
        stream.admin.alter_user_scram_credentials([credential])
    return {f"SPACY_THESAURUS_KAFKA_{name}": value for name, value in settings.items()}


def grant_what_the_manual_lists(stream):
    needed = {
        ResourceType.TOPIC: (ACLOperation.READ, ACLOperation.WRITE, ACLOperation.DESCRIBE_CONFIGS),
        ResourceType.GROUP: (ACLOperation.READ,),
        ResourceType.TRANSACTIONAL_ID: (ACLOperation.WRITE,),
    }
    for kind, operations in needed.items():
        prefixed = ResourcePattern(kind, f"{stream.prefix}.", ACLResourcePatternType.PREFIXED)
        stream.admin.create_acls(
            [
                ACL(f"User:{USER}", "*", operation, ACLPermissionType.ALLOW, prefixed)
                for operation in operations
            ]
        )


@pytest.mark.parametrize(
    ("protocol", "mechanism"), [("SASL_PLAINTEXT", "PLAIN"), ("SASL_SSL", "SCRAM-SHA-512")]
)
def test_workers_run_over_sasl_and_each_refusal_is_one_message(stream, protocol, mechanism):
    def failed_logins():
        return stream.broker.log.read_text().count("Failed authentication with")

    before, wrong = failed_logins(), secured(stream, protocol, mechanism, password=f"{PASSWORD}-wrong")
    assert f"refused the password of '{USER}'" in stream.refusal("status", **wrong)
    # More attempts than one could lock the account.
    assert wait_until(lambda: failed_logins() - before, "the broker's log") == 1
    right = secured(stream, protocol, mechanism)
    assert "denied access (TopicAuthorizationFailedError)" in stream.refusal("status", **right)
    grant_what_the_manual_lists(stream)
    stream.traffic(20)
    daemon = stream.run(**right)
    stream.assert_exactly_once(daemon)
    daemon.stop()
    assert '"workers":0' in stream.command("status", **right).stdout


def test_a_sasl_mechanism_that_the_broker_lacks_is_named(stream):
    settings = secured(stream, "SASL_PLAINTEXT", "SCRAM-SHA-256")
    assert "does not offer SCRAM-SHA-256" in stream.refusal("status", **settings)


def test_tls_checks_the_certificate_and_its_host_name_and_presents_the_clients_own(stream):
    folder = stream.broker.folder
    settings = secured(stream, "SSL") | {
        "SPACY_THESAURUS_KAFKA_SSL_CERTIFICATE_FILE": str(folder / "client.pem"),
        "SPACY_THESAURUS_KAFKA_SSL_KEY_PASSWORD": PASSWORD,
    }
    stream.command("status", **settings)
    untrusted = settings | {"SPACY_THESAURUS_KAFKA_SSL_CA_FILE": ""}
    assert "certificate that is not trusted" in stream.refusal("status", **untrusted)
    other_name = ("--brokers", f"localhost:{stream.broker.ports['SSL']}")
    assert "Hostname mismatch" in stream.refusal("status", *other_name, **settings)
    assert "client certificate" in stream.refusal("status", "--connect-timeout", 2, **secured(stream, "SSL"))
    locked = settings | {"SPACY_THESAURUS_KAFKA_SSL_KEY_PASSWORD": ""}
    assert "cannot be loaded" in stream.refusal("status", **locked)
