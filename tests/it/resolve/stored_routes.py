"""A route over stored, approved mappings gives what its steps give, errors included."""

import avro_format
import harness
from product import Subject
from routes import compare_with_steps
from stored_histories import THEMES, first_columns, schema, step


def check(case):
    theme = THEMES[case.seed % len(THEMES)]
    columns, length = first_columns(case.random, theme), case.random.choice([3, 3, 4])
    history, mappings = [schema(columns, 1)], []
    case.note("version 1", avro_format.text(history[0]))
    for version in range(2, length + 1):
        columns, stl = step(case.random, theme, columns)
        history.append(schema(columns, version))
        mappings.append(stl)
        case.note("stored", "; ".join(stl.splitlines()))
        case.note(f"version {version}", avro_format.text(history[-1]))
    subject = Subject(case.product, history)
    for source, stl in enumerate(mappings, 1):
        subject.approve(source, source + 1, stl)
    compare_with_steps(case, subject, range(1, length + 1))


if __name__ == "__main__":
    floors = {"pairs": 1, "converted": 12, "refused": 0.2, "composed": 0.1}
    harness.run(check, {"avro": avro_format}, count=32, floors=floors)
