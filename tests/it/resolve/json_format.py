"""JSON Schema, with the `jsonschema` validator as its oracle."""

import json
from collections import Counter

import json_edits
import json_schemas
from json_rules import Repair, is_readable
from json_values import Values, is_valid
from jsonschema.exceptions import best_match
from jsonschema.validators import validator_for
from outcomes import Expected, Reading

NAME, SUFFIX = "json", ".json"
text, edit, reorder = json_schemas.text, json_edits.edit, json_edits.reorder


def generate(random):
    """A schema that some records meet, which a `oneOf` of twins, for one, can prevent."""
    while True:
        schema = json_schemas.generate(random)
        if len(records(random, schema, 4, ())) == 4:
            return schema


def declarations(schema):
    return Counter(name for it in json_schemas.nodes(schema) for name in it.get("properties", {}))


def records(random, schema, count, others):
    """Fewer than `count` if few values meet the schema's limits."""
    own = declarations(schema)
    new = {name for other in others for name in declarations(other) - own}
    values = Values(random, schema, sorted(new)[:3])
    found = []
    for _ in range(count * 4):
        if len(found) < count and is_valid(schema, schema, record := values.value(schema)):
            found.append(record)
    return found


def show(record):
    """The order of keys does not count, nor does the spelling of a number."""
    return json.dumps(json.loads(json.dumps(record), parse_float=number), sort_keys=True)


def number(spelling):
    value = float(spelling)
    return int(value) if value.is_integer() else value


def write_file(_schema, records):
    return "".join(json.dumps(it, ensure_ascii=False) + "\n" for it in records).encode()


def read_file(_schema, data):
    return [json.loads(line) for line in data.splitlines()]


def reading(writer, reader, records):
    expected = [expect(writer, reader, it) for it in records]
    reads_some = any(it.records for it in expected)
    return Reading(reads_some and is_readable(writer, reader, writer, reader), expected)


def expect(writer, reader, record):
    """Whatever it allows is valid under the reader's schema."""
    repair = Repair(writer, reader)
    if repaired := repair.repaired(writer, reader, record):
        return Expected(repaired, repair.may_refuse)
    error = best_match(validator_for(reader)(reader).iter_errors(record))
    return Expected(refusal=f"{error.json_path} fails {error.validator}")
