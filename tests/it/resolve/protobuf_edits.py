"""Edits of a Protobuf file. None changes a wire type or reuses a number."""

import copy

from generation import FIELD_NAMES, TYPE_NAMES, apply_one, fresh, pick
from protobuf_schemas import add_new_field, add_new_symbol

SAME_ENCODING = [
    ["int32", "int64", "uint32", "uint64", "bool"],
    ["sint32", "sint64"],
    ["fixed32", "sfixed32"],
    ["fixed64", "sfixed64"],
    ["string", "bytes"],
]


def add_field(random, schema):
    return add_new_field(random, schema, pick(random, schema.messages), 1).name


def remove_field(random, schema):
    message, removed = pick(random, (it for it in schema.fields() if len(it[0].fields) > 1))
    message.fields.remove(removed)
    return removed.name


def rename_field(random, schema):
    message, renamed = pick(random, schema.fields())
    old, renamed.name = renamed.name, fresh(random, FIELD_NAMES, message.taken)
    return f"{old} to {renamed.name}"


def renumber_field(random, schema):
    message, changed = pick(random, schema.fields())
    fresh(random, FIELD_NAMES, message.taken)
    changed.number = len(message.taken)
    return changed.name


def swap_names(random, schema):
    message = pick(random, (it for it in schema.messages if len(it.fields) > 1))
    first, second = random.sample(message.fields, 2)
    first.name, second.name = second.name, first.name
    return f"{first.name} and {second.name}"


def change_scalar(random, schema):
    places = ((it, kin) for _, it in schema.fields() for kin in SAME_ENCODING if it.type in kin)
    changed, kin = pick(random, places)
    changed.type = pick(random, (it for it in kin if it != changed.type))
    return changed.name


def enum_to_number(random, schema):
    enums = [it.name for it in schema.enums]
    changed = pick(random, (it for _, it in schema.fields() if it.type in enums))
    changed.type = "int32"
    return changed.name


def change_presence(random, schema):
    labels = ["optional", "required" if schema.syntax == "proto2" else ""]
    # A required message could come to contain itself.
    messages = [it.name for it in schema.messages]
    changed = pick(random, (it for _, it in schema.fields(*labels) if it.type not in messages))
    changed.label = labels[1 - labels.index(changed.label)]
    return changed.name


def repeat_string(random, schema):
    changed = pick(random, (it for _, it in schema.fields("", "optional") if it.type == "string"))
    changed.label = "repeated"
    return changed.name


def add_to_oneof(random, schema):
    message, member = pick(random, schema.fields("oneof"))
    return add_new_field(random, schema, message, 1, "oneof", member.detail).name


def move_into_oneof(random, schema):
    message, _ = pick(random, schema.fields("", "optional"))
    singular = [it for it in message.fields if it.label in ("", "optional")]
    moved = random.sample(singular, min(len(singular), random.randint(1, 2)))
    oneof = random.choice(["choice", "variant"])
    for it in moved:
        it.label, it.detail = "oneof", oneof
    return ", ".join(it.name for it in moved)


def move_out_of_oneof(random, schema):
    _, moved = pick(random, schema.fields("oneof"))
    moved.label = random.choice(["optional", schema.singular])
    return moved.name


def add_symbol(random, schema):
    return add_new_symbol(random, pick(random, schema.enums))


def remove_symbol(random, schema):
    symbols = ((it, name) for it in schema.enums for name, number in it.numbers.items() if number)
    enum, removed = pick(random, symbols)
    del enum.numbers[removed]
    return removed


def rename_symbol(random, schema):
    enum = pick(random, schema.enums)
    old = pick(random, enum.numbers)
    enum.numbers = {f"{k}_TOO" if k == old else k: v for k, v in enum.numbers.items()}
    return old


def rename_type(random, schema):
    renamed = pick(random, schema.messages[1:] + schema.enums)
    old, renamed.name = renamed.name, fresh(random, TYPE_NAMES, schema.taken)
    for _, it in schema.fields():
        it.type = renamed.name if it.type == old else it.type
    return f"{old} to {renamed.name}"


def shuffle(random, schema):
    for message in schema.messages:
        random.shuffle(message.fields)
    for enum in schema.enums:
        zero, *rest = enum.numbers.items()
        enum.numbers = dict([zero, *random.sample(rest, len(rest))])
    return "everything"


EDITS = [
    *[add_field, remove_field, change_scalar, change_presence, add_to_oneof, add_symbol] * 2,
    *[rename_field, renumber_field, swap_names, enum_to_number, repeat_string, move_into_oneof],
    *[move_out_of_oneof, remove_symbol, rename_symbol, rename_type, shuffle],
]


def edit(random, schema):
    return apply_one(random, schema, EDITS)


def reorder(random, schema):
    reordered = copy.deepcopy(schema)
    shuffle(random, reordered)
    return reordered
