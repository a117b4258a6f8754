"""A copy keeps each value that the `jsonschema` validator takes, and refuses every other."""

import json

import harness
import jsonschema
from product import Copier, ProductError

NAMES = ["a", "b", "c", "x1"]
TYPES = ["null", "boolean", "integer", "number", "string", "array", "object", "object", "object"]
SCALARS = [None, True, 0, 3, 10, -1, 2.5, 10**45, "", "a", "ab", "u-1", "2024-02-30", "é\n"]
PATTERNS = ["^a", r"^u-\d+", "^(?!a)", "b$"]
DRAFTS = {
    "https://json-schema.org/draft/2020-12/schema": jsonschema.Draft202012Validator,
    "http://json-schema.org/draft-07/schema#": jsonschema.Draft7Validator,
}


def value(random, depth=0):
    roll = random.random()
    if depth > 1 or roll < 0.35 + 0.35 * depth:
        return random.choice(SCALARS)
    if roll < 0.5 + 0.3 * depth:
        return [value(random, depth + 1) for _ in range(random.randint(0, 3))]
    return {name: value(random, depth + 1) for name in some_names(random)}


def some_names(random):
    return random.sample(NAMES, random.randint(0, 2))


def schema(random, depth=0):
    if depth > 2 or random.random() < 0.1 * depth:
        return random.choice([True, True, {}, {"type": random.choice(TYPES)}, False])

    def inner():
        return schema(random, depth + 1)

    def several():
        return [inner() for _ in range(random.randint(2, 3))]

    def properties():
        return {"properties": {name: inner() for name in some_names(random)}}

    parts = [
        *[lambda: {"type": random.choice(TYPES)}] * 3,
        *[properties] * 4,
        lambda: {"type": random.sample(sorted(set(TYPES)), 2)},
        lambda: {"required": some_names(random)},
        lambda: {"enum": random.sample(SCALARS, 3)},
        lambda: {"properties": {"a": {"const": random.choice(SCALARS)}}, "required": ["a"]},
        lambda: {random.choice(["minimum", "maximum", "exclusiveMinimum"]): random.choice([0, 3])},
        lambda: {random.choice(["minLength", "maxLength", "minItems", "maxItems"]): 1},
        lambda: {"pattern": random.choice(PATTERNS)},
        lambda: {"format": random.choice(["date", "date-time", "uri"])},
        lambda: {"contentEncoding": "base64"},
        lambda: {"items": inner()},
        lambda: {"prefixItems": several()},
        lambda: {"patternProperties": {"^x": inner()}},
        lambda: {"dependentSchemas": {"a": properties()}},
        lambda: {"if": inner(), "then": properties()},
        lambda: {"not": inner()},
        *[lambda: {random.choice(["allOf", "anyOf", "oneOf"]): several()}] * 3,
        *[
            lambda: {
                random.choice(["additional", "unevaluated"]) + "Properties": random.choice(
                    [False, inner()]
                )
            }
        ]
        * 3,
    ]
    return {
        key: it for part in random.sample(parts, random.randint(1, 3)) for key, it in part().items()
    }


def check(case):
    draft = case.random.choices(list(DRAFTS), [3, 1])[0]
    root = {"$schema": draft} | schema(case.random)
    case.note("schema", json.dumps(root))
    records = [value(case.random) for _ in range(80)]
    valid = [DRAFTS[draft](root).is_valid(it) for it in records]
    # A file that starts with `[` would be taken for a list of records.
    lines = "".join(json.dumps(it) + "\n" for it in [{}, *records]).encode()
    try:
        output, refused = Copier(case.product, "s.json", json.dumps(root)).copy(
            "json", "json", lines
        )
    except ProductError as error:
        if "no value is valid" in str(error) and not any(valid):
            return
        raise
    copies = iter(output.splitlines()[0 not in refused :])
    for at, record in enumerate(records, 1):
        copy = None if at in refused else json.dumps(json.loads(next(copies)), sort_keys=True)
        if copy == "null" and record is None:
            continue  # A null that is no record is a tombstone, which passes too.
        if copy != (json.dumps(record, sort_keys=True) if valid[at - 1] else None):
            what = "a valid record is not kept" if valid[at - 1] else "an invalid record passes"
            case.fail(what, record=json.dumps(record), got=copy or refused[at])
        case.tally["converted" if copy else "refused"] += 1


if __name__ == "__main__":
    harness.run(check, {"json": None}, count=250, floors={"converted": 20, "refused": 15})
