"""Reordering fields, branches and symbols changes no record."""

import harness
from formats import FORMATS
from outcomes import exactly
from product import Subject


def check(case):
    form, first = case.format, case.schema()
    second = first
    while form.text(second) == form.text(first):
        second = form.reorder(case.random, first)
    case.note("version 2", form.text(second))
    subject = Subject(case.product, [first, second])
    for source, target in [(1, 2), (2, 1)]:
        served = subject.served(source, target)
        if served is None:
            case.fail(f"{source} to {target}, nothing is served")
        records = case.records(subject.schemas[source])
        outcomes = subject.convert(source, target, records)
        case.compare(f"{source} to {target}", records, map(exactly, records), outcomes, served[1])


if __name__ == "__main__":
    harness.run(check, FORMATS, count=10, floors={"pairs": 2, "converted": 40})
