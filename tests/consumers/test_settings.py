import pytest
from spacy_thesaurus.consumers.cli import app
from spacy_thesaurus.consumers.settings import Settings, load_settings
from typer.testing import CliRunner

from spacy_thesaurus.errors import InputError

SECRET = "not-for-any-log"


@pytest.fixture
def load(tmp_path):
    def load(text="", flags=None, **environment):
        (tmp_path / "kafka.toml").write_text(text, encoding="utf-8")
        variables = {f"SPACY_THESAURUS_KAFKA_{name}": value for name, value in environment.items()}
        return load_settings(tmp_path / "kafka.toml", flags or {}, variables)

    return load


def test_flags_beat_the_environment_which_beats_the_file(load):
    settings = load(
        'top = 1\nworkers = 1\nprefix = "file"', {"top": 3, "workers": None}, TOP="2", WORKERS="2"
    )
    assert (settings.top, settings.workers, settings.prefix) == (3, 2, "file")


@pytest.mark.parametrize(
    ("text", "environment", "message"),
    [
        ('broker = "a:1"', {}, "kafka.toml: broker is not a setting. Did you mean brokers"),
        (f"sasl_password = {SECRET}", {}, "not TOML.*line 1"),
        (f'sasl_password = ["{SECRET}"]', {}, "kafka.toml: sasl_password: "),
        ("", {"WORKERS": "0"}, "SPACY_THESAURUS_KAFKA_WORKERS: .*1"),
        ("", {"BROKERS": f"user:{SECRET}@host"}, "HOST:PORT"),
        ("", {"SASL_PASSWORD": SECRET}, "needs security_protocol"),
        ('ssl_ca_file = "ca.pem"', {}, "need security_protocol"),
        ('security_protocol = "SASL_SSL"', {}, "needs sasl_username"),
    ],
)
def test_a_wrong_setting_is_named_with_its_source_and_without_its_value(load, text, environment, message):
    with pytest.raises(InputError, match=message) as raised:
        load(text, **environment)
    assert SECRET not in str(raised.value)


def test_a_password_comes_from_a_file_and_never_shows(load, tmp_path):
    (tmp_path / "password").write_text(f"{SECRET}\n")
    sasl = 'security_protocol = "SASL_SSL"\nsasl_username = "u"'
    assert load(sasl, SASL_PASSWORD_FILE=str(tmp_path / "password")).password() == SECRET
    assert SECRET not in repr(load(sasl, SASL_PASSWORD=SECRET))


def test_the_manuals_settings_load(load, examples):
    manual = (examples.parent / "docs" / "kafka.md").read_text("utf-8")
    assert load(manual.split("```toml")[1].split("```")[0], SASL_PASSWORD=SECRET).uses_tls


def test_every_setting_but_the_secrets_has_a_flag():
    words = {
        word
        for name in ("run", "learner")
        for word in CliRunner().invoke(app, [name, "--help"]).output.split()
    }
    without = {name for name in Settings.model_fields if "--" + name.replace("_", "-") not in words}
    assert without == {"sasl_password", "ssl_key_password"}
