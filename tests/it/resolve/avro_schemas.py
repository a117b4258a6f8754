"""Random Avro schemas, as a graph that edits change in place."""

import copy
from dataclasses import dataclass, field

from generation import FIELD_NAMES, SYMBOLS, TYPE_NAMES, doc, fresh

PRIMITIVES = ["boolean", "int", "long", "float", "double", "string", "bytes"]
LOGICAL = [
    ("int", {"logicalType": "date"}),
    ("int", {"logicalType": "time-millis"}),
    ("long", {"logicalType": "timestamp-millis"}),
    ("long", {"logicalType": "timestamp-micros"}),
    ("long", {"logicalType": "local-timestamp-millis"}),
    ("string", {"logicalType": "uuid"}),
    ("bytes", {"logicalType": "decimal", "precision": 9, "scale": 2}),
]


@dataclass(eq=False)
class Type:
    kind: str
    logical: dict | None = None
    # Of a record, an enum or a fixed. Names and aliases are full.
    name: str | None = None
    aliases: list = field(default_factory=list)
    fields: list = field(default_factory=list)
    symbols: list = field(default_factory=list)
    default_symbol: str | None = None
    size: int = 0
    # A union's branches, or the one type in an array or a map.
    parts: list = field(default_factory=list)
    # Every name that its fields or symbols ever had, so that no edit reuses one.
    taken: list = field(default_factory=list)

    @property
    def label(self):
        """What tells it from the other branches of a union."""
        return self.name or self.kind

    @property
    def short_name(self):
        return self.label.rpartition(".")[2]

    @property
    def branches(self):
        return self.parts if self.kind == "union" else [self]


@dataclass(eq=False)
class Field:
    name: str
    type: Type
    # The default is drawn from this, so that it fits whatever the type is edited to.
    default_seed: int | None = None
    doc: str | None = None
    aliases: list = field(default_factory=list)


@dataclass
class Schema:
    root: Type
    taken: list = field(default_factory=list)

    def types(self, *kinds):
        found = [self.root]
        for outer in found:
            for inner in [*outer.parts, *(it.type for it in outer.fields)]:
                if inner not in found:
                    found.append(inner)
        return [it for it in found if not kinds or it.kind in kinds]

    def fields(self):
        return [(record, it) for record in self.types("record") for it in record.fields]


def generate(random):
    schema = Schema(Type("record", name="shop.Event"))
    for _ in range(random.randint(2, 4)):
        schema.root.fields.append(new_field(random, schema, schema.root, 0))
    return schema


def new_field(random, schema, record, depth):
    if random.random() < 0.06:
        again = random.choice([record, schema.root])
        made = random.choice([nullable(again), Type("array", parts=[again])])
    else:
        made = new_type(random, schema, depth)
    seed = random.randrange(1000) if random.random() < 0.4 else None
    outer = [it for it in schema.root.fields if it.type.kind in PRIMITIVES]
    outer = [it for it in outer if it.name not in record.taken]
    if outer and random.random() < 0.3:
        namesake = random.choice(outer)
        name, made = fresh(random, [namesake.name], record.taken), copy.copy(namesake.type)
    else:
        name = fresh(random, FIELD_NAMES, record.taken)
    return Field(name, made, seed, doc(random, name))


def nullable(inner):
    return Type("union", parts=[Type("null"), inner])


def new_type(random, schema, depth):
    if depth < 2 and random.random() < 0.08:
        return nullable(sparse_record(random, schema))
    roll = random.random()
    if roll < 0.2:
        inner = new_logical(random) if roll < 0.03 else new_branch(random, schema, depth)
        return nullable(inner)
    if roll < 0.4:
        union = Type("union", parts=[Type("null")] if random.random() < 0.4 else [])
        for _ in range(random.choice([1, 2, 2, 3])):
            branch = new_branch(random, schema, depth, union.parts)
            union.parts.insert(random.randint(0, len(union.parts)), branch)
        return union
    return new_logical(random) if roll < 0.48 else new_branch(random, schema, depth)


def sparse_record(random, schema):
    """A record that can be present with nothing but nulls in it."""
    made = Type("record", name=new_name(random, schema))
    for _ in range(random.randint(1, 2)):
        of = nullable(Type(random.choice(PRIMITIVES)))
        made.fields.append(Field(fresh(random, FIELD_NAMES, made.taken), of))
    return made


def new_logical(random):
    return Type(*random.choice(LOGICAL))


def new_branch(random, schema, depth, beside=()):
    """Any type but a union, a null or a logical one, that may be in a union with `beside`."""
    records = [it for it in beside if it.kind == "record" and it.fields]
    if records and random.random() < 0.5:
        return look_alike(random, schema, random.choice(records))
    kinds = [*PRIMITIVES, "enum", "enum", "fixed", "again"]
    kinds += ["record"] * 4 + ["array", "map"] if depth < 2 else []
    kind = random.choice([it for it in kinds if it not in [other.label for other in beside]])
    if kind == "again":
        known = [it for it in schema.types("enum", "fixed") if it not in beside]
        return random.choice(known) if known else new_branch(random, schema, depth, beside)
    if kind in PRIMITIVES:
        return Type(kind)
    if kind in ("array", "map"):
        return Type(kind, parts=[new_type(random, schema, depth + 1)])
    made = Type(kind, name=new_name(random, schema), size=random.choice([1, 2, 4]))
    if kind == "enum":
        made.symbols = [fresh(random, SYMBOLS, made.taken) for _ in range(random.randint(1, 3))]
        made.default_symbol = random.choice(made.symbols) if random.random() < 0.3 else None
    if kind == "record":
        count = random.choice([0, 1, 1, 1, 2, 2, 2, 3])
        made.fields = [new_field(random, schema, made, depth + 1) for _ in range(count)]
    return made


def look_alike(random, schema, record):
    """A record that only its name, or only its namespace, tells from another."""
    name = f"other.{record.short_name}"
    if name in schema.taken or random.random() < 0.7:
        name = new_name(random, schema)
    else:
        schema.taken.append(name)
    fields = [Field(it.name, it.type, it.default_seed) for it in record.fields]
    return Type("record", name=name, fields=fields, taken=list(record.taken))


def new_name(random, schema):
    return f"shop.{fresh(random, TYPE_NAMES, schema.taken)}"
