"""The deserializers that a consumer calls."""

import asyncio
import importlib
import os
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

from ._bundles import Bundles
from ._errors import BadRecord, NeedsBundle, Unusable
from ._native import Reader
from ._objects import Decoders
from ._registry import Registry

T = TypeVar("T")
Headers = Mapping[str, Any] | Sequence[tuple[str, Any]] | None
OnBad = Callable[[Any, BadRecord], object]


class Context(Protocol):
    """confluent-kafka's SerializationContext."""

    @property
    def field(self) -> str: ...
    @property
    def headers(self) -> Headers: ...


class Message(Protocol):
    """confluent-kafka's Message."""

    def value(self) -> Any: ...
    def headers(self) -> Headers: ...


class Counters(NamedTuple):
    converted: int
    passed: int
    bad: int
    not_approved: int
    failed_requests: int


class _Deserializer:
    def __init__(
        self,
        registry: str | Mapping[str, Any],
        target: str | Iterable[str],
        *,
        messages: Iterable[type] = (),
        from_dict: Callable[[Any, Any], Any] | None = None,
        return_record_name: bool = False,
        bundle_dir: str | os.PathLike[str] | None = None,
        revalidate_seconds: float = 5,
        name: str | None = None,
    ) -> None:
        """
        Args:
            registry: Its URL, or the settings of Confluent's SchemaRegistryClient.
            target: SUBJECT@VERSION or SUBJECT#CONSUMER, or one of them for each event type.
            messages: The classes of the Protobuf messages that are read.
            from_dict: Called with each record and its context, and its result is returned.
            return_record_name: Gives a record in an Avro union as (name, record).
            bundle_dir: A folder that keeps mappings, so that the consumer starts in an outage.
            revalidate_seconds: How soon a revocation or a correction is noticed.
            name: What the registry lists the running consumer as. The default is the script's name.
        """
        if not 0 < revalidate_seconds <= 86_400:
            raise Unusable("revalidate_seconds must be above 0, and at most a day")
        client = Registry({"url": registry} if isinstance(registry, str) else registry)
        targets = [target] if isinstance(target, str) else list(target)
        decoders = Decoders(messages, return_record_name)
        urls, name = ",".join(sorted(client.urls)), name or _program_name()
        self._reader = Reader(urls, targets, decoders, name, int(revalidate_seconds))
        folder = None if bundle_dir is None else Path(bundle_dir).absolute()
        self._bundles = Bundles(self._reader, client, folder, revalidate_seconds)
        self._from_dict = from_dict

    @property
    def counters(self) -> Counters:
        """What became of the messages so far, and how many requests got no answer."""
        converted, passed, bad, not_approved = self._reader.counts()
        return Counters(converted, passed, bad, not_approved, self._bundles.failed_requests)

    def _supplied(self, attempt: Callable[[], T]) -> T:
        while True:
            try:
                return attempt()
            except NeedsBundle as need:
                request = need.args
            self._bundles.supply(*request)

    def _tables(
        self, messages: Iterable[Message | bytes | None], on_bad: OnBad | None
    ) -> list[tuple[str, Any]]:
        pyarrow = importlib.import_module("pyarrow")
        given = list(messages)
        batch = self._reader.batch([_contents(message) for message in given])
        while True:
            try:
                batches = self._supplied(batch.finish)
                return [(name, pyarrow.table(pyarrow.record_batch(it))) for name, it in batches]
            except BadRecord as error:
                if on_bad is None:
                    raise BadRecord(f"message {batch.position} of the batch: {error}") from None
                on_bad(given[batch.position], error)
                batch.position += 1

    def _table(self, messages: Iterable[Message | bytes | None], on_bad: OnBad | None) -> Any:
        tables = self._tables(messages, on_bad)
        if len(tables) > 1:
            names = ", ".join(name for name, _ in tables)
            raise Unusable(f"the batch holds records of several schemas ({names}); call tables()")
        return tables[0][1] if tables else importlib.import_module("pyarrow").table({})


class Deserializer(_Deserializer):
    """Takes the place of Confluent's Avro, JSON or Protobuf deserializer. Threads may share it."""

    def __call__(self, data: bytes | None, ctx: Context | None = None) -> Any:
        """The record in the target's schema, or None for a tombstone."""
        if data is None:
            return None
        header = _schema_id(ctx.headers, ctx.field) if ctx is not None and ctx.headers else None
        try:
            record = self._reader.read(data, header)
        except NeedsBundle:
            record = NeedsBundle
        if record is NeedsBundle:
            record = self._supplied(partial(self._reader.read, data, header))
        return record if self._from_dict is None else self._from_dict(record, ctx)

    def convert(
        self, data: bytes | None, ctx: Context | None = None, *, framed: bool = True
    ) -> bytes | None:
        """The message in the target's schema. If `framed`, it starts with that schema's id."""
        if data is None:
            return None
        header = None if ctx is None else _schema_id(ctx.headers, ctx.field)
        return self._supplied(partial(self._reader.convert, data, header, framed))

    def table(
        self, messages: Iterable[Message | bytes | None], *, on_bad: OnBad | None = None
    ) -> Any:
        """A pyarrow.Table with a row for each value. `on_bad` takes the messages that are bad."""
        return self._table(messages, on_bad)

    def tables(
        self, messages: Iterable[Message | bytes | None], *, on_bad: OnBad | None = None
    ) -> list[tuple[str, Any]]:
        """As `table`, for several event types: the name of each schema's records, and its table."""
        return self._tables(messages, on_bad)


class AsyncDeserializer(_Deserializer):
    """A Deserializer for asyncio, which never makes the event loop wait for the registry."""

    async def __call__(self, data: bytes | None, ctx: Context | None = None) -> Any:
        if data is None:
            return None
        header = None if ctx is None else _schema_id(ctx.headers, ctx.field)
        record = await self._awaited(partial(self._reader.read, data, header))
        return record if self._from_dict is None else self._from_dict(record, ctx)

    async def convert(
        self, data: bytes | None, ctx: Context | None = None, *, framed: bool = True
    ) -> bytes | None:
        if data is None:
            return None
        header = None if ctx is None else _schema_id(ctx.headers, ctx.field)
        return await self._awaited(partial(self._reader.convert, data, header, framed))

    async def table(
        self, messages: Iterable[Message | bytes | None], *, on_bad: OnBad | None = None
    ) -> Any:
        return await asyncio.to_thread(self._table, messages, on_bad)

    async def tables(
        self, messages: Iterable[Message | bytes | None], *, on_bad: OnBad | None = None
    ) -> list[tuple[str, Any]]:
        return await asyncio.to_thread(self._tables, messages, on_bad)

    async def _awaited(self, attempt: Callable[[], T]) -> T:
        try:
            return attempt()
        except NeedsBundle:
            pass
        return await asyncio.to_thread(self._supplied, attempt)


def _program_name() -> str:
    script = Path(os.fsencode(sys.argv[0] if sys.argv else "").decode(errors="replace"))
    return script.parent.name if script.name == "__main__.py" else script.name


def _schema_id(headers: Headers, field: str) -> bytes | None:
    """Of several such headers, the last is the one that its producer added."""
    value: bytes | None = dict(headers or ()).get(
        "__key_schema_id" if field == "key" else "__value_schema_id"
    )
    return value


def _contents(message: Message | bytes | None) -> tuple[bytes, bytes | None] | None:
    if message is None or isinstance(message, bytes | bytearray):
        return None if message is None else (message, None)
    value = message.value()
    return None if value is None else (value, _schema_id(message.headers(), "value"))
