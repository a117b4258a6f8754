"""A route over derived mappings gives what its steps give, errors included."""

import itertools

import harness
from formats import FORMATS
from outcomes import Refused, exactly
from product import Subject


def compare_with_steps(case, subject, versions):
    first, last = versions[0], versions[-1]
    steps = list(itertools.pairwise(versions))
    if not all(subject.served(*step) for step in steps):
        case.tally["routes that lack a step"] += 1
        return
    served = subject.served(first, last)
    if served is None:
        case.fail(f"{first} to {last}, each step is served and the route is not")
    origin, stl = served
    case.tally[origin] += 1

    records = case.records(subject.schemas[first], subject.schemas.values())
    by_steps = records
    for step in steps:
        left = [it for it in by_steps if not isinstance(it, Refused)]
        converted = iter(subject.convert(*step, left) if left else [])
        by_steps = [it if isinstance(it, Refused) else next(converted) for it in by_steps]
    whole = subject.convert(first, last, records)
    case.compare(f"{first} to {last}, {origin}", records, map(exactly, by_steps), whole, stl)


def check(case):
    history, length = [case.schema()], case.random.randint(3, 4)
    while len(history) < length:
        # Starting again from an earlier version brings back what a middle one dropped or narrowed.
        base = history[-1] if case.random.random() < 0.6 else case.random.choice(history)
        notes = list(case.notes)
        edited = case.edited(base, len(history) + 1)
        if case.format.text(edited) in map(case.format.text, history):
            case.notes = notes
        else:
            history.append(edited)
    subject = Subject(case.product, history)
    for versions in (range(1, length + 1), range(length, 0, -1)):
        compare_with_steps(case, subject, versions)


if __name__ == "__main__":
    harness.run(check, FORMATS, count=8, floors={"pairs": 0.7, "converted": 10})
