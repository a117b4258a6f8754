"""Edits of a JSON Schema. None changes a format or a discriminator."""

import copy

from generation import SYMBOLS, TYPE_NAMES, apply_one, fresh, pick
from json_schemas import (
    DEFAULTS,
    LIMITS,
    add_new_branch,
    add_new_property,
    branches,
    new_scalar,
    nodes,
    types,
)


def objects(root):
    return [it for it in nodes(root) if "properties" in it]


def properties(root):
    return [(it, name) for it in objects(root) for name in it["properties"] if name != "kind"]


def plain(root):
    """The typed nodes whose values no other keyword names."""
    named = {"enum", "format", "default"}
    return [it for it in nodes(root) if types(it) and not named & set(it) and it is not root]


def set_required(node, name, is_required):
    names = [it for it in node.pop("required", []) if it != name] + [name] * is_required
    if names:
        node["required"] = names


def add_property(random, root):
    return add_new_property(random, root, pick(random, objects(root)), 1, False)


def add_required_property(random, root):
    node = pick(random, objects(root))
    name = add_new_property(random, root, node, 2, True)
    if random.random() < 0.7:
        kind = random.choice(list(DEFAULTS))
        node["properties"][name] = {"type": kind, "default": DEFAULTS[kind]}
    return name


def remove_property(random, root):
    node, name = pick(random, (it for it in properties(root) if len(it[0]["properties"]) > 1))
    del node["properties"][name]
    set_required(node, name, False)
    return name


def toggle_required(random, root):
    node, name = pick(random, (it for it in properties(root) if it[1] != "next"))
    set_required(node, name, name not in node.get("required", []))
    return name


def toggle_closed(random, root):
    node = pick(random, objects(root))
    if node.pop("additionalProperties", None) is None:
        node["additionalProperties"] = False if random.random() < 0.8 else new_scalar(random)
    return ", ".join(node["properties"])


def toggle_pattern_properties(random, root):
    node = pick(random, objects(root))
    if node.pop("patternProperties", None) is None:
        node["patternProperties"] = {"^x_": new_scalar(random)}
    return ", ".join(node["properties"])


def toggle_nullable(random, root):
    node = pick(random, (it for it in plain(root) if types(it) != ["null"] and "_branch" not in it))
    kind, *null = types(node)
    node["type"] = kind if null else [kind, "null"]
    return kind


def change_limit(random, root):
    node = pick(random, (it for it in plain(root) if types(it)[0] in LIMITS))
    keyword, values = pick(random, LIMITS[types(node)[0]].items())
    old = node.pop(keyword, None)
    if (new := random.choice(values)) != old:
        node[keyword] = new
    return keyword


def change_type(random, root):
    others = {"integer": "number", "number": "integer", "boolean": "string"}
    node = pick(random, (it for it in plain(root) if types(it)[0] in others))
    old, *null = types(node)
    node["type"] = [others[old], *null] if null else others[old]
    return f"{old} to {others[old]}"


def change_default(random, root):
    node = pick(random, (it for it in nodes(root) if "default" in it))
    return node.pop("default")


def add_symbol(random, root):
    symbols = pick(random, (it for it in nodes(root) if "enum" in it and types(it)))["enum"]
    added = fresh(random, SYMBOLS, list(symbols))
    symbols.insert(random.randint(0, len(symbols)), added)
    return added


def remove_symbol(random, root):
    symbols = pick(random, (it for it in nodes(root) if len(it.get("enum", [])) > 1))["enum"]
    return symbols.pop(random.randrange(len(symbols)))


def add_branch(random, root):
    return add_new_branch(random, root, pick(random, filter(branches, nodes(root))))


def remove_branch(random, root):
    union = pick(random, (branches(it) for it in nodes(root) if len(branches(it)) > 1))
    return union.pop(random.randrange(len(union)))["_branch"]


def swap_one_and_any(random, root):
    node = pick(random, filter(branches, nodes(root)))
    old, new = ("oneOf", "anyOf") if "oneOf" in node else ("anyOf", "oneOf")
    node[new] = node.pop(old)
    return f"{old} to {new}"


def move_to_defs(random, root):
    inline = (it for it in properties(root) if "properties" in it[0]["properties"][it[1]])
    node, name = pick(random, inline)
    key = fresh(random, TYPE_NAMES, root["_types"])
    root.setdefault("$defs", {})[key] = node["properties"][name]
    node["properties"][name] = {"$ref": f"#/$defs/{key}"}
    return name


def shuffle(random, root):
    for node in list(nodes(root)):
        for members in (branches(node), node.get("enum", []), node.get("required", [])):
            random.shuffle(members)
        if declared := list(node.get("properties", {}).items()):
            node["properties"] = dict(random.sample(declared, len(declared)))
    return "everything"


EDITS = [
    *[add_property, remove_property, change_limit, add_branch] * 2,
    *[add_required_property, toggle_required, toggle_closed, toggle_pattern_properties],
    *[toggle_nullable, change_type, change_default, add_symbol, remove_symbol, remove_branch],
    *[swap_one_and_any, move_to_defs, shuffle],
]


def edit(random, schema):
    return apply_one(random, schema, EDITS)


def reorder(random, schema):
    reordered = copy.deepcopy(schema)
    shuffle(random, reordered)
    return reordered
