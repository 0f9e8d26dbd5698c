"""The `spacy-thesaurus-consumer` command. Each command imports its work late, so that `--help` is quick."""

import functools
import inspect
import shutil
import signal
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, suppress
from enum import StrEnum
from itertools import chain, count
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

import typer
from pydantic import SecretStr

from spacy_thesaurus.cli.inputs import NoteFiles, NoteOptions, with_input_options
from spacy_thesaurus.cli.options import FormatOption, is_readable, json_line, say
from spacy_thesaurus.cli.running import run
from spacy_thesaurus.errors import InputError, SetupError

from .settings import DEFAULT_PARTITIONS, ENVIRONMENT_PREFIX, Connection, Settings, load_settings

app = typer.Typer(
    help="Annotate and learn from clinical notes on Kafka, exactly once. Every setting can also come from "
    f"a TOML file (--config) or from the environment, as in {ENVIRONMENT_PREFIX}BROKERS.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
UntilIdle = Annotated[bool, typer.Option("--until-idle", help="Exit once nothing is left to read.")]
Command = Callable[..., None]


def with_settings(*names: str) -> Callable[[Command], Command]:
    """Give a command a flag for each setting of the connection and each named one. Secrets have none."""
    flags = [
        name
        for name, field in Settings.model_fields.items()
        if (name in Connection.model_fields or name in names) and SecretStr not in get_args(field.annotation)
    ]

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def wrapper(config: Path | None, **arguments: Any) -> None:
            settings = load_settings(config, {name: arguments.pop(name) for name in flags})
            command(settings=settings, **arguments)

        file = typer.Option(
            metavar="FILE", envvar=f"{ENVIRONMENT_PREFIX}CONFIG", help="TOML file of settings."
        )
        shown = [p for p in inspect.signature(command).parameters.values() if p.name != "settings"]
        shown += [_keyword("config", Annotated[Path | None, file]), *map(_flag, flags)]
        wrapper.__signature__ = inspect.Signature(shown)  # type: ignore[attr-defined]
        wrapper.__annotations__ = {parameter.name: parameter.annotation for parameter in shown}
        return wrapper

    return decorate


def _flag(name: str) -> inspect.Parameter:
    field = Settings.model_fields[name]
    default = "" if field.default in (None, False) else f" Default: {field.default}."
    kind: Any = field.annotation
    return _keyword(name, Annotated[kind | None, typer.Option(help=f"{field.description}{default}")])


def _keyword(name: str, annotation: object) -> inspect.Parameter:
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


@app.command()
def broker(
    port: Annotated[int, typer.Option(min=0, max=65535, help="Loopback port; 0 takes any free one.")] = 0,
    data: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep its topics here between runs.")
    ] = None,
) -> None:
    """Run a real Kafka broker on this machine, for a trial. It needs Java 17 and Maven."""
    from .broker import Broker

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as held:
        trial = Broker(data or Path(tempfile.mkdtemp(prefix="kafka-trial-")), port=port)
        say("Starting Apache Kafka. The first time, Maven downloads about 50 MB.")
        trial.start()
        if data is None:  # only now, so that the log of a failed start can be read
            held.callback(shutil.rmtree, trial.folder)
        held.callback(trial.stop)
        say("Ready; Ctrl-C stops it. In the shell where you run the other commands:")
        print(f"export {ENVIRONMENT_PREFIX}BROKERS={trial.address}", flush=True)
        assert trial.process is not None
        status = trial.process.wait()
        raise SetupError(f"The broker stopped with status {status}. Run it with --data DIR to keep its log.")


@app.command()
@with_settings()
def setup(
    settings: Settings,
    partitions: Annotated[
        int, typer.Option(min=1, max=1000, help="Of a new notes topic: the most workers that can share it.")
    ] = DEFAULT_PARTITIONS,
    replicas: Annotated[int | None, typer.Option(min=1, max=100, help="Default: the cluster's.")] = None,
) -> None:
    """Make the topics that are missing, and check them all."""
    from .cluster import Cluster
    from .connection import connect
    from .topics import Topics, create_missing

    with connect(settings) as clients:
        cluster = Cluster(clients)
        made = create_missing(cluster, settings, partitions, replicas)
        topics = Topics.find(cluster, settings)
        for topic in topics:
            say(f"{'Made' if topic.name in made else 'Found'} {topic.name}, {topic.partitions} partition(s).")
        for warning in topics.check(cluster):
            say(f"Warning: {warning}")


@app.command("run")
@with_settings(*Settings.model_fields)
def run_workers(settings: Settings, until_idle: UntilIdle = False) -> None:
    """Annotate notes: with --model, learning from them too; with --snapshots alone, from the newest one."""
    if settings.model is None and settings.snapshots is None:
        raise InputError("Give --model DIR for workers that learn, or --snapshots DIR for frozen ones.")
    from .supervisor import supervise

    supervise(settings, workers=settings.workers, until_idle=until_idle)


@app.command()
@with_settings(
    *("model", "snapshots", "snapshot_interval", "follow_interval", "refit_interval", "erase_interval"),
    *("watchdog_timeout", "metrics_host", "metrics_port"),
)
def learner(settings: Settings, until_idle: UntilIdle = False) -> None:
    """Keep a model up to date without annotating, and publish snapshots of it for frozen workers."""
    if settings.model is None:
        raise InputError("Give --model DIR, and --snapshots DIR to publish it.")
    from .supervisor import supervise

    supervise(settings, workers=0, until_idle=until_idle)


@app.command()
@with_settings()
@with_input_options
def send(files: NoteFiles, settings: Settings, options: NoteOptions) -> None:
    """Put files of notes on the notes topic. An id that was sent before is amended."""
    from spacy_thesaurus.files.notes import read_notes

    from .sending import send_notes

    say(f"Sent {send_notes(settings, read_notes(files, options)):,} note(s).")


@app.command()
@with_settings()
def delete(ids: Annotated[list[str], typer.Argument(metavar="ID...")], settings: Settings) -> None:
    """Delete notes, which takes their counts back in every model."""
    from .sending import send_deletions

    send_deletions(settings, ids)
    say(f"Sent {len(ids):,} deletion(s).")


class Output(StrEnum):
    ANNOTATIONS = "annotations"
    DEAD_LETTERS = "dead-letters"


@app.command()
@with_settings()
def read(
    settings: Settings,
    topic: Annotated[Output, typer.Argument()] = Output.ANNOTATIONS,
    follow: Annotated[bool, typer.Option("--follow", help="Go on printing as more arrive.")] = False,
) -> None:
    """Print the committed annotations or dead letters, as JSON Lines."""
    from .cluster import Cluster
    from .connection import connect
    from .readers import Reader
    from .topics import find_topic

    with connect(settings) as clients:
        cluster = Cluster(clients)
        found = find_topic(cluster, settings, topic.name.lower())
        reader, starts = Reader(clients, found), cluster.starts(found)
        if follow:
            reader.start_at(starts)
            records = chain.from_iterable(reader.poll(1) for _ in count())
        else:
            records = chain(reader.read(starts, cluster.ends(found)))
        for record in records:
            sys.stdout.buffer.write((record.value or b"null") + b"\n")
            sys.stdout.buffer.flush()


@app.command()
@with_settings("model", "snapshots")
def status(settings: Settings, format: FormatOption = None) -> None:
    """Check the topics, and show how far the workers and a model are behind."""
    from .cluster import Cluster
    from .connection import connect
    from .status import read_status
    from .topics import Topics, group_name

    with connect(settings) as clients:
        cluster = Cluster(clients)
        topics = Topics.find(cluster, settings)
        for warning in topics.check(cluster):
            say(f"Warning: {warning}")
        found = read_status(cluster, settings, topics)
        shown = found._asdict() | {
            "notes_lag": sum(found.notes_lag.values()),
            "contributions_lag": sum(found.contributions_lag.values()) if found.model else None,
            "workers": len(cluster.members(group_name(settings))),
        }
    if is_readable(format):
        print(*(f"{name:18} {value}" for name, value in shown.items() if value is not None), sep="\n")
    else:
        sys.stdout.buffer.write(json_line(shown))


@app.command()
@with_settings()
def reset(
    settings: Settings,
    to: Annotated[
        Literal["earliest", "available"],
        typer.Option(help="earliest annotates every kept note again; available only skips deleted offsets."),
    ],
) -> None:
    """Move the stopped workers' offsets. No note that was counted is counted again."""
    from .progress import reset_offsets

    reset_offsets(settings, annotate_again=to == "earliest")
    say(f"Moved the workers to the {to} offsets.")


def main() -> None:
    run(app)
