"""A real, single Apache Kafka broker on loopback, from Maven Central's jars, for tests and trials."""

import base64
import os
import shutil
import socket
import subprocess
import time
import uuid
from collections.abc import Mapping
from hashlib import blake2b
from pathlib import Path
from typing import Self

from filelock import FileLock

from spacy_thesaurus.errors import SetupError

HOST = "127.0.0.1"
_POM = Path(__file__).with_name("broker-pom.xml")
_START_SECONDS = 300
_STARTED = b"Kafka Server started"
# The quick compiler and the serial collector start sooner, and leave the cores to the workers.
_JAVA_OPTIONS = ("-Xmx512m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-Dlog4j2.level=INFO")
_ONE_SMALL_BROKER = {
    "process.roles": "broker,controller",
    "node.id": 1,
    "controller.listener.names": "CONTROLLER",
    "inter.broker.listener.name": "PLAINTEXT",
    "auto.create.topics.enable": "false",
    "offsets.topic.num.partitions": 1,
    "offsets.topic.replication.factor": 1,
    "transaction.state.log.num.partitions": 1,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
    # After a crash a lone broker fences itself at 9 s, and can drop the markers of an earlier abort then.
    "transaction.abort.timed.out.transaction.cleanup.interval.ms": 12_000,
    "share.coordinator.state.topic.num.partitions": 1,
    "share.coordinator.state.topic.replication.factor": 1,
    "share.coordinator.state.topic.min.isr": 1,
    "group.initial.rebalance.delay.ms": 0,
    "group.min.session.timeout.ms": 1000,
    "log.cleaner.dedupe.buffer.size": 16 * 2**20,
}


def missing_tools() -> list[str]:
    """Return the programs that the broker needs and this machine lacks."""
    needed = ["java"] if _jar_folder().is_dir() else ["java", "mvn"]
    return [tool for tool in needed if shutil.which(tool) is None]


def _jar_folder() -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return cache / "spacy-thesaurus" / f"kafka-{blake2b(_POM.read_bytes(), digest_size=4).hexdigest()}"


def fetch_jars() -> Path:
    """Return the folder of Kafka's jars, which Maven downloads on first use."""
    folder = _jar_folder()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not folder.is_dir():
            draft, log = folder.with_suffix(".draft"), folder.with_suffix(".log")
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            shutil.copyfile(_POM, draft / "pom.xml")
            goal = ["dependency:copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory=."]
            with log.open("wb") as output:
                maven = subprocess.run(["mvn", "-B", *goal], cwd=draft, stdout=output, stderr=output)
            if maven.returncode:
                raise SetupError(f"Maven could not download Kafka. Its output is in {log}.")
            draft.rename(folder)
    return folder


def free_port(wanted: int = 0) -> int:
    """Return the wanted loopback port or, for 0, any that is free."""
    try:
        with socket.create_server((HOST, wanted)) as probe:
            return int(probe.getsockname()[1])
    except OSError:
        raise SetupError(f"Port {wanted} is in use. Choose another, or 0 for any free one.") from None


class Broker:
    """Keeps its data and `broker.log` in `folder`, so it can be stopped and started again."""

    def __init__(
        self,
        folder: Path,
        *,
        port: int = 0,
        listeners: Mapping[str, int] | None = None,
        properties: Mapping[str, object] | None = None,
    ) -> None:
        """`listeners` maps further security protocols to ports, and `properties` overrides any setting."""
        if missing := missing_tools():
            raise SetupError(
                f"The trial broker needs Java 17 or later and Maven, and {' and '.join(missing)} cannot be "
                "found. On Debian or Ubuntu: apt install default-jre-headless maven."
            )
        self.folder = folder.absolute()
        self.log = self.folder / "broker.log"
        ports = {"PLAINTEXT": free_port(port), **(listeners or {})}
        self.address = f"{HOST}:{ports['PLAINTEXT']}"
        controller = f"{HOST}:{free_port()}"
        public = ",".join(f"{protocol}://{HOST}:{number}" for protocol, number in ports.items())
        self.properties = {
            **_ONE_SMALL_BROKER,
            "log.dirs": "data",
            "controller.quorum.voters": f"1@{controller}",
            "listeners": f"{public},CONTROLLER://{controller}",
            "advertised.listeners": public,
            "listener.security.protocol.map": ",".join(
                ["CONTROLLER:PLAINTEXT", *(f"{p}:{p}" for p in ports)]
            ),
            **(properties or {}),
        }
        self.process: subprocess.Popen[bytes] | None = None

    def start(self) -> None:
        """Return once the broker accepts clients."""
        java = ["java", *_JAVA_OPTIONS, "-cp", str(fetch_jars() / "*")]
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        lines = "".join(f"{name}={value}\n" for name, value in self.properties.items())
        (self.folder / "server.properties").write_text(lines, encoding="utf-8")
        failed = SetupError(f"The broker did not start. It needs Java 17 or later; see {self.log}.")
        with self.log.open("wb") as log:
            if not (self.folder / "data" / "meta.properties").exists():
                cluster = base64.urlsafe_b64encode(uuid.uuid4().bytes).decode().rstrip("=")
                tool = [
                    "kafka.tools.StorageTool",
                    "format",
                    f"--cluster-id={cluster}",
                    "-c",
                    "server.properties",
                ]
                if subprocess.run([*java, *tool], cwd=self.folder, stdout=log, stderr=log).returncode:
                    raise failed
            self.process = subprocess.Popen(
                [*java, "kafka.Kafka", "server.properties"], cwd=self.folder, stdout=log, stderr=log
            )
        try:
            deadline = time.monotonic() + _START_SECONDS
            while _STARTED not in self.log.read_bytes():
                if self.process.poll() is not None or time.monotonic() > deadline:
                    raise failed
                time.sleep(0.2)
        except BaseException:
            self.stop(abruptly=True)
            raise

    def stop(self, *, abruptly: bool = False) -> None:
        if self.process is None:
            return
        try:
            if not abruptly:
                self.process.terminate()
                self.process.wait(60)
        except subprocess.TimeoutExpired:
            pass
        finally:
            self.process.kill()
            self.process.wait()
            self.process = None

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()
