"""Every setting of the daemons, once. Flags beat the environment, which beats the file."""

import difflib
import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, SecretStr, ValidationError, model_validator

from spacy_thesaurus.errors import InputError

ENVIRONMENT_PREFIX = "SPACY_THESAURUS_KAFKA_"
DEFAULT_PARTITIONS = 12
_NAME = r"^[A-Za-z0-9][A-Za-z0-9._-]{0,99}$"
_ADDRESS = r"(\[[0-9A-Fa-f:.]+\]|[\w.-]+)(:\d{1,5})?"


class Connection(BaseModel):
    """What every command needs to reach the topics."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    brokers: str = Field(
        "127.0.0.1:9092", pattern=rf"^{_ADDRESS}(, ?{_ADDRESS})*$", description="HOST:PORT, comma-separated."
    )
    prefix: str = Field(
        "thesaurus", pattern=_NAME, description="Starts the names of the topics and the group."
    )
    notes_topic: str | None = Field(None, pattern=_NAME, description="Notes topic, if not PREFIX.notes.")
    security_protocol: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] = Field(
        "PLAINTEXT", description="As on the broker's listener."
    )
    ssl_ca_file: Path | None = Field(None, description="PEM authorities to trust, if not the system's.")
    ssl_certificate_file: Path | None = Field(None, description="PEM client certificate.")
    ssl_key_file: Path | None = Field(None, description="PEM client key, if not in the certificate's file.")
    ssl_key_password: SecretStr | None = None
    sasl_mechanism: Literal["PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512"] = Field(
        "SCRAM-SHA-512", description="SASL mechanism."
    )
    sasl_username: str | None = Field(None, description="SASL user.")
    sasl_password: SecretStr | None = None
    sasl_password_file: Path | None = Field(None, description="File that holds the SASL password.")
    connect_timeout: float = Field(15, gt=0, le=120, description="Seconds to wait for a broker.")
    compression: Literal["none", "gzip", "lz4", "snappy", "zstd"] = Field(
        "gzip", description="Codec of the records written."
    )

    @model_validator(mode="after")
    def _security_is_whole(self) -> Self:
        # Credentials beside a protocol that ignores them would send notes in the clear, unnoticed.
        password = self.sasl_password or self.sasl_password_file
        if self.uses_sasl and not (self.sasl_username and password):
            raise ValueError(
                f"{self.security_protocol} needs sasl_username, and sasl_password_file or "
                f"{ENVIRONMENT_PREFIX}SASL_PASSWORD"
            )
        if not self.uses_sasl and (self.sasl_username or password):
            raise ValueError("a SASL user or password needs security_protocol SASL_SSL or SASL_PLAINTEXT")
        if not self.uses_tls and (self.ssl_ca_file or self.ssl_certificate_file or self.ssl_key_file):
            raise ValueError("the ssl_ files need security_protocol SSL or SASL_SSL")
        if self.sasl_password and self.sasl_password_file:
            raise ValueError("sasl_password and sasl_password_file are both given. Remove one")
        if self.ssl_key_file and not self.ssl_certificate_file:
            raise ValueError("ssl_key_file needs ssl_certificate_file")
        return self

    def password(self) -> str:
        if self.sasl_password is not None:
            return self.sasl_password.get_secret_value()
        assert self.sasl_password_file is not None
        try:
            return self.sasl_password_file.read_text(encoding="utf-8").rstrip("\r\n")
        except UnicodeDecodeError:
            raise InputError(f"{self.sasl_password_file} is not UTF-8. Save it as UTF-8.") from None

    @property
    def uses_sasl(self) -> bool:
        return self.security_protocol.startswith("SASL")

    @property
    def uses_tls(self) -> bool:
        return self.security_protocol.endswith("SSL")


class Settings(Connection):
    """What the daemons need besides."""

    model: Path | None = Field(None, description="Model folder to keep up to date; made if missing.")
    snapshots: Path | None = Field(None, description="Folder in which the learner publishes snapshots.")
    workers: int = Field(1, ge=1, le=256, description="Worker processes.")
    name: str | None = Field(
        None, pattern=_NAME, description="Stable and unique name of this daemon, if not from host and folder."
    )
    note_format: Literal["auto", "json", "text"] = Field(
        "auto", description="auto reads a value that starts with { as JSON."
    )
    text_field: str | None = Field(None, description="JSON field of the text, if not found as in files.")
    id_field: str | None = Field(None, description="JSON field of the id, if not found as in files.")
    patient_field: str | None = Field(
        None, description="JSON field of the patient, if not found as in files."
    )
    max_note_characters: int = Field(
        200_000, ge=1, le=2_000_000, description="A longer note is a dead letter."
    )
    top: int = Field(5, ge=1, description="Number of candidates.")
    outside: bool = Field(False, description="Keep nouns that do not belong in the thesaurus.")
    batch_bytes: int = Field(500_000, ge=1, description="Bytes of notes in one transaction, at most about.")
    follow_interval: float = Field(1, ge=0, le=60, description="Seconds between writes to the counts.")
    refit_interval: float = Field(60, ge=0, description="Least seconds from one fit to the next.")
    snapshot_interval: float = Field(300, gt=0, description="Seconds between snapshots.")
    erase_interval: float = Field(
        86_400, gt=0, description="Seconds within which a deleted note's words leave the model's files."
    )
    session_timeout: float = Field(
        30, ge=1, description="Seconds until a silent worker loses its partitions."
    )
    transaction_timeout: float = Field(
        30, ge=1, le=900, description="Seconds until the broker aborts a silent worker's transaction."
    )
    watchdog_timeout: float = Field(
        180, ge=1, description="Seconds until a process that hangs on Kafka is replaced."
    )
    metrics_host: str = Field("127.0.0.1", description="Address of /metrics and /health.")
    metrics_port: int = Field(9464, ge=0, le=65535, description="Their port; 0 takes any free one.")


def load_settings(
    file: Path | None, flags: Mapping[str, Any], environment: Mapping[str, str] = os.environ
) -> Settings:
    """Return the settings, or raise an error that names the wrong one and its source, never its value."""
    given: dict[str, tuple[Any, str]] = {}
    if file is not None:
        try:
            table = tomllib.loads(file.read_text(encoding="utf-8-sig"))
        except UnicodeDecodeError:
            raise InputError(f"{file} is not UTF-8. Save it as UTF-8.") from None
        except tomllib.TOMLDecodeError as error:
            raise InputError(
                f'{file} is not TOML: {error}. Write lines such as brokers = "host:9092".'
            ) from None
        given |= {name: (value, f"{file}: {name}") for name, value in table.items()}
    for variable, value in environment.items():
        name = variable.removeprefix(ENVIRONMENT_PREFIX).lower()
        if variable.startswith(ENVIRONMENT_PREFIX) and name != "config" and value:
            given[name] = value, variable
    given |= {
        name: (value, "--" + name.replace("_", "-")) for name, value in flags.items() if value is not None
    }

    for name, (_, source) in given.items():
        if name not in Settings.model_fields:
            close = difflib.get_close_matches(name, Settings.model_fields, n=1)
            hint = f"Did you mean {close[0]}?" if close else "`run --help` lists them."
            raise InputError(f"{source} is not a setting. {hint}")
    try:
        return Settings(**{name: value for name, (value, _) in given.items()})
    except ValidationError as invalid:
        fault = invalid.errors()[0]
        if not fault["loc"]:
            raise InputError(f"In the settings, {fault['ctx']['error']}.") from None
        name = str(fault["loc"][0])
        problem = fault["msg"]
        if fault["type"] == "string_pattern_mismatch":
            problem = (
                "Give HOST:PORT, comma-separated" if name == "brokers" else "Use letters, digits and . _ -"
            )
        raise InputError(f"{given[name][1]}: {problem}.") from None
