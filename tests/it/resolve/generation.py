"""What the generators of all formats share."""

import copy

# Few, and alike, so that a field often has a namesake or a look-alike elsewhere in its schema.
FIELD_NAMES = [
    *["id", "user_id", "order_id", "name", "user_name", "amount", "total", "price", "status"],
    *["state", "code", "count", "note", "notes", "email", "email_address", "source", "target"],
    *["value", "data", "items", "owner", "created", "updated"],
]
TYPE_NAMES = ["Card", "Cash", "Deposit", "Withdrawal", "Address", "Party", "Line", "Money", "Tag"]
SYMBOLS = ["USD", "EUR", "GBP", "NEW", "OPEN", "PAID", "SENT", "CLOSED", "OTHER", "UNKNOWN"]
TEXTS = ["", "a", "ab", "USD", "12", "1.50", "true", "null", " x ", "Süd", "日本語😀", 'a"\\\n']
BYTES = [b"", b"a", b"abc", "Süd".encode(), b"\x00", b"\xff\xfe"]
FLOATS = [0.0, -0.0, 1.0, -1.5, 0.1, 1e10, 3.0e38, float("inf"), float("nan")]
DOUBLES = [*FLOATS, 1e300, 5e-324, 2.0**53, 1 / 3]


def integer(random, low, high):
    """Often small, and often at the edge of a narrower type."""
    edges = [2**24 + 1, 2**31 - 1, 2**31, 2**32, 2**53 + 1, -(2**31), -(2**31) - 1, low, high]
    pool = edges if random.random() < 0.3 else [0, 0, 1, 1, -1, 2, 7, 100, 1500]
    return random.choice([it for it in pool if low <= it <= high])


def fresh(random, pool, taken):
    """A name that is not in the list `taken`, to which it is added."""
    name = random.choice([it for it in pool if it not in taken] or [f"{pool[0]}{len(taken)}"])
    taken.append(name)
    return name


def doc(random, name):
    """Often none. Some describe another field better than their own."""
    other = random.choice(FIELD_NAMES)
    docs = [f"The {name} as sent", f"What was entered. Not the same as {other}.{name} or {other}"]
    return random.choice(docs) if random.random() < 0.3 else None


def apply_one(random, schema, edits):
    """An edit changes a schema in place and says where, or raises `NoPlace`."""
    while True:
        edited = copy.deepcopy(schema)
        edit = random.choice(edits)
        try:
            done = edit(random, edited)
        except NoPlace:
            continue
        return edited, f"{edit.__name__.replace('_', ' ')} ({done})"


class NoPlace(Exception):
    """The schema has nothing that an edit applies to."""


def pick(random, places):
    places = list(places)
    if not places:
        raise NoPlace
    return random.choice(places)
