"""Random Avro histories in which each step needs a written mapping."""

from dataclasses import dataclass, replace

from avro_schemas import Field, Schema, Type, nullable

# A column's kind says what it holds: `numeral` is a string such as 1.50, and `level` an enum.
TYPES = {
    **{kind: (kind,) for kind in ("int", "long", "float", "double", "string")},
    "numeral": ("string",),
    "rfc3339": ("string",),
    "epoch": ("long",),
    "micros": ("long", {"logicalType": "timestamp-micros"}),
    "millis": ("long", {"logicalType": "timestamp-millis"}),
    "date": ("int", {"logicalType": "date"}),
    "cents": ("bytes", {"logicalType": "decimal", "precision": 9, "scale": 2}),
    "tenths": ("bytes", {"logicalType": "decimal", "precision": 9, "scale": 1}),
}
TO_NUMBERS = "LINK @ ('LOW' -> 1.50, 'MID' -> 1.5, 'HIGH' -> 2)"
FROM_NUMBERS = "LINK @ (1.5 -> 'LOW', 2 -> 'HIGH')"
# From each kind: the next kind, and the commands on the field `@` that lead there.
CONVERSIONS = {
    "int": [("long",), ("int", "SCALE @ BY 1000", "CAST @ TO int"), ("string", "CAST @ TO string")],
    "long": [
        ("int", "CAST @ TO int"),
        ("long", "SCALE @ BY 1000"),
        ("long", "SCALE @ BY 1/1000", "CAST @ TO long"),
        ("long", "SHIFT @ BY -1"),
        ("double", "CAST @ TO double"),
    ],
    "float": [("double",), ("string", "CAST @ TO string")],
    "double": [
        ("float", "CAST @ TO float"),
        ("long", "CAST @ TO long"),
        ("double", "SCALE @ BY 0.1"),
        ("double", "SCALE @ BY 10", "SHIFT @ BY 32"),
        ("level", FROM_NUMBERS + " ELSE 'MID'"),
    ],
    "string": [
        ("long", "CAST @ TO long"),
        ("cents", "LINK @ ('USD' -> 1.50, 'a' -> 1.50, '' -> 1.5) ELSE 0"),
        ("level", "LINK @ ('1.50' -> 'LOW') ELSE 'HIGH'"),
    ],
    "numeral": [
        ("level", "LINK @ ('1.50' -> 'LOW', '1.5' -> 'MID') ELSE 'HIGH'"),
        ("double", "CAST @ TO double"),
        ("cents", "CAST @ TO decimal(9, 2)"),
    ],
    "level": [
        ("numeral", "LINK @ ('LOW' -> '1.50', 'MID' -> '1.5', 'HIGH' -> '2')"),
        ("cents", TO_NUMBERS),
        ("double", TO_NUMBERS),
        ("level", "LINK @ ('LOW' -> 'MID', 'MID' -> 'LOW', 'HIGH' -> 'MID')"),
    ],
    "cents": [
        ("tenths", "CAST @ TO decimal(9, 1)"),
        ("numeral", "CAST @ TO string"),
        ("level", FROM_NUMBERS),
        ("string", "LINK @ (1.5 -> 'USD') ELSE 'none'"),
    ],
    "tenths": [("cents", "CAST @ TO decimal(9, 2)"), ("numeral", "CAST @ TO string")],
    "micros": [
        ("millis", "CAST @ TO timestamp"),
        ("millis", "CAST @ TO timestamp(ms)"),
        ("date", "CAST @ TO date"),
        ("epoch", "CAST @ TO epoch(s)"),
    ],
    "millis": [
        ("micros",),
        ("micros", "CAST @ TO timestamp"),
        ("date", "CAST @ TO date"),
        ("rfc3339", "CAST @ TO string"),
    ],
    "epoch": [("micros", "CAST @ TO timestamp FROM epoch(s)")],
    "rfc3339": [("micros", "CAST @ TO timestamp"), ("millis", "CAST @ TO timestamp")],
    "date": [("micros", "CAST @ TO timestamp"), ("millis", "CAST @ TO timestamp")],
}
DEFAULTS = {"int": "7", "long": "1499", "double": "1.5", "numeral": "'1.50'", "level": "'MID'"}


@dataclass(frozen=True)
class Theme:
    """A history keeps to one, so that commands which may compose wrongly meet often."""

    first_kinds: list
    kinds: list
    # The chances of a column's conversion, and of nesting or flattening, in one step.
    converts: float
    regroups: float


THEMES = [
    Theme(["string", "level"], ["string", "level", "numeral", "cents"], 1, 0.1),
    Theme(["micros"], ["micros", "millis", "date", "epoch", "rfc3339"], 1, 0.1),
    Theme(["int", "long", "double"], ["int", "long", "float", "double"], 0.9, 0.1),
    Theme(["int", "string", "level"], list(CONVERSIONS), 0.1, 1),
    Theme(["int", "long", "double", "level", "cents", "micros"], list(CONVERSIONS), 0.7, 0.5),
]


@dataclass(frozen=True)
class Column:
    name: str
    kind: str
    is_nullable: bool
    # The optional record that it is in.
    group: str | None

    @property
    def path(self):
        return f"{self.group}.{self.name}" if self.group else self.name


def first_columns(random, theme):
    group = "detail" if random.random() < 0.8 * theme.regroups else None
    return [
        Column(name, random.choice(theme.first_kinds), random.random() < 0.8, group)
        for name in ["a", "b", "c"][: random.choice([1, 2, 2, 3])]
    ]


def step(random, theme, columns):
    """The next version's columns, and the STL that leads to them."""
    is_grouped, regroups = any(it.group for it in columns), random.random() < theme.regroups
    following, lines = [], []
    for old in columns:
        new, commands = old, []
        if regroups and is_grouped:
            new = replace(new, group=None, is_nullable=old.is_nullable or bool(old.group))
        elif regroups and old.is_nullable:
            new = replace(new, group="detail")
        if random.random() < 0.25:
            new = replace(new, name=old.name + "x")
        if random.random() < theme.converts:
            kind, *commands = random.choice(
                [it for it in CONVERSIONS[old.kind] if it[0] in theme.kinds]
            )
            new = replace(new, kind=kind)
        if new.is_nullable and new.kind in DEFAULTS and random.random() < 0.12:
            commands.append(f"DEFAULT @ TO {DEFAULTS[new.kind]}")
            new = replace(new, is_nullable=random.random() < 0.3)
        is_copy = old.path == new.path
        lines.append(f"COPY {old.path}" if is_copy else f"RENAME {old.path} TO {new.path}")
        lines += [it.replace("@", new.path) for it in commands]
        following.append(new)
    return following, "\n".join(lines) + "\n"


def schema(columns, version):
    """An alias of the record makes each version a schema of its own."""
    root = Type("record", name="shop.Event", aliases=[f"shop.Event{version}"])
    level = Type("enum", name="shop.Level", symbols=["LOW", "MID", "HIGH"])
    group = Type("record", name="shop.Detail")
    for column in columns:
        of = level if column.kind == "level" else Type(*TYPES[column.kind])
        field = Field(column.name, nullable(of) if column.is_nullable else of)
        (group if column.group else root).fields.append(field)
    if group.fields:
        root.fields.append(Field("detail", nullable(group)))
    return Schema(root)
