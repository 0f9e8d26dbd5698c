"""Opens kafka-python's clients, closes them together, and puts their errors into an operator's words."""

import logging
import ssl
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from kafka import codec, errors
from kafka.net.compat import KafkaNetClient

from spacy_thesaurus.errors import SetupError

from .mends import mend_client
from .settings import ENVIRONMENT_PREFIX, Connection

_CODECS = {"lz4": codec.has_lz4, "snappy": codec.has_snappy, "zstd": codec.has_zstd}
_INSTALL_CODECS = "Install the codecs with `pip install 'spacy-thesaurus[codecs]'`."


class TransientError(SetupError):
    """A fault that new clients may get past, starting from the committed state."""


class Clients:
    """The clients of one attempt. None is used again after any of them has raised."""

    def __init__(self, settings: Connection, closing: ExitStack) -> None:
        self.settings = settings
        self._closing = closing
        self._options = _options(settings)

    def open(self, kind: Callable[..., Any], **options: Any) -> Any:
        """Return a connected consumer, producer or admin client."""
        return kind(**self._options | options, kafka_client=self._network)

    def on_close(self, close: Callable[[], object]) -> None:
        def whatever_its_state() -> None:
            with suppress(Exception):
                close()

        self._closing.callback(whatever_its_state)

    def _network(self, **options: Any) -> Any:
        # A client that fails to connect would leave its thread and sockets behind, on every retry.
        network = KafkaNetClient(**options)
        self.on_close(network.close)
        return network


@contextmanager
def connect(settings: Connection) -> Iterator[Clients]:
    """Yield clients whose errors leave the block as `SetupError`, or as `TransientError` if worth a retry."""
    if not _CODECS.get(settings.compression, lambda: True)():
        raise SetupError(f"The {settings.compression} codec is missing. {_INSTALL_CODECS}")
    mend_client()
    # Its DEBUG lines hold record values, and its errors repeat many times a second while a broker is down.
    logging.getLogger("kafka").setLevel(logging.CRITICAL + 1)
    with ExitStack() as closing:
        try:
            yield Clients(settings, closing)
        except (errors.KafkaError, ssl.SSLError) as error:
            raise _explained(error, settings) from None


def _options(settings: Connection) -> dict[str, Any]:
    options: dict[str, Any] = {
        "bootstrap_servers": [address.strip() for address in settings.brokers.split(",")],
        "client_id": "spacy-thesaurus",
        "security_protocol": settings.security_protocol,
        "bootstrap_timeout_ms": int(settings.connect_timeout * 1000),
        "reconnect_backoff_max_ms": 2000,
    }
    if settings.uses_tls:
        options["ssl_context"] = _tls_context(settings)
    if settings.uses_sasl:
        options |= {
            "sasl_mechanism": settings.sasl_mechanism,
            "sasl_plain_username": settings.sasl_username,
            "sasl_plain_password": settings.password(),
        }
    return options


def _tls_context(settings: Connection) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=settings.ssl_ca_file)
    except OSError:
        raise SetupError(
            f"{settings.ssl_ca_file} cannot be read as PEM certificates. Check ssl_ca_file."
        ) from None
    if settings.ssl_certificate_file:
        # An empty password fails where none at all would prompt on the terminal.
        password = settings.ssl_key_password.get_secret_value() if settings.ssl_key_password else ""
        try:
            context.load_cert_chain(settings.ssl_certificate_file, settings.ssl_key_file, password)
        except OSError:
            raise SetupError(
                f"{settings.ssl_certificate_file} and its key cannot be loaded. Check that both are PEM, "
                f"and {ENVIRONMENT_PREFIX}SSL_KEY_PASSWORD if the key is encrypted."
            ) from None
    return context


def _explained(error: Exception, settings: Connection) -> SetupError:
    """Return our error for one of kafka-python's, whose own message may quote a request and is left out."""
    where, name = f"The broker at {settings.brokers}", type(error).__name__
    match error:
        case errors.SaslAuthenticationFailedError():
            return SetupError(
                f"{where} refused the password of {settings.sasl_username!r}. "
                "Check sasl_username, the password and sasl_mechanism."
            )
        case errors.UnsupportedSaslMechanismError():
            return SetupError(
                f"{where} does not offer {settings.sasl_mechanism}. Set another sasl_mechanism."
            )
        case ssl.SSLCertVerificationError():
            return SetupError(
                f"{where} has a certificate that is not trusted ({error.verify_message}). "
                "Set ssl_ca_file to its authority, and use a host name that it lists."
            )
        case errors.AuthorizationError():
            return SetupError(
                f"{where} denied access ({name}). Grant the permissions listed in docs/kafka.md."
            )
        case errors.UnsupportedCodecError():
            return SetupError(f"A topic holds records in a codec that is missing here. {_INSTALL_CODECS}")
        case errors.FencedInstanceIdError():
            return name_taken()
        case errors.InvalidSessionTimeoutError():
            return SetupError(f"{where} does not allow this session_timeout. Most allow 6 to 1800 seconds.")
        case errors.InvalidTransactionTimeoutError():
            return SetupError(f"{where} does not allow this transaction_timeout. Lower it.")
        case errors.InvalidReplicationFactorError():
            return SetupError(f"{where} has too few brokers for that many replicas. Lower --replicas.")
        case errors.MessageSizeTooLargeError() | errors.RecordListTooLargeError():
            return SetupError(f"{where} refused a record as too large. Raise the topic's max.message.bytes.")
        case errors.UnsupportedVersionError():
            return SetupError(f"{where} is too old, or is a controller. Use a broker of Kafka 2.8 or later.")
        case errors.CommitFailedError() | errors.ProducerFencedError() | errors.InvalidProducerEpochError():
            return TransientError(f"A batch was refused, since the group had gone on without it ({name}).")
        case errors.KafkaTimeoutError() if "bootstrap" in str(error):
            return TransientError(
                f"No broker answers at {settings.brokers} over {settings.security_protocol}. Check brokers, "
                "security_protocol and any client certificate. "
                "`spacy-thesaurus-consumer broker` starts one for a trial."
            )
    return TransientError(f"{where} failed a request ({name}). Check that the cluster is healthy.")


def name_taken() -> SetupError:
    return SetupError("Another daemon has joined the group under this one's name. Give each its own --name.")
