"""What the cluster says about topics and offsets, with types."""

import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from kafka import KafkaAdminClient, OffsetAndMetadata, OffsetSpec, TopicPartition, errors
from kafka.admin import ConfigResource, MemberToRemove

from spacy_thesaurus.errors import SetupError

from .connection import Clients

#: An offset for each partition of one topic.
Offsets = dict[int, int]
# What a new cluster or topic, or a broker that has just started, answers for a moment.
_NOT_YET = (
    errors.CoordinatorLoadInProgressError,
    errors.CoordinatorNotAvailableError,
    errors.LeaderNotAvailableError,
    errors.NotCoordinatorError,
    errors.NotLeaderForPartitionError,
)


class Topic(NamedTuple):
    name: str
    #: Changes when the topic is deleted and made again.
    id: str
    partitions: int


class Cluster:
    def __init__(self, clients: Clients) -> None:
        self._admin = clients.open(KafkaAdminClient)
        self._patience = clients.settings.connect_timeout

    def _once_ready(self, request: Callable[..., Any], *arguments: object) -> Any:
        deadline = time.monotonic() + self._patience
        while True:
            try:
                return request(*arguments)
            except _NOT_YET:
                if time.monotonic() > deadline:
                    raise
                time.sleep(0.1)

    def id(self) -> str:
        return str(self._admin.describe_cluster()["cluster_id"])

    def topics(self, names: Iterable[str]) -> dict[str, Topic]:
        """Return those of the topics that exist."""
        found = {}
        for topic in self._admin.describe_topics(list(names)):
            error = errors.for_code(topic["error_code"])
            if error is errors.NoError:
                found[topic["name"]] = Topic(topic["name"], str(topic["topic_id"]), len(topic["partitions"]))
            elif error is not errors.UnknownTopicOrPartitionError:
                raise error()
        return found

    def create(self, name: str, partitions: int, replicas: int | None, config: Mapping[str, str]) -> None:
        """Make a topic, with the cluster's default number of replicas unless one is given."""
        shape = {"num_partitions": partitions, "replication_factor": replicas or -1, "configs": config}
        self._admin.create_topics({name: shape})
        self._admin.wait_for_topics([name], timeout_ms=60_000)

    def config(self, topic: Topic) -> dict[str, str]:
        """Return every setting of a topic, inherited ones too."""
        described = self._admin.describe_configs([ConfigResource("topic", topic.name)], config_filter="all")
        entries = described["topic"][topic.name]
        if not entries:  # the client drops the error code
            raise SetupError(f"The settings of {topic.name} cannot be read. Grant DescribeConfigs on it.")
        return {name: entry["value"] for name, entry in entries.items()}

    def starts(self, topic: Topic) -> Offsets:
        return self._offsets(topic, OffsetSpec.EARLIEST, "read_uncommitted")

    def ends(self, topic: Topic) -> Offsets:
        """Return the offsets after the last records written, those of open transactions too."""
        return self._offsets(topic, OffsetSpec.LATEST, "read_uncommitted")

    def stable_ends(self, topic: Topic) -> Offsets:
        """Return the offsets up to which every transaction has ended."""
        return self._offsets(topic, OffsetSpec.LATEST, "read_committed")

    def _offsets(self, topic: Topic, which: object, isolation: str) -> Offsets:
        wanted = {TopicPartition(topic.name, partition): which for partition in range(topic.partitions)}
        found = self._once_ready(self._admin.list_partition_offsets, wanted, isolation)
        return {place.partition: at.offset for place, at in found.items()}

    def committed(self, group: str, topic: Topic) -> Offsets:
        found = self._once_ready(self._admin.list_group_offsets, group)[group]
        return {p.partition: at.offset for p, at in found.items() if p.topic == topic.name and at.offset >= 0}

    def move_group(self, group: str, topic: Topic, offsets: Offsets) -> None:
        wanted = {TopicPartition(topic.name, p): OffsetAndMetadata(offset) for p, offset in offsets.items()}
        for error in self._once_ready(self._admin.alter_group_offsets, group, wanted).values():
            if error in (errors.UnknownMemberIdError, errors.RebalanceInProgressError):
                raise SetupError(
                    f"The group {group} still has workers. Stop them all, and after a crash wait for "
                    "session_timeout."
                )
            if error is not errors.NoError:
                raise error()

    def members(self, group: str) -> dict[str, str]:
        """Return the member id under which each worker slot is in the group."""
        members = self._once_ready(self._admin.describe_groups, [group])[group]["members"]
        return {member["group_instance_id"]: member["member_id"] for member in members}

    def remove_member(self, group: str, slot: str, member_id: str) -> None:
        self._admin.remove_group_members(group, [MemberToRemove(member_id, slot)])
