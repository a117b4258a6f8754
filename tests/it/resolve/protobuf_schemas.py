"""Random Protobuf files, whose first message is the record."""

from dataclasses import dataclass, field

from generation import FIELD_NAMES, SYMBOLS, TYPE_NAMES, fresh

SCALARS = [
    *["int32", "int64", "uint32", "uint64", "sint32", "sint64", "fixed32", "sfixed32", "fixed64"],
    *["sfixed64", "bool", "float", "double", "bytes", "string", "string", "string", "int32"],
]
IMPORTS = {
    "google.protobuf.Int32Value": "wrappers",
    "google.protobuf.StringValue": "wrappers",
    "google.protobuf.BoolValue": "wrappers",
    "google.protobuf.DoubleValue": "wrappers",
    "google.protobuf.Struct": "struct",
    "google.protobuf.Timestamp": "timestamp",
}
DEFAULTS = {"int32": "7", "int64": "7", "bool": "true", "string": '"none"', "double": "1.5"}


@dataclass(eq=False)
class Field:
    name: str
    number: int
    type: str
    # "optional", "required", "repeated", "map", "oneof", or "" where presence is implicit.
    label: str
    # A map's key type, or the name of a oneof.
    detail: str = ""
    has_default: bool = False


@dataclass(eq=False)
class Message:
    name: str
    fields: list = field(default_factory=list)
    # Every name that its fields ever had. Their count gives the next number.
    taken: list = field(default_factory=list)


@dataclass(eq=False)
class Enum:
    name: str
    numbers: dict = field(default_factory=dict)
    taken: list = field(default_factory=list)


@dataclass
class Schema:
    syntax: str
    messages: list = field(default_factory=list)
    enums: list = field(default_factory=list)
    taken: list = field(default_factory=list)

    @property
    def singular(self):
        return "optional" if self.syntax == "proto2" else ""

    def fields(self, *labels):
        pairs = [(message, it) for message in self.messages for it in message.fields]
        return [pair for pair in pairs if not labels or pair[1].label in labels]


def generate(random):
    schema = Schema(random.choice(["proto2", "proto3", "proto3"]))
    new_message(random, schema, "Event", 0)
    return schema


def new_message(random, schema, name, depth):
    message = Message(name)
    schema.messages.append(message)
    for _ in range(random.randint(0, 3) if depth else random.randint(2, 4)):
        add_new_field(random, schema, message, depth)
    if random.random() < 0.4:
        for _ in range(random.randint(1, 3)):
            add_new_field(random, schema, message, depth, "oneof", "choice")
    return name


def add_new_field(random, schema, message, depth, label=None, detail=""):
    if label is None:
        third = "required" if schema.syntax == "proto2" else ""
        label = random.choice([schema.singular] * 3 + [third, "optional", "repeated", "map"])
        detail = random.choice(["string", "string", "int32", "bool"]) if label == "map" else ""
    if label != "required" and random.random() < 0.06:
        of = random.choice([message, schema.messages[0]]).name
    else:
        of = new_type(random, schema, depth)
    name = fresh(random, FIELD_NAMES, message.taken)
    added = Field(name, len(message.taken), of, label, detail, random.random() < 0.3)
    message.fields.append(added)
    return added


def new_type(random, schema, depth):
    roll = random.random()
    if roll < 0.2 and depth < 2:
        return new_message(random, schema, fresh(random, TYPE_NAMES, schema.taken), depth + 1)
    if roll < 0.38:
        enum = Enum(fresh(random, TYPE_NAMES, schema.taken))
        schema.enums.append(enum)
        for _ in range(random.randint(1, 3)):
            add_new_symbol(random, enum)
        return enum.name
    return random.choice(list(IMPORTS) if roll < 0.52 else SCALARS)


def add_new_symbol(random, enum):
    symbol = f"{enum.name.upper()}_{fresh(random, SYMBOLS, enum.taken)}"
    enum.numbers[symbol] = len(enum.taken) - 1
    return symbol


def text(schema):
    imports = sorted({IMPORTS[it.type] for _, it in schema.fields() if it.type in IMPORTS})
    lines = [f'syntax = "{schema.syntax}";', "package shop;"]
    lines += [f'import "google/protobuf/{it}.proto";' for it in imports]
    for message in schema.messages:
        groups = {}
        for it in message.fields:
            oneof = it.detail if it.label == "oneof" else None
            groups.setdefault((oneof, None if oneof else it), []).append(declaration(schema, it))
        members = [
            f"oneof {oneof} {{ {' '.join(group)} }}" if oneof else group[0]
            for (oneof, _), group in groups.items()
        ]
        lines.append(f"message {message.name} {{ {' '.join(members)} }}")
    for enum in schema.enums:
        members = [f"{symbol} = {number};" for symbol, number in enum.numbers.items()]
        lines.append(f"enum {enum.name} {{ {' '.join(members)} }}")
    return "\n".join(lines)


def declaration(schema, it):
    shapes = {"map": f"map<{it.detail}, {it.type}>", "oneof": it.type, "": it.type}
    shape = shapes.get(it.label, f"{it.label} {it.type}")
    takes_default = schema.syntax == "proto2" and it.label == "optional" and it.type in DEFAULTS
    option = f" [default = {DEFAULTS[it.type]}]" if takes_default and it.has_default else ""
    return f"{shape} {it.name} = {it.number}{option};"
