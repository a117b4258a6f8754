"""Random Avro values. That of a union is a tuple: its branch's label, and the branch's value."""

import struct
import uuid
from random import Random

from avro_schemas import Schema
from generation import BYTES, DOUBLES, FLOATS, TEXTS, integer

MAX_DEPTH = 5
RANGES = {"int": (-(2**31), 2**31 - 1), "long": (-(2**63), 2**63 - 1)}
PLAIN = {"int": 7, "long": 1500, "float": 1.5, "double": 0.25, "string": "none", "bytes": b"ab"}


def as_float(number):
    try:
        return struct.unpack("<f", struct.pack("<f", number))[0]
    except OverflowError:
        return float("inf")


def value(random, of, depth=0):
    if of.logical:
        return logical_value(random, of.logical["logicalType"])
    length = random.choice([0, 1, 1, 2]) if depth < MAX_DEPTH else 0
    match of.kind:
        case "null":
            return None
        case "boolean":
            return random.random() < 0.5
        case "int" | "long":
            return integer(random, *RANGES[of.kind])
        case "float":
            return as_float(random.choice(FLOATS))
        case "double":
            return random.choice(DOUBLES)
        case "string":
            return random.choice(TEXTS)
        case "bytes":
            return random.choice(BYTES)
        case "fixed":
            return random.randbytes(of.size)
        case "enum":
            return random.choice(of.symbols)
        case "array":
            return [value(random, of.parts[0], depth + 1) for _ in range(length)]
        case "map":
            return {
                key: value(random, of.parts[0], depth + 1) for key in random.sample(TEXTS, length)
            }
        case "record":
            return {it.name: value(random, it.type, depth + 1) for it in of.fields}
    nulls = [it for it in of.parts if it.kind == "null"]
    branch = random.choice(nulls if nulls and depth >= MAX_DEPTH else of.parts)
    return branch.label, value(random, branch, depth)


def logical_value(random, name):
    match name:
        case "uuid":
            return str(uuid.UUID(int=random.getrandbits(128)))
        case "decimal":
            return random.choice([b"\x01", b"\x00\x96", b"\x0f", b"\xff", b"\x30\x39", b"\x00"])
        case "date":
            return random.choice([0, -1, 19783])
        case "time-millis":
            return random.choice([0, 52_205_123, 86_399_999])
    return random.choice([0, -1, 1499, 1500, 86_399_999, 1_709_303_405_123])


def has_default(field):
    return field.default_seed is not None and not starts_recursive(field.type)


def starts_recursive(of):
    """Whether its default would hold a recursive record, which Java's parser cannot check."""
    if of.kind == "union":
        return starts_recursive(of.parts[0])
    return any(of in Schema(it.type).types() or starts_recursive(it.type) for it in of.fields)


def default(field):
    return default_value(Random(field.default_seed), field.type)


def default_value(random, of):
    """A value that JSON can spell, and that leaves no doubt about its branch."""
    match of.kind:
        case "union":
            return of.parts[0].label, default_value(random, of.parts[0])
        case "record":
            return {it.name: default_value(random, it.type) for it in of.fields}
        case "array":
            return [default_value(random, it) for it in of.parts if it.kind in PLAIN]
        case "map":
            return {"k": default_value(random, of.parts[0])} if of.parts[0].kind in PLAIN else {}
    return PLAIN[of.kind] if of.kind in PLAIN and not of.logical else value(random, of)
