"""A table changes under Debezium, while a consumer of its first shape keeps a true copy of it.

It finds PostgreSQL by libpq's variables, and the rest by COMPOUND_BROKERS, COMPOUND_REGISTRY and
CONNECT_URL. `run` and docker-compose.yml each start those and set them.
"""

import json
import os
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any
from urllib.request import Request, urlopen

from confluent_kafka import Consumer
from confluent_kafka.admin import AdminClient
from confluent_kafka.schema_registry import SchemaRegistryClient
from confluent_kafka.schema_registry.avro import AvroDeserializer
from confluent_kafka.serialization import MessageField, SerializationContext

BROKERS, REGISTRY = os.environ["COMPOUND_BROKERS"], os.environ["COMPOUND_REGISTRY"]
CONNECTOR = os.environ["CONNECT_URL"] + "/connectors/shop"
TOPIC = "shop.public.orders"
OUTPUT = f"{TOPIC}-v1"
PATIENCE_SECONDS = 300

Row = dict[str, Any]


def call(method: str, url: str, body: object = None) -> Any:
    data = None if body is None else json.dumps(body).encode()
    with urlopen(Request(url, data, {"Content-Type": "application/json"}, method=method)) as reply:
        return json.loads(reply.read() or "null")


def psql(statement: str) -> str:
    return subprocess.check_output(["psql", "-qAtX", "-c", statement], text=True)


def wait_until(what: str, condition: Callable[[], object]) -> None:
    """A service that does not answer yet is asked again."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < deadline:
        with suppress(OSError):
            if condition():
                return
        time.sleep(0.2)
    raise SystemExit(f"gave up waiting until {what}")


def start_debezium() -> None:
    settings = {
        "connector.class": "io.debezium.connector.postgresql.PostgresConnector",
        "plugin.name": "pgoutput",
        "database.hostname": os.environ["PGHOST"],
        "database.port": os.environ["PGPORT"],
        "database.user": os.environ["PGUSER"],
        "database.password": os.environ["PGPASSWORD"],
        "database.dbname": os.environ["PGDATABASE"],
        "topic.prefix": "shop",
        "topic.creation.default.partitions": "3",
        "topic.creation.default.replication.factor": "1",
        "topic.creation.default.cleanup.policy": "compact",
    }
    for side in ("key", "value"):
        settings[f"{side}.converter"] = "io.confluent.connect.avro.AvroConverter"
        settings[f"{side}.converter.schema.registry.url"] = REGISTRY
    wait_until("Connect takes the connector", lambda: call("PUT", f"{CONNECTOR}/config", settings))
    admin = AdminClient({"bootstrap.servers": BROKERS})
    wait_until("the topic exists", lambda: TOPIC in admin.list_topics(timeout=60).topics)


def start_bridge() -> subprocess.Popen[bytes]:
    command = ["compound", "bridge", "--input", TOPIC, "--output", OUTPUT]
    command += ["--target", f"{TOPIC}-value@1", "--key-target", f"{TOPIC}-key@1"]
    print("$", *command)
    return subprocess.Popen(command, env=os.environ | {"COMPOUND_LOG": "error"})


def review() -> None:
    """Does what a person would: reads each proposal, approves it, and restarts a stopped task."""
    for listed in reversed(call("GET", f"{REGISTRY}/api/v1/mappings?status=proposed")):
        url = f"{REGISTRY}/api/v1/mappings/{listed['id']}"
        mapping = call("GET", url)
        print(f"Approving mapping {mapping['id']} of {mapping['subject']}:")
        for line in mapping["stl"].splitlines():
            if not line.startswith(("--", "MATCH", "COPY", "KEEP")):
                print("   ", line)
        call("POST", f"{url}/approve", {"revision": mapping["revision"]})
    call("POST", f"{CONNECTOR}/restart?includeTasks=true&onlyFailed=true")


class OldConsumer:
    """It has only Confluent's client, and knows only the first version of the table.

    It keeps the last row under the bytes of each key, as a compacted topic or a state store does.
    """

    def __init__(self) -> None:
        registry = SchemaRegistryClient({"url": REGISTRY})
        self.read = AvroDeserializer(registry, registry.get_version(f"{TOPIC}-value", 1).schema)
        settings = {"bootstrap.servers": BROKERS, "auto.offset.reset": "earliest"}
        self.consumer = Consumer(settings | {"group.id": "billing"})
        admin = AdminClient({"bootstrap.servers": BROKERS})
        wait_until("the output exists", lambda: OUTPUT in admin.list_topics(timeout=60).topics)
        self.consumer.subscribe([OUTPUT])
        self.rows: dict[bytes, Row] = {}

    def read_on(self) -> list[Row]:
        for message in self.consumer.consume(100, 0.2):
            key = message.key()
            if key is None:
                raise SystemExit(f"the consumer failed: {message.error()}")
            change: Any = self.read(
                message.value(), SerializationContext(OUTPUT, MessageField.VALUE)
            )
            if change is None:
                self.rows.pop(key, None)
            elif change["op"] == "d":
                print(f"The consumer reads the deletion of order {change['before']['id']}")
            else:
                print(f"The consumer reads {change['after']}")
                self.rows[key] = change["after"]
        return sorted(self.rows.values(), key=lambda row: row["id"])

    def follow(self, old_columns: str) -> None:
        """Waits until its copy equals the table, as SQL gives that in the old shape."""
        query = f"SELECT json_agg(it) FROM (SELECT {old_columns} FROM orders ORDER BY id) it"
        table: list[Row] = json.loads(psql(query))

        def is_equal() -> bool:
            review()
            return self.read_on() == table

        wait_until(f"the consumer has {table}", is_equal)


def step(title: str, *statements: str) -> None:
    print(f"\n# {title}")
    for statement in statements:
        print(f"{statement};")
        psql(statement)


def main(cleanup: ExitStack) -> None:
    step(
        "A table of orders, in cents",
        "CREATE TABLE orders (id int PRIMARY KEY, customer text NOT NULL, total_cents int NOT NULL)",
        "INSERT INTO orders VALUES (1, 'North', 1250), (2, 'South', 499), (3, 'East', 10000)",
    )
    mapped = {"evolution": "mapped", "compatibility": "FULL"}
    wait_until("the registry answers", lambda: call("PUT", f"{REGISTRY}/config", mapped))
    start_debezium()
    bridge = cleanup.enter_context(start_bridge())
    cleanup.callback(bridge.terminate)
    consumer = OldConsumer()
    cleanup.callback(consumer.consumer.close)
    consumer.follow("*")

    step(
        "A column is renamed",
        "ALTER TABLE orders RENAME customer TO customer_name",
        "INSERT INTO orders VALUES (4, 'West', 75)",
    )
    consumer.follow("id, customer_name AS customer, total_cents")

    step(
        "Cents become a decimal",
        "ALTER TABLE orders ALTER total_cents TYPE numeric(10, 2) USING total_cents / 100.0",
        "ALTER TABLE orders RENAME total_cents TO total",
        "UPDATE orders SET total = 19.99 WHERE id = 1",
    )
    old_columns = "id, customer_name AS customer, (total * 100)::int AS total_cents"
    consumer.follow(old_columns)

    step(
        "The key widens",
        "ALTER TABLE orders ALTER id TYPE bigint",
        "UPDATE orders SET total = 5.01 WHERE id = 2",
        "INSERT INTO orders VALUES (5, 'North', 0.07)",
    )
    consumer.follow(old_columns)

    step(
        "Rows that were written under the old key are deleted",
        "DELETE FROM orders WHERE id IN (1, 3)",
    )
    consumer.follow(old_columns)
    print("\nThe consumer's copy equals the table:", *consumer.read_on(), sep="\n")


if __name__ == "__main__":
    with ExitStack() as stack:
        main(stack)
