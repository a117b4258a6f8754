"""The records that we refuse where Protobuf's library would silently alter them."""

from protobuf_values import RANGES, is_map


def findings(message, reader):
    """Yields ("refusal", why) and ("loss", how) for a message and the descriptor that reads it."""
    filled = set()
    for old, value in message.ListFields():
        new = reader.fields_by_number.get(old.number)
        if new is None:
            if oneof(old) and oneof(old) in reader.oneofs_by_name:
                yield "refusal", f"the reader's oneof lacks {old.name}"
            continue
        if oneof(new) in filled:
            yield "refusal", f"two members of the oneof {oneof(new)} are set"
        if oneof(new):
            filled.add(oneof(new))
        if is_map(old):
            new, values = new.message_type.fields_by_name["value"], list(value.values())
        elif old.is_repeated:
            values = list(value)
            if len(values) > 1 and not new.is_repeated:
                yield "loss", f"only the last of {old.name} stays"
        else:
            values = [value]
        for it in values:
            yield from value_findings(it, new)


def oneof(field):
    """Its name. The compiler makes one up for each `optional` field of proto3."""
    group = field.containing_oneof
    return group.name if group and not group.name.startswith("_") else None


def value_findings(value, field):
    if field.message_type:
        yield from findings(value, field.message_type)
    elif field.enum_type:
        if field.enum_type.is_closed and value not in field.enum_type.values_by_number:
            yield "refusal", f"the closed enum {field.enum_type.name} lacks {value}"
    elif field.type == field.TYPE_STRING and isinstance(value, bytes):
        if value.decode(errors="ignore").encode() != value:
            yield "refusal", f"{field.name} is not UTF-8"
    elif field.type == field.TYPE_BOOL or field.cpp_type in RANGES:
        low, high = RANGES.get(field.cpp_type, (0, 1))
        if not low <= value <= high:
            yield "refusal", f"{value} does not fit {field.name}"


def is_readable(writer, reader, seen=frozenset()):
    """Whether the writer has every field that the reader requires, at any depth."""
    if (writer, reader) in seen:
        return True
    for new in reader.fields:
        old = writer.fields_by_number.get(new.number)
        if old is None and new.is_required:
            return False
        types = old and old.message_type, new.message_type
        if all(types) and not is_readable(*types, seen | {(writer, reader)}):
            return False
    return True
