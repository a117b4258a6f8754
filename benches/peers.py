"""Times `compound transform` and `compound infer` beside their peers, on one thread.

The peers are DuckDB, fastavro, and the hand-written conversions in benches/java. The records and
their change are those of examples/sensor. Run it with .venv/bin/python, after scripts/setup. A time
is the least CPU time of a few runs. Ours includes the start of the process, and Java's is taken
once it is warm.
"""

import argparse
import json
import os
import random
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import duckdb
import fastavro

RUNS = 3
ROOT = Path(__file__).resolve().parent.parent
SENSOR = ROOT / "examples/sensor"
OLD, NEW = SENSOR / "v1.avsc", SENSOR / "v2.avsc"
STATES = {"ON": "ACTIVE", "OFF": "INACTIVE"}
QUERY = """
    SELECT device_id AS sensor_id, (temp_f - 32) * 5 / 9 AS temp_c,
        if(state = 'ON', 'ACTIVE', 'INACTIVE') AS state, {building: building, room: room} AS location
    FROM read_json('old.json', columns = {
        device_id: text, temp_f: double, state: text, building: text, room: text})
"""
DIFFERENCE = """
    (FROM 'new.parquet' EXCEPT ALL FROM 'peer.parquet')
    UNION ALL (FROM 'peer.parquet' EXCEPT ALL FROM 'new.parquet') LIMIT 1
"""


def readings(count: int) -> Iterator[dict[str, Any]]:
    draw = random.Random(1)
    for _ in range(count):
        yield {
            "device_id": f"s-{draw.randrange(50_000)}",
            "temp_f": draw.randrange(-200, 1100) / 10,
            "state": draw.choice(list(STATES)),
            "building": draw.choice(["North", "South", "Warehouse", "Annex"]),
            "room": f"Room {draw.randrange(400)}",
        }


def migrated(old: Any) -> dict[str, Any]:
    return {
        "sensor_id": old["device_id"],
        "temp_c": (old["temp_f"] - 32) * 5 / 9,
        "state": STATES[old["state"]],
        "location": {"building": old["building"], "room": old["room"]},
    }


def with_fastavro() -> None:
    with open("old.avro", "rb") as old, open("peer.avro", "wb") as new:
        fastavro.writer(new, json.loads(NEW.read_text()), map(migrated, fastavro.reader(old)))


def with_duckdb(sql: str) -> Callable[[], object]:
    return lambda: duckdb.connect(config={"threads": 1}).execute(sql).fetchall()


def with_compound(binary: Path, output: str, *arguments: str | Path) -> Callable[[], object]:
    def run() -> None:
        with open(output, "wb") as file:
            subprocess.run([binary, *arguments], stdout=file, check=True)

    return run


def cpu_seconds(work: Callable[[], object]) -> float:
    def once() -> float:
        before = sum(os.times()[:4])
        work()
        return sum(os.times()[:4]) - before

    return min(once() for _ in range(RUNS))


def java_seconds(form: str) -> float:
    built = ROOT / "target/peers"
    java = ["java", "-XX:+UseSerialGC", "-cp", f"{built}/jars/*:{built}/classes", "Peers"]
    return float(subprocess.check_output([*java, form, f"old.{form}", f"peer.{form}", NEW]))


def encoded_records(path: str) -> bytes:
    """Without Avro's header and the borders of its blocks, which each writer chooses."""
    with open(path, "rb") as file:
        if not path.endswith(".avro"):
            return file.read()
        # fastavro's type hints leave out the bytes of a block.
        blocks: Any = fastavro.block_reader(file)
        return b"".join(block.bytes_.getvalue() for block in blocks)


def ensure_same_records(form: str, peer: str) -> None:
    if encoded_records(f"new.{form}") != encoded_records(f"peer.{form}"):
        raise SystemExit(f"{peer} and compound wrote different {form} records")


def report(job: str, count: int, our_seconds: float, peer: str, their_seconds: float) -> None:
    own, other = count / our_seconds, count / their_seconds
    print(f"{job:18} {own:12,.0f} records a second; {peer} {other:10,.0f}; {own / other:.1f} times")


def measure(binary: Path, count: int) -> None:
    def transform(form: str, to: str | None = None) -> float:
        to = to or form
        suffix = "proto" if form == "protobuf" else "avsc"
        schemas = ["--source", f"{SENSOR}/v1.{suffix}", "--target", f"{SENSOR}/v2.{suffix}"]
        options = f"--mapping mapping.stl --from {form} --to {to} --threads 1 old.{form}".split()
        return cpu_seconds(with_compound(binary, f"new.{to}", "transform", *schemas, *options))

    with open("old.json", "w") as lines:
        lines.writelines(json.dumps(it, separators=(",", ":")) + "\n" for it in readings(count))
    with open("old.avro", "wb") as blocks:
        fastavro.writer(blocks, json.loads(OLD.read_text()), readings(count))
    with_duckdb("COPY (FROM 'old.json') TO 'old.csv'")()
    Path("copy.stl").write_text("".join(f"COPY {name}\n" for name in next(readings(1))))
    schemas = ["--source", f"{SENSOR}/v1.proto", "--target", f"{SENSOR}/v1.proto"]
    options = "--mapping copy.stl --from json --to protobuf old.json"
    with_compound(binary, "old.protobuf", "transform", *schemas, *options.split())()
    with_compound(binary, "mapping.stl", "map", OLD, NEW)()

    copy = with_duckdb(f"COPY ({QUERY}) TO 'peer.json'")
    report("transform json", count, transform("json"), "DuckDB", cpu_seconds(copy))
    ours, theirs = (
        transform("json", "parquet"),
        cpu_seconds(with_duckdb(f"COPY ({QUERY}) TO 'peer.parquet'")),
    )
    if with_duckdb(DIFFERENCE)():
        raise SystemExit("DuckDB and compound wrote different Parquet rows")
    report("json to parquet", count, ours, "DuckDB", theirs)
    peers: list[tuple[str, str, Callable[[str], float]]] = [
        ("avro", "fastavro", lambda _: cpu_seconds(with_fastavro)),
        ("avro", "Avro for Java", java_seconds),
        ("protobuf", "protobuf-java", java_seconds),
    ]
    for form, peer, seconds in peers:
        ours, theirs = transform(form), seconds(form)
        ensure_same_records(form, peer)
        report(f"transform {form}", count, ours, peer, theirs)
    for form in ("csv", "json"):
        infer = with_compound(binary, "schema", "infer", f"old.{form}", "--output", "avro")
        describe = with_duckdb(f"DESCRIBE FROM read_{form}('old.{form}', sample_size = -1)")
        report(f"infer {form}", count, cpu_seconds(infer), "DuckDB", cpu_seconds(describe))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", nargs="?", type=Path, default="target/release/compound")
    parser.add_argument("--records", type=int, default=2_000_000)
    options = parser.parse_args()
    binary = options.binary.resolve()
    subprocess.run([ROOT / "benches/java/build"], check=True)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        measure(binary, options.records)


if __name__ == "__main__":
    main()
