"""Every schema maps to itself as copies, which leave its records as they are."""

import json
import tempfile
from pathlib import Path

import harness
from formats import FORMATS
from outcomes import exactly


def check(case):
    schema = case.schema()
    with tempfile.TemporaryDirectory() as folder:
        file, mapping = Path(folder, f"event{case.format.SUFFIX}"), Path(folder, "event.stl")
        file.write_text(case.format.text(schema))
        stdout, _ = case.product.run("map", file, file, "--same-subject", "--output", "json")
        proposal = json.loads(stdout)
        stl = "\n" + proposal["stl"]
        for field in proposal["fields"]:
            if field["from"] != [field["to"]] or field["review"]:
                case.fail(f"{field['to']} is no plain copy", field=json.dumps(field), STL=stl)
            case.tally["fields"] += 1

        mapping.write_text(proposal["stl"])
        records = case.records(schema)
        arguments = ["--source", file, "--target", file, "--mapping", mapping]
        outcomes = case.product.transform(arguments, schema, schema, records)
        case.compare("to itself", records, map(exactly, records), outcomes, stl)


if __name__ == "__main__":
    harness.run(check, FORMATS, count=40, floors={"pairs": 1, "fields": 2, "converted": 20})
