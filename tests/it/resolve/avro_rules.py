"""Avro's resolution with our intended departures from Java.

Java decides every record that meets no departure, and these rules must then agree with it.
"""

from avro_edits import PROMOTIONS
from avro_values import RANGES, as_float, default, has_default

NUMBERS = ["int", "long", "float", "double"]


class NoCounterpart(Exception):
    pass


def paired_branch(written, reader):
    """By full name, alias, unqualified name, then promotion. Never by structure."""
    alike = [it for it in reader.branches if it.kind == written.kind]
    candidates = [
        *(it for it in alike if it.label == written.label),
        *(it for it in alike if written.name in it.aliases),
        *(it for it in alike if it.short_name == written.short_name),
        *(it for it in reader.branches if it.kind in PROMOTIONS.get(written.kind, [])),
    ]
    if reader.kind != "union":
        candidates += alike
    return next(iter(candidates), None)


def paired_field(writer, field):
    names = [field.name, *field.aliases]
    return next((it for name in names for it in writer.fields if it.name == name), None)


def is_readable(writer, reader, seen=frozenset()):
    """Whether Java fails on nothing worse than some of the symbols or some of the branches."""
    if (writer, reader) in seen:
        return True
    seen |= {(writer, reader)}
    if "union" in (writer.kind, reader.kind):
        pairs = [(it, paired_branch(it, reader)) for it in writer.branches]
        pairs = [pair for pair in pairs if pair[1]]
        return bool(pairs) and all(is_readable(*pair, seen) for pair in pairs)
    if writer.kind != reader.kind:
        return reader.kind in PROMOTIONS.get(writer.kind, [])
    is_named_alike = writer.short_name == reader.short_name or writer.name in reader.aliases
    match writer.kind:
        case "record":
            pairs = [(paired_field(writer, it), it) for it in reader.fields]
            return all(
                is_readable(old.type, new.type, seen) if old else has_default(new)
                for old, new in pairs
            )
        case "enum":
            shared = set(writer.symbols) & set(reader.symbols)
            return is_named_alike and bool(shared or reader.default_symbol)
        case "fixed":
            return is_named_alike and writer.size == reader.size
    return all(is_readable(*pair, seen) for pair in zip(writer.parts, reader.parts, strict=True))


class Resolution:
    """Reads one record, and notes where we may differ from Java."""

    def __init__(self):
        self.departure = None
        # Set where Java fails, and it is as right to refuse as to keep the value.
        self.may_refuse = None
        self.loss = None

    def read(self, writer, reader, value):
        if "union" not in (writer.kind, reader.kind):
            return self.read_plain(writer, reader, value)
        label, value = value if writer.kind == "union" else (writer.label, value)
        written = next(it for it in writer.branches if it.label == label)
        branch = paired_branch(written, reader) or self.lenient_branch(writer, written, reader)
        namesakes = [it for it in reader.branches if it.short_name == written.short_name]
        if written.name and (branch is None or branch.name != written.name or len(namesakes) > 1):
            self.departure = "branches pair by name, alias or unqualified name, not by structure"
        if branch is None:
            raise NoCounterpart(f"no branch reads {label}")
        read = self.read_plain(written, branch, value)
        return (branch.label, read) if reader.kind == "union" else read

    def lenient_branch(self, writer, written, reader):
        for branch in reader.branches:
            if branch.name in written.aliases:
                self.allow("the writer's alias of a type")
                return branch
        old, new = ([it for it in side.branches if it.kind != "null"] for side in (writer, reader))
        is_only = len(old) == len(new) == 1
        if is_only and written.kind in NUMBERS and new[0].kind in NUMBERS:
            self.allow("a nullable number is narrowed")
            return new[0]
        return None

    def allow(self, why):
        self.departure = self.may_refuse = why

    def read_plain(self, writer, reader, value):
        kinds = writer.kind, reader.kind
        if writer.kind in NUMBERS and reader.kind in NUMBERS:
            return self.read_number(*kinds, value)
        if kinds == ("string", "bytes"):
            return value.encode()
        if kinds == ("bytes", "string"):
            try:
                return value.decode()
            except UnicodeDecodeError:
                self.departure = "a string is UTF-8"
                raise NoCounterpart("the bytes are not UTF-8") from None
        if writer.kind != reader.kind or writer.kind == "fixed" and writer.size != reader.size:
            raise NoCounterpart(f"{reader.label} does not read {writer.label}")
        is_renamed = writer.short_name != reader.short_name and writer.name not in reader.aliases
        if is_renamed and writer.kind != "record":
            self.allow("an enum or a fixed has another name")
        match writer.kind:
            case "record":
                return {it.name: self.read_field(writer, reader, it, value) for it in reader.fields}
            case "array":
                return [self.read(writer.parts[0], reader.parts[0], it) for it in value]
            case "map":
                return {k: self.read(writer.parts[0], reader.parts[0], v) for k, v in value.items()}
            case "enum" if value not in reader.symbols:
                if reader.default_symbol is None:
                    raise NoCounterpart(f"the reader lacks the symbol {value}")
                self.loss = f"{value} becomes {reader.default_symbol}"
                return reader.default_symbol
        return value

    def read_field(self, writer, reader, field, record):
        if old := paired_field(writer, field):
            if old.name != field.name and writer.name not in [reader.name, *reader.aliases]:
                self.departure = "a field's alias counts even if its record has another name"
            return self.read(old.type, field.type, record[old.name])
        if has_default(field):
            return default(field)
        for old in writer.fields:
            if field.name in old.aliases:
                self.departure = "the writer's alias is followed if the field has no default"
                return self.read(old.type, field.type, record[old.name])
        if any(it.kind == "null" for it in field.type.branches):
            self.departure = "a new nullable field with no default is null"
            return "null", None
        raise NoCounterpart(f"nothing supplies {field.name}")

    def read_number(self, old, new, number):
        if new in RANGES:
            low, high = RANGES[new]
            read = int(number) if low <= number <= high else None
        else:
            read = as_float(number) if new == "float" else float(number)
        is_kept = read == number or repr(read) == repr(number)
        if NUMBERS.index(new) >= NUMBERS.index(old):
            if not is_kept:
                self.loss = f"{number} becomes {read}"
            return read
        self.departure = "a narrower number keeps its value or is refused"
        if not is_kept:
            raise NoCounterpart(f"{number} is no {new}")
        if old != "long":
            self.allow(f"{old} to {new}")
        return read
