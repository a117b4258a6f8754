from collections.abc import Callable, Mapping
from typing import Any, Literal, final

@final
class AvroDecoder:
    def __new__(
        cls, schema: object, logical_readers: Mapping[str, object], return_record_name: bool
    ) -> AvroDecoder: ...

@final
class ArrowBatch:
    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]: ...

@final
class Batch:
    position: int
    def finish(self) -> list[tuple[str, ArrowBatch]]: ...

@final
class Reader:
    def __new__(
        cls,
        registry: str,
        targets: list[str],
        decoder_for: Callable[[str, str, str], AvroDecoder | Callable[[bytes], object]],
        name: str,
        revalidate_seconds: int,
    ) -> Reader: ...
    def read(self, message: bytes, header: bytes | None) -> Any: ...
    def convert(self, message: bytes, header: bytes | None, framed: bool) -> bytes: ...
    def batch(self, messages: list[tuple[bytes, bytes | None] | None]) -> Batch: ...
    def accept(
        self, path: str, status: int, etag: str | None, body: bytes
    ) -> tuple[Literal["bundle", "unchanged", "refusal", "none"], str]: ...
    def held(self, saved: list[str]) -> list[tuple[str, str | None, str]]: ...
    def counts(self) -> list[int]: ...
