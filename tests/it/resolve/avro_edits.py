"""Edits of an Avro schema. None changes a logical type."""

import copy

from avro_schemas import PRIMITIVES, Type, new_branch, new_field, new_name, nullable
from generation import FIELD_NAMES, SYMBOLS, NoPlace, apply_one, fresh, pick

PROMOTIONS = {
    "int": ["long", "float", "double"],
    "long": ["float", "double"],
    "float": ["double"],
    "string": ["bytes"],
    "bytes": ["string"],
}


def add_field(random, schema):
    record = pick(random, schema.types("record"))
    added = new_field(random, schema, record, 1)
    if random.random() < 0.6:
        added.default_seed = random.randrange(1000)
    record.fields.insert(random.randint(0, len(record.fields)), added)
    return added.name


def remove_field(random, schema):
    record, removed = pick(random, (it for it in schema.fields() if len(it[0].fields) > 1))
    record.fields.remove(removed)
    return removed.name


def rename_field(random, schema):
    record, renamed = pick(random, schema.fields())
    old, renamed.name = renamed.name, fresh(random, FIELD_NAMES, record.taken)
    if random.random() < 0.75:
        renamed.aliases.append(old)
    return f"{old} to {renamed.name}"


def change_default(random, schema):
    _, changed = pick(random, schema.fields())
    changed.default_seed = random.choice([None, random.randrange(1000)])
    return changed.name


def change_primitive(random, schema):
    changed = pick(random, (it for it in schema.types(*PRIMITIVES) if not it.logical))
    old = changed.kind
    unrelated = old == "boolean" or random.random() < 0.1
    changed.kind = pick(random, PRIMITIVES if unrelated else PROMOTIONS.get(old, []))
    for union in schema.types("union"):
        if len({it.label for it in union.parts}) < len(union.parts):
            raise NoPlace
    return f"{old} to {changed.kind}"


def make_nullable(random, schema):
    changed = pick(random, (it for _, it in schema.fields() if it.type.kind != "union"))
    changed.type = nullable(changed.type)
    return changed.name


def make_union(random, schema):
    plain = (it for _, it in schema.fields() if it.type.kind != "union" and not it.type.logical)
    changed = pick(random, plain)
    branches = [changed.type, new_branch(random, schema, 1, [changed.type])]
    changed.type = Type("union", parts=random.sample(branches, 2))
    return changed.name


def add_branch(random, schema):
    unions = (it for it in schema.types("union") if not any(part.logical for part in it.parts))
    parts = pick(random, unions).parts
    added = new_branch(random, schema, 1, parts)
    parts.insert(random.randint(0, len(parts)), added)
    return added.label


def remove_branch(random, schema):
    parts = pick(random, (it for it in schema.types("union") if len(it.parts) > 1)).parts
    # Without its null, a recursive type may have no value that ends.
    is_needed = any(it.kind == "record" for it in parts)
    removed = pick(random, (it for it in parts if it.kind != "null" or not is_needed))
    parts.remove(removed)
    return removed.label


def add_symbol(random, schema):
    enum = pick(random, schema.types("enum"))
    added = fresh(random, SYMBOLS, enum.taken)
    enum.symbols.insert(random.randint(0, len(enum.symbols)), added)
    return added


def remove_symbol(random, schema):
    enum = pick(random, (it for it in schema.types("enum") if len(it.symbols) > 1))
    removed = pick(random, (it for it in enum.symbols if it != enum.default_symbol))
    enum.symbols.remove(removed)
    return removed


def rename_type(random, schema):
    renamed = pick(random, schema.types("record", "enum", "fixed"))
    old, renamed.name = renamed.name, new_name(random, schema)
    if random.random() < 0.7:
        renamed.aliases.append(old)
    return f"{old} to {renamed.name}"


def move_type(random, schema):
    named = schema.types("record", "enum", "fixed")
    moved = pick(random, (it for it in named if it.name.startswith("shop.")))
    moved.name = f"moved.{moved.short_name}"
    return moved.name


def resize_fixed(random, schema):
    fixed = pick(random, schema.types("fixed"))
    fixed.size += 1
    return fixed.name


def shuffle(random, schema):
    for it in schema.types():
        for members in (it.fields, it.symbols, it.parts):
            random.shuffle(members)
    return "everything"


EDITS = [
    *[add_field, add_branch, add_symbol, rename_field, change_primitive, rename_type] * 2,
    *[remove_field, change_default, make_nullable, make_union, remove_branch, remove_symbol],
    *[move_type, resize_fixed, shuffle],
]


def edit(random, schema):
    return apply_one(random, schema, EDITS)


def reorder(random, schema):
    reordered = copy.deepcopy(schema)
    shuffle(random, reordered)
    return reordered
