"""If `mapped` accepts a version with no review, every old record converts and keeps its values."""

import harness
from formats import FORMATS
from outcomes import Expected
from product import Subject


def check(case):
    first = case.schema()
    second = case.edited(first)
    subject = Subject(case.product, [first], compatibility="BACKWARD", evolution="mapped")
    if not subject.register(second):
        case.tally["held"] += 1
        return
    served = subject.served(1, 2)
    if served is None:
        case.fail("accepted, and nothing is served")
    records = case.records(first)
    expected = case.format.reading(first, second, records).expected
    for record, wanted in zip(records, expected, strict=True):
        if wanted.loss or not wanted.records:
            why, shown = wanted.loss or wanted.refusal, case.format.show(record)
            case.fail(
                "accepted, though a value cannot survive", record=shown, why=why, STL=served[1]
            )
    converted = [Expected(it.records) for it in expected]
    case.compare("accepted", records, converted, subject.convert(1, 2, records), served[1])


if __name__ == "__main__":
    harness.run(check, FORMATS, count=30, floors={"pairs": 0.15, "converted": 3, "held": 0.1})
