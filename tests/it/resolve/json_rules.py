"""The two changes that we make to a record which the target's validator rejects."""

import itertools

from json_schemas import branches, followed, types
from json_values import is_valid


class Repair:
    """Drops removed properties from closed objects, and fills new required ones with defaults."""

    def __init__(self, writer, reader):
        self.writer, self.reader = writer, reader
        # Set where it is as right to refuse the record as to repair it.
        self.may_refuse = None

    def repaired(self, old, new, value):
        """The valid results. There are several only if several branches could have written it."""
        old, new = followed(self.writer, old), followed(self.reader, new)
        if is_valid(self.reader, new, value):
            return [value]
        return [it for it in self.candidates(old, new, value) if is_valid(self.reader, new, it)]

    def candidates(self, old, new, value):
        if branches(old):
            if old["_style"] != "tagged" and sum("properties" in it for it in branches(old)) > 1:
                self.may_refuse = "no discriminator says which branch to repair it for"
            for written, read in paired_branches(old, new):
                if is_valid(self.writer, written, value):
                    yield from self.repaired(written, read, value)
        elif isinstance(value, list) and "items" in old and "items" in new:
            items = [self.repaired(old["items"], new["items"], it) for it in value]
            yield from map(list, itertools.product(*items))
        elif isinstance(value, dict):
            members = dict(self.members(old, new, value))
            for chosen in itertools.product(*members.values()):
                yield dict(zip(members, chosen, strict=True))

    def members(self, old, new, value):
        was, now = old.get("properties", {}), new.get("properties", {})
        for name, member in value.items():
            if name in was and name not in now and new.get("additionalProperties") is False:
                continue
            written = was.get(name, old.get("additionalProperties"))
            read = now.get(name, new.get("additionalProperties"))
            is_paired = written and read and (name in was) == (name in now)
            yield name, is_paired and self.repaired(written, read, member) or [member]
        for name in new.get("required", []):
            if name not in value and "default" in now[name]:
                if name in was:
                    self.may_refuse = f"{name} is not new, though it is newly required"
                yield name, [now[name]["default"]]


def paired_branches(old, new):
    return [(a, b) for a in branches(old) for b in branches(new) if a["_branch"] == b["_branch"]]


def is_readable(writer, reader, old, new, seen=frozenset()):
    """Whether no type was replaced, and each new required property has a default."""
    old, new = followed(writer, old), followed(reader, new)
    if (id(old), id(new)) in seen:
        return True
    was, now = old.get("properties", {}), new.get("properties", {})
    if any(name not in was and "default" not in now[name] for name in new.get("required", [])):
        return False
    if {*types(old)[:1], *types(new)[:1]} == {"boolean", "string"}:
        return False
    if "enum" in old and "enum" in new and not set(old["enum"]) & set(new["enum"]):
        return False
    pairs = [(was[name], now[name]) for name in was if name in now] + paired_branches(old, new)
    for key in ("items", "additionalProperties"):
        pairs += [(old[key], new[key])] if old.get(key) and new.get(key) else []
    return all(is_readable(writer, reader, *pair, seen | {(id(old), id(new))}) for pair in pairs)
