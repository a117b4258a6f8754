"""Avro, with Apache Avro for Java as its oracle."""

import copy
import io
import json
import pprint
import sys

import avro_edits
import avro_java
import avro_schemas
from avro_encoding import decode, encode, read_container, write_container
from avro_rules import NoCounterpart, Resolution, is_readable
from avro_values import default, has_default, value
from outcomes import Expected, Reading

NAME, SUFFIX = "avro", ".avsc"
generate, edit, reorder = avro_schemas.generate, avro_edits.edit, avro_edits.reorder


def text(schema):
    return json.dumps(declaration(schema.root, set()))


def declaration(of, declared):
    if of.kind == "union":
        return [declaration(it, declared) for it in of.parts]
    if of.parts:
        key = "items" if of.kind == "array" else "values"
        return {"type": of.kind, key: declaration(of.parts[0], declared)}
    if of.logical:
        return {"type": of.kind} | of.logical
    if of.name is None or of.name in declared:
        return of.label
    declared.add(of.name)
    made = {"type": of.kind, "name": of.name} | ({"aliases": of.aliases} if of.aliases else {})
    if of.kind == "fixed":
        return made | {"size": of.size}
    if of.kind == "enum":
        made["symbols"] = of.symbols
        return made | ({"default": of.default_symbol} if of.default_symbol else {})
    made["fields"] = []
    for field in of.fields:
        entry = {"name": field.name, "type": declaration(field.type, declared)}
        if field.doc:
            entry["doc"] = field.doc
        if has_default(field):
            entry["default"] = as_json(default(field))
        made["fields"].append(entry | ({"aliases": field.aliases} if field.aliases else {}))
    return made


def as_json(datum):
    match datum:
        case tuple():
            return as_json(datum[1])
        case list():
            return [as_json(it) for it in datum]
        case dict():
            return {key: as_json(it) for key, it in datum.items()}
        case bytes():
            return datum.decode("latin-1")
    return datum


def records(random, schema, count, _others):
    return [value(random, schema.root) for _ in range(count)]


def show(record):
    return pprint.pformat(record, width=sys.maxsize)


def write_file(schema, records):
    return write_container(text(schema), schema.root, records)


def read_file(schema, data):
    return read_container(schema.root, data)


def without_defaults(schema):
    """A writer's play no part in reading, yet Java fails on one whose field an alias renames."""
    bare = copy.deepcopy(schema)
    for _, field in bare.fields():
        field.default_seed = None
    return bare


def reading(writer, reader, records):
    encoded = [encode(writer.root, it) for it in records]
    is_compatible, results = avro_java.read(text(without_defaults(writer)), text(reader), encoded)
    expected = [expect(writer, reader, *pair) for pair in zip(records, results, strict=True)]
    reads_some = any(isinstance(it, bytes) for it in results)
    return Reading(is_compatible or reads_some and is_readable(writer.root, reader.root), expected)


def expect(writer, reader, record, from_java):
    resolution = Resolution()
    try:
        read = resolution.read(writer.root, reader.root, record)
        ours = Expected([read], resolution.may_refuse, resolution.loss)
    except NoCounterpart as error:
        ours = Expected(refusal=str(error))
    if resolution.departure:
        return ours
    javas = [decode(reader.root, io.BytesIO(from_java))] if isinstance(from_java, bytes) else []
    assert show(javas) == show(ours.records), (
        f"the rules miss a departure from Java\n{text(writer)}\n{text(reader)}\n"
        f"record: {show(record)}\nJava: {javas or from_java}\nrules: {ours}"
    )
    return Expected(javas, ours.refusal, ours.loss)
