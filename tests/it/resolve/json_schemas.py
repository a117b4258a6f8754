"""Random JSON Schemas.

Keywords that start with `_` are ours, and are left out of the text. `_branch` follows a union's
branch through edits, and `_taken` has every name that an object's properties ever had.
"""

import copy
import json

from generation import FIELD_NAMES, SYMBOLS, TYPE_NAMES, doc, fresh

DRAFTS = ["http://json-schema.org/draft-07/schema#", "https://json-schema.org/draft/2020-12/schema"]
LIMITS = {
    "string": {"minLength": [1, 2], "maxLength": [2, 4], "pattern": ["^[a-z]*$", "^[0-9.]+$"]},
    "integer": {"minimum": [0, 1], "maximum": [7, 100], "multipleOf": [2, 5]},
    "number": {"exclusiveMinimum": [0, 1], "maximum": [7.5, 100], "multipleOf": [0.5, 2]},
    "array": {"minItems": [1], "maxItems": [1, 2], "uniqueItems": [True]},
    "object": {"minProperties": [1], "maxProperties": [3, 4]},
}
DEFAULTS = {"string": "ab", "integer": 10, "number": 2, "boolean": True}


def text(schema):
    return json.dumps(without_ours(schema))


def without_ours(node):
    if isinstance(node, dict):
        return {key: without_ours(it) for key, it in node.items() if not key.startswith("_")}
    return [without_ours(it) for it in node] if isinstance(node, list) else node


def types(node):
    named = node.get("type", [])
    return named if isinstance(named, list) else [named]


def branches(node):
    return node.get("oneOf") or node.get("anyOf") or []


def followed(root, node):
    return root["$defs"][node["$ref"].rpartition("/")[2]] if "$ref" in node else node


def nodes(node):
    yield node
    for key in ("properties", "patternProperties", "$defs"):
        for inner in node.get(key, {}).values():
            yield from nodes(inner)
    for inner in [node.get("items"), node.get("additionalProperties"), *branches(node)]:
        if isinstance(inner, dict):
            yield from nodes(inner)


def generate(random):
    root = {"$schema": random.choice(DRAFTS), "title": "Event", "_types": []}
    root.update(new_object(random, root, 0))
    declared = root["properties"]
    scalars = [name for name, it in declared.items() if set(types(it)) & set(DEFAULTS)]
    inner = [it for it in nodes(root) if "properties" in it and it is not root]
    if scalars and inner and random.random() < 0.5:
        add_namesake(random.choice(inner), name := random.choice(scalars), declared[name])
    return root


def add_namesake(node, name, original):
    if name not in node["_taken"]:
        node["_taken"].append(name)
        node["properties"][name] = copy.deepcopy(original) | {"description": f"The {name}"}


def new_object(random, root, depth):
    made = {"type": "object", "properties": {}, "_taken": []}
    for _ in range(random.randint(1, 2) if depth else random.randint(2, 4)):
        add_new_property(random, root, made, depth, random.random() < 0.4)
    if random.random() < 0.4:
        made["additionalProperties"] = False
    if random.random() < 0.12:
        made["patternProperties"] = {"^x_": new_scalar(random)}
    return made


def add_new_property(random, root, node, depth, is_required):
    name = fresh(random, FIELD_NAMES, node["_taken"])
    made = node["properties"][name] = new_type(random, root, depth + 1)
    if list(made) == ["type"] and types(made)[0] in DEFAULTS and random.random() < 0.5:
        made["default"] = DEFAULTS[types(made)[0]]
    if types(made) and (description := doc(random, name)):
        made["description"] = description
    if is_required:
        node.setdefault("required", []).append(name)
    return name


def new_scalar(random, kind=None):
    made = {"type": kind or random.choice(["string", "string", "integer", "number", "boolean"])}
    if made["type"] in LIMITS and random.random() < 0.3:
        keyword, values = random.choice(list(LIMITS[made["type"]].items()))
        made[keyword] = random.choice(values)
    return made


def new_type(random, root, depth):
    kinds = ["scalar"] * 6 + ["nullable", "enum", "enum", "format", "free"]
    kinds += ["object", "object", "array", "array", "map", "ref", "ref"] if depth < 3 else []
    kinds += ["union"] * 4 if depth < 2 else []
    match random.choice(kinds):
        case "scalar":
            return new_scalar(random)
        case "nullable":
            made = new_scalar(random)
            return made | {"type": [made["type"], "null"]}
        case "enum":
            return {"type": "string", "enum": random.sample(SYMBOLS, random.randint(1, 3))}
        case "format":
            return {"type": "string", "format": random.choice(["date-time", "date"])}
        case "free":
            return random.choice([{}, {"type": "object"}, {"type": "array"}])
        case "object":
            return new_object(random, root, depth)
        case "array":
            unique = {"uniqueItems": True} if random.random() < 0.2 else {}
            return {"type": "array", "items": new_type(random, root, depth + 1)} | unique
        case "map":
            return {"type": "object", "additionalProperties": new_type(random, root, depth + 1)}
        case "ref":
            return new_reference(random, root, depth)
    style = random.choice(["tagged", "tagged", "untagged", "scalars", "nullable"])
    union = {random.choice(["oneOf", "anyOf"]): [], "_style": style}
    for _ in range(2 if style == "nullable" else random.randint(2, 3)):
        add_new_branch(random, root, union)
    return union


def new_reference(random, root, depth):
    known = root.setdefault("$defs", {})
    if known and random.random() < 0.4:
        return {"$ref": f"#/$defs/{random.choice(list(known))}"}
    name = fresh(random, TYPE_NAMES, root["_types"])
    made = known[name] = new_object(random, root, depth)
    if random.random() < 0.5:
        again = {"$ref": f"#/$defs/{name}"}
        made["properties"]["next"] = random.choice([again, {"type": "array", "items": again}])
    return {"$ref": f"#/$defs/{name}"}


def add_new_branch(random, root, union):
    (existing,) = (union[key] for key in ("oneOf", "anyOf") if key in union)
    name = fresh(random, TYPE_NAMES, root["_types"])
    if union["_style"] == "scalars":
        unused = [it for it in DEFAULTS if not any(it in types(other) for other in existing)]
        made = new_scalar(random, random.choice(unused or ["null"]))
    elif union["_style"] == "nullable" and not existing:
        made = {"type": "null"}
    elif union["_style"] == "tagged":
        # Often only the tag tells two branches apart.
        is_twin = existing and random.random() < 0.5
        made = copy.deepcopy(existing[0]) if is_twin else new_object(random, root, 1)
        made["properties"]["kind"] = random.choice([{"const": name}, {"enum": [name]}])
        made["required"] = sorted({*made.get("required", []), "kind"})
    else:
        made = new_object(random, root, 1)
        made.setdefault("required", list(made["properties"])[:1])
    existing.insert(random.randint(0, len(existing)), made | {"_branch": name})
    return name
