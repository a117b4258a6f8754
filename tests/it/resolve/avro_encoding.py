"""Avro's binary encoding and its files. Python's libraries hide which branch a value is in."""

import io
import struct

from avro_schemas import Type

FLOATS = {"float": struct.Struct("<f"), "double": struct.Struct("<d")}
HEADER = Type("map", parts=[Type("bytes")])
MAGIC, SYNC = b"Obj\x01", bytes(range(16))


def encode_long(number):
    rest, out = (number << 1) ^ (number >> 63), bytearray()
    while rest > 0x7F:
        out.append(rest & 0x7F | 0x80)
        rest >>= 7
    return bytes([*out, rest])


def decode_long(stream):
    number, shift = 0, 0
    while True:
        (byte,) = stream.read(1)
        number |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            return (number >> 1) ^ -(number & 1)


def encode(of, value):
    match of.kind:
        case "null":
            return b""
        case "boolean":
            return bytes([value])
        case "int" | "long":
            return encode_long(value)
        case "float" | "double":
            return FLOATS[of.kind].pack(value)
        case "string":
            return encode(Type("bytes"), value.encode())
        case "bytes":
            return encode_long(len(value)) + value
        case "fixed":
            return value
        case "enum":
            return encode_long(of.symbols.index(value))
        case "record":
            return b"".join(encode(it.type, value[it.name]) for it in of.fields)
        case "union":
            index = [it.label for it in of.parts].index(value[0])
            return encode_long(index) + encode(of.parts[index], value[1])
        case "array":
            items = [encode(of.parts[0], it) for it in value]
        case "map":
            items = [encode(Type("string"), k) + encode(of.parts[0], v) for k, v in value.items()]
    return (encode_long(len(items)) if items else b"") + b"".join(items) + b"\0"


def decode(of, stream):
    match of.kind:
        case "null":
            return None
        case "boolean":
            return stream.read(1) != b"\0"
        case "int" | "long":
            return decode_long(stream)
        case "float" | "double":
            return FLOATS[of.kind].unpack(stream.read(FLOATS[of.kind].size))[0]
        case "string":
            return stream.read(decode_long(stream)).decode(errors="surrogateescape")
        case "bytes":
            return stream.read(decode_long(stream))
        case "fixed":
            return stream.read(of.size)
        case "enum":
            return of.symbols[decode_long(stream)]
        case "record":
            return {it.name: decode(it.type, stream) for it in of.fields}
        case "union":
            branch = of.parts[decode_long(stream)]
            return branch.label, decode(branch, stream)
        case "array":
            return [decode(of.parts[0], stream) for _ in each_item(stream)]
    return {decode(Type("string"), stream): decode(of.parts[0], stream) for _ in each_item(stream)}


def each_item(stream):
    while count := decode_long(stream):
        if count < 0:
            decode_long(stream)
        yield from range(abs(count))


def write_container(text, of, records):
    block = b"".join(encode(of, it) for it in records)
    header = MAGIC + encode(HEADER, {"avro.schema": text.encode()}) + SYNC
    return header + encode_long(len(records)) + encode_long(len(block)) + block + SYNC


def read_container(of, data):
    stream, records = io.BytesIO(data), []
    assert stream.read(len(MAGIC)) == MAGIC
    assert decode(HEADER, stream).get("avro.codec", b"null") == b"null"
    sync = stream.read(len(SYNC))
    while stream.tell() < len(data):
        count, _ = decode_long(stream), decode_long(stream)
        records += [decode(of, stream) for _ in range(count)]
        assert stream.read(len(SYNC)) == sync
    return records
