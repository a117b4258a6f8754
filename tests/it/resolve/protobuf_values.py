"""Random Protobuf messages."""

from generation import BYTES, DOUBLES, FLOATS, TEXTS, integer
from google.protobuf.descriptor import FieldDescriptor

MAX_DEPTH = 3
RANGES = {
    FieldDescriptor.CPPTYPE_INT32: (-(2**31), 2**31 - 1),
    FieldDescriptor.CPPTYPE_INT64: (-(2**63), 2**63 - 1),
    FieldDescriptor.CPPTYPE_UINT32: (0, 2**32 - 1),
    FieldDescriptor.CPPTYPE_UINT64: (0, 2**64 - 1),
}
CHOICES = {
    FieldDescriptor.TYPE_BOOL: [False, True],
    FieldDescriptor.TYPE_FLOAT: FLOATS,
    FieldDescriptor.TYPE_DOUBLE: DOUBLES,
    FieldDescriptor.TYPE_STRING: ["", "", *TEXTS],
    FieldDescriptor.TYPE_BYTES: BYTES,
}
STRUCTS = [{}, {"a": 1.5}, {"a": None, "b": ""}, {"a": [1, "x", {}], "b": {"c": False, "d": []}}]


def is_map(field):
    return field.message_type is not None and field.message_type.GetOptions().map_entry


def scalar(random, field):
    if field.enum_type:
        if not field.enum_type.is_closed and random.random() < 0.05:
            return 77
        return random.choice(field.enum_type.values).number
    if field.type in CHOICES:
        return random.choice(CHOICES[field.type])
    return integer(random, *RANGES[field.cpp_type])


def fill(random, message, depth=0):
    message.SetInParent()
    match message.DESCRIPTOR.full_name:
        case "google.protobuf.Struct":
            message.update(random.choice(STRUCTS))
        case "google.protobuf.Timestamp":
            message.seconds = random.choice([0, -1, 1_709_303_405])
            message.nanos = random.choice([0, 5_000_000, 123_456_789])
        case _:
            # In any order, since the last member of a oneof to be set is the one that stays.
            fields = list(message.DESCRIPTOR.fields)
            for field in random.sample(fields, len(fields)):
                if field.is_required or depth < MAX_DEPTH and random.random() < 0.65:
                    fill_field(random, message, field, depth + 1)
    return message


def fill_field(random, message, field, depth):
    held = getattr(message, field.name)
    for _ in range(random.randint(1, 2) if field.is_repeated else 1):
        if is_map(field):
            key, value = field.message_type.fields
            if value.message_type:
                fill(random, held[scalar(random, key)], depth)
            else:
                held[scalar(random, key)] = scalar(random, value)
        elif field.message_type:
            fill(random, held.add() if field.is_repeated else held, depth)
        elif field.is_repeated:
            held.append(scalar(random, field))
        else:
            setattr(message, field.name, scalar(random, field))
