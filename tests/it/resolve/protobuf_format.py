"""Protobuf, with protoc and Python's library as its oracle."""

import functools
import io
import subprocess
import tempfile
from pathlib import Path

import protobuf_edits
import protobuf_schemas
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, proto, text_format
from outcomes import Expected, Reading
from protobuf_rules import findings, is_readable
from protobuf_values import fill

NAME, SUFFIX = "protobuf", ".proto"
generate, text = protobuf_schemas.generate, protobuf_schemas.text
edit, reorder = protobuf_edits.edit, protobuf_edits.reorder


@functools.lru_cache(maxsize=16)
def compile_text(source):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "event.proto").write_text(source)
        command = ["protoc", "--include_imports", "--descriptor_set_out=set", "event.proto"]
        subprocess.run(command, cwd=folder, check=True)
        files = descriptor_pb2.FileDescriptorSet.FromString(Path(folder, "set").read_bytes())
    pool = descriptor_pool.DescriptorPool()
    for file in files.file:
        pool.Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("shop.Event"))


def message_class(schema):
    return compile_text(text(schema))


def records(random, schema, count, _others):
    event = message_class(schema)
    return [fill(random, event()) for _ in range(count)]


def show(record):
    """The fields that are present, by number, and no unknown ones."""
    return f"{{{text_format.MessageToString(record, as_one_line=True)}}}"


def write_file(_schema, records):
    out = io.BytesIO()
    for record in records:
        proto.serialize_length_prefixed(record, out)
    return out.getvalue()


def read_file(schema, data):
    event, stream, records = message_class(schema), io.BytesIO(data), []
    while stream.tell() < len(data):
        records.append(proto.parse_length_prefixed(event, stream))
    return records


def reading(writer, reader, records):
    old, new = message_class(writer), message_class(reader)
    expected = [expect(new, it) for it in records]
    return Reading(is_readable(old.DESCRIPTOR, new.DESCRIPTOR), expected)


def expect(reader, record):
    found = dict(findings(record, reader.DESCRIPTOR))
    if "refusal" in found:
        return Expected(refusal=found["refusal"])
    read = reader.FromString(record.SerializeToString())
    # FindInitializationErrors would name the field, but can crash the interpreter.
    if not read.IsInitialized():
        return Expected(refusal="a required field is missing")
    # To refuse a list that the library cuts to its last item is right too.
    return Expected([read], refusal=found.get("loss"), loss=found.get("loss"))
