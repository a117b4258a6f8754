"""The rate of `compound trial` as a share of that of `compound transform`, by CPU time.

Run with `python3 benches/trial.py target/release/compound`.
"""

import json
import random
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

RECORDS = 500_000
ROUNDS = 3
THERE = """
COPY id
RENAME device TO sensor
COPY at
CAST at TO timestamp
RENAME temp_f TO temp_c
SHIFT temp_c BY -32
SCALE temp_c BY 5/9
COPY state
LINK state ('OK' -> 'up', 'WARN' -> 'up', 'FAIL' -> 'down')
COPY battery
CAST battery TO int
COPY site
DEFAULT site TO 'unknown'
DELETE note
"""
BACK = """
COPY id
RENAME sensor TO device
COPY at
RENAME temp_c TO temp_f
SCALE temp_f BY 9/5
SHIFT temp_f BY 32
COPY state
LINK state ('up' -> 'OK', 'down' -> 'FAIL')
COPY battery
CAST battery TO string
COPY site
ADD note TYPE string
"""


def schema(**fields: object) -> str:
    listed = [{"name": name, "type": kind} for name, kind in fields.items()]
    return json.dumps({"type": "record", "name": "Reading", "fields": listed})


def write_files(folder: Path) -> None:
    micros, millis = (
        {"type": "long", "logicalType": f"timestamp-{it}"} for it in ("micros", "millis")
    )
    text, optional = "string", ["null", "string"]
    old = schema(
        id="long",
        device=text,
        at=micros,
        temp_f="double",
        state=text,
        battery=text,
        site=optional,
        note=optional,
    )
    new = schema(
        id="long", sensor=text, at=millis, temp_c="double", state=text, battery="int", site=text
    )
    copy = "".join(f"COPY {it['name']}\n" for it in json.loads(old)["fields"])
    for name, contents in {
        "old.avsc": old,
        "new.avsc": new,
        "there": THERE,
        "back": BACK,
        "copy": copy,
    }.items():
        (folder / name).write_text(contents)
    draw = random.Random(1)
    with (folder / "json").open("w") as file:
        for number in range(RECORDS):
            record = {
                "id": number,
                "device": f"device-{draw.randrange(1000)}",
                "at": 1_700_000_000_000_000 + number * 500,
                "temp_f": round(draw.uniform(0, 100), 1),
                "state": draw.choice(["OK", "WARN", "FAIL"]),
                "battery": str(draw.randrange(100)),
                "site": draw.choice([None, "north", "south"]),
                "note": draw.choice([None, "checked"]),
            }
            print(json.dumps(record, separators=(",", ":")), file=file)


def cpu_seconds(command: list[str], folder: Path) -> float:
    def once() -> float:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, check=True)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

    return min(once() for _ in range(ROUNDS))


def main() -> None:
    program = str(Path(sys.argv[1]).resolve())
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_files(folder)
        with (folder / "avro").open("wb") as file:
            copy = "transform --source old.avsc --target old.avsc --mapping copy --to avro json"
            subprocess.run([program, *copy.split()], cwd=folder, stdout=file, check=True)
        for encoding in ("json", "avro"):
            arguments = "--source old.avsc --target new.avsc --mapping there --threads 1"
            arguments += f" --from {encoding} --to {encoding} {encoding}"
            plain, one_way, round_trip = (
                cpu_seconds([program, *f"{command} {arguments}".split()], folder)
                for command in ("transform", "trial", "trial --back back")
            )
            print(
                f"{encoding}: transform {RECORDS / plain:,.0f} records a CPU-second;"
                f" trial {plain / one_way:.2f} of that, and {plain / round_trip:.2f} with the round trip"
            )


if __name__ == "__main__":
    main()
