"""Random JSON values, which the validator holds to their schema."""

from generation import TEXTS
from json_schemas import branches, followed, types
from jsonschema.validators import validator_for

MAX_DEPTH = 5
ATTEMPTS = 8
INTEGERS = [0, 1, -1, 2, 5, 7, 10, 100, 101, 2**31, 2**53 + 1]
CHOICES = {
    "null": [None],
    "boolean": [False, True],
    "integer": INTEGERS,
    "number": [*INTEGERS, 0.5, 1.5, 0.1, 7.5, -2.25, 1e-7],
    "string": TEXTS,
    "date": ["2024-03-01", "1969-12-31"],
    "date-time": ["2024-03-01T14:30:05Z", "2024-03-01T14:30:05.120+01:00"],
}
ANYTHING = [None, True, 0, 3, 1.5, "", "ab", "USD", [], [1, 1], {}, {"a": {"b": [None]}}]


def is_valid(root, node, value):
    return validator_for(root)(root).evolve(schema=node).is_valid(value)


class Values:
    """`undeclared` has the names that an open object may have beside its own."""

    def __init__(self, random, root, undeclared):
        self.random, self.root, self.undeclared = random, root, undeclared

    def value(self, node, depth=0):
        """Most likely a valid one. Limits are met by trying again."""
        node = followed(self.root, node)
        for _ in range(1 if "properties" in node else ATTEMPTS):
            value = self.candidate(node, depth)
            if "properties" in node or is_valid(self.root, node, value):
                break
        return value

    def candidate(self, node, depth):
        random = self.random
        if branches(node):
            return self.value(random.choice(branches(node)), depth)
        if "const" in node or "enum" in node:
            return random.choice(node.get("enum") or [node["const"]])
        if not types(node):
            return random.choice(ANYTHING)
        kind = random.choice(types(node))
        if kind == "array":
            length = random.randint(0, 3 if depth < 3 else 1) if depth < MAX_DEPTH else 0
            items = [self.value(node.get("items", {}), depth + 1) for _ in range(length)]
            return items[:1] * 2 if random.random() < 0.15 else items
        if kind == "object":
            return self.object(node, depth)
        return random.choice(CHOICES[node.get("format", kind)])

    def object(self, node, depth):
        random, declared, made = self.random, node.get("properties", {}), {}
        for name, inner in declared.items():
            if name in node.get("required", []) or depth < MAX_DEPTH and random.random() < 0.65:
                made[name] = self.value(inner, depth + 1)
        for name in ["extra", "x_trace", *self.undeclared]:
            cover = node.get("patternProperties", {}).get("^x_") if name == "x_trace" else None
            cover = node.get("additionalProperties", {}) if cover is None else cover
            is_wanted = depth < MAX_DEPTH and random.random() < (0.15 if declared else 0.5)
            if is_wanted and cover is not False and name not in declared:
                made[name] = self.value(cover, depth + 1)
        return made
