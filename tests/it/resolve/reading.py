"""What is served between two versions, each way, reads records as the format's oracle does."""

import harness
from formats import FORMATS
from product import Subject


def check(case):
    first = case.schema()
    subject = Subject(case.product, [first, case.edited(first)])
    for source, target in [(1, 2), (2, 1)]:
        writer, reader = subject.schemas[source], subject.schemas[target]
        records = case.records(writer, [reader])
        reading = case.format.reading(writer, reader, records)
        served = subject.served(source, target)
        if served and records:
            outcomes = subject.convert(source, target, records)
            case.compare(f"{source} to {target}", records, reading.expected, outcomes, served[1])
        elif reading.needs_mapping:
            case.fail(f"{source} to {target}, nothing is served though the oracle reads the pair")
        else:
            case.tally["unreadable pairs"] += 1


if __name__ == "__main__":
    harness.run(check, FORMATS, count=30, floors={"pairs": 1.4, "converted": 25, "refused": 0.5})
