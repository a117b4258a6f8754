import json
import signal
import time

from bridges import BridgeTest, decoded, headers
from confluent_kafka import TopicPartition

from registry import avro, frame, record

COMPACTED = {"cleanup.policy": "compact", "segment.ms": 100, "min.cleanable.dirty.ratio": 0}


class Keys(BridgeTest):
    def setUp(self):
        super().setUp()
        self.create(self.input, {"cleanup.policy": "compact"})
        self.subject = f"{self.input}-key"
        self.convert = ("--key-target", f"{self.subject}@1")
        self.narrow = self.register(self.subject, record("Key", id="int"))

    def widen(self):
        wide = self.register(self.subject, record("Key", id="long"))
        self.approve(wide, self.narrow, "COPY id\nCAST id TO int")
        return wide

    def row(self, version, number, km):
        value = None if km is None else self.trip(km)["value"]
        return {"key": avro(version, {"id": number}), "value": value}

    def test_a_row_keeps_its_key_partition_and_order_so_that_its_tombstone_compacts_it(self):
        self.create(self.output, COMPACTED)
        wide, numbers = self.widen(), range(40)
        # One partition has a long way to go, and every record has the same time.
        rows = [self.row(self.narrow, 0, km) for km in range(20_000)]
        rows += [self.row(self.narrow, it, 1) for it in numbers]
        rows += [self.row(wide, it, 2 if it % 2 else None) for it in numbers]
        rows += [self.row(wide, 2**40, None)]
        self.produce(*(it | {"timestamp": 1_700_000_000_000} for it in rows))
        before = {it.key(): it.partition() for it in self.records(self.input)}
        for _ in range(2):
            self.bridge(*self.convert)
        self.wait_for_commits(len(rows))

        def is_compacted():
            # A segment is cleaned only once a later one is written.
            later = [self.row(self.narrow, it, 0) for it in range(100, 140)]
            self.produce(*later)
            written = self.records(self.output)
            kept = [it for it in written if decoded(self.narrow, it.key())["id"] in numbers]
            return len(kept) == len(numbers) and kept

        kept = {it.key(): (it.partition(), it.value()) for it in self.wait(is_compacted)}
        keys = [avro(self.narrow, {"id": it}) for it in numbers]
        values = [None, avro(self.metres, {"metres": 2000})] * 20
        self.assertEqual(
            kept, {key: (before[key], it) for key, it in zip(keys, values, strict=True)}
        )
        error = headers(self.written(1, self.dead_letters)[0])["compound.error"]
        self.assertTrue(error.startswith(b"the key: "), error)

    def test_neither_a_timestamp_nor_an_open_transaction_lets_a_new_key_overtake(self):
        wide, now = self.widen(), int(time.time() * 1000)
        other = self.producer(**{"transactional.id": self.input})
        other.init_transactions()
        other.begin_transaction()
        other.produce(self.input, partition=0, timestamp=now, **self.row(self.narrow, 9, 1))
        other.flush()
        self.produce(
            self.row(self.narrow, 1, 1) | {"partition": 0, "timestamp": now - 2000},
            self.row(wide, 1, None) | {"partition": 1, "timestamp": now - 1000},
        )
        self.wait_for_log(self.bridge(*self.convert), "not yet past their earlier keys")
        time.sleep(3)
        other.commit_transaction()
        key = avro(self.narrow, {"id": 1})
        deleted = [it.value() is None for it in self.written(3) if it.key() == key]
        self.assertEqual(deleted, [False, True])

    def test_a_partition_that_retention_has_emptied_holds_up_no_other(self):
        self.input += "-deleting"
        self.create(self.input)
        self.produce(self.row(self.narrow, 1, 1) | {"partition": 0})
        bridge = self.bridge(*self.convert, "--subject", self.km["subject"])
        self.written_by(bridge, 1)
        self.produce(self.row(self.narrow, 1, 2) | {"partition": 0})
        for deletion in self.admin.delete_records([TopicPartition(self.input, 0, 2)]).values():
            deletion.result()
        self.produce(self.row(self.widen(), 2, 1) | {"partition": 1})
        bridge = self.bridge(*self.convert, "--subject", self.km["subject"])
        self.written_by(bridge, 3)
        self.assertIn("no longer has the offsets 1 to 1", bridge.log())

    def written_by(self, bridge, offsets):
        self.wait_for_commits(offsets)
        bridge.end(signal.SIGTERM)

    def test_keys_that_would_come_out_twice_are_refused_at_the_start(self):
        old = [self.row(self.narrow, it, 1) | {"timestamp": 1} for it in range(3000)]
        self.produce(*old, self.row(self.widen(), 1, 2))
        self.written_by(self.bridge("--keep-keys"), 3001)
        self.refused("is not in the schema of --key-target", *self.convert)
        self.refused("so name a version", "--key-target", f"{self.subject}#app")
        self.output += "-new"
        self.refused("a deleted entity may return", *self.convert, "--from", "0")

    def test_a_second_version_of_the_key_is_not_copied_unasked(self):
        self.produce(*(self.row(self.narrow, it, 1) for it in range(20)), partitioner="consistent")
        bridge = self.bridge()
        self.wait_for_commits(20)
        wide = self.widen()
        self.produce(*(self.row(wide, it, 2) for it in range(20)), partitioner="consistent")
        self.wait_for_log(bridge, f"--key-target {self.subject}@1")
        self.assertEqual(bridge.end(signal.SIGTERM), 0)
        self.refused("has several versions")
        self.refused("is not where --partitioner puts it", *self.convert)
        self.refused("is not in the schema of --key-target", "--key-target", f"{self.subject}@2")
        places = {it.key(): it.partition() for it in self.written(20)}

        self.bridge(*self.convert, "--partitioner", "crc32")
        written = self.written(40)
        self.assertEqual({(it.key(), it.partition()) for it in written}, set(places.items()))
        self.assertEqual(sum("compound.key.mappings" in headers(it) for it in written), 20)

    def test_keys_are_copied_on_request(self):
        row = self.row(self.widen(), 1, 1)
        self.produce(row)
        self.bridge("--keep-keys")
        self.wait_for_commits(1)
        self.assertEqual(self.written(1)[0].key(), row["key"])

    def test_a_mapping_that_may_merge_or_split_entities_is_refused(self):
        tenant = self.register(self.subject, record("Key", id="int", tenant="string"))
        exact = self.register(self.subject, record("Key", id="double"))
        self.approve(tenant, self.narrow, "COPY id\nDELETE tenant")
        self.approve(exact, self.narrow, "COPY id\nCAST id TO int")
        self.approve(self.narrow, tenant, "COPY id\nADD tenant TYPE string\nDEFAULT tenant TO 'a'")
        text = self.register(self.subject, record("Key", id="string"))
        self.approve(text, self.narrow, "COPY id\nCAST id TO int")
        self.produce(
            self.trip(1, 3, key=avro(text, {"id": "007"})),
            self.trip(1, 0, key=avro(tenant, {"id": 1, "tenant": "a"})),
            self.trip(1, 1, key=avro(exact, {"id": 1.5})),
        )
        bridge = self.bridge(*self.convert)
        self.wait_for_log(bridge, "drops `tenant`, so two entities may get one key")
        self.wait_for_log(bridge, "rounds `id`")
        self.wait_for_log(bridge, "several spellings from `id`")
        bridge.end(signal.SIGTERM)
        self.assertEqual(self.records(self.output), [])
        self.produce(self.trip(1, 2, key=avro(self.narrow, {"id": 1})))
        bridge = self.bridge("--key-target", f"{self.subject}@2")
        self.wait_for_log(bridge, "fills a field that old keys lack")

    def test_a_json_key_has_one_spelling(self):
        def schema(**properties):
            return {"type": "object", "properties": properties, "required": list(properties)}

        number, text = {"type": "integer"}, {"type": "string"}
        old = self.register("keys", schema(id=number, zone=text), "JSON")
        new = self.register("keys", schema(zone=text, number=number), "JSON")
        self.approve(new, old, "RENAME number TO id\nCOPY zone")
        keys = [
            frame(old) + json.dumps({"id": 1, "zone": "é"}).encode(),
            frame(old) + '{"zone":"é","id":1}'.encode(),
            frame(new) + json.dumps({"zone": "é", "number": 1}).encode(),
        ]
        self.produce(*(self.trip(1, key=it) for it in keys))
        self.call("DELETE", f"/subjects/{self.subject}")
        self.call("DELETE", f"/subjects/{self.subject}?permanent=true")
        self.bridge("--key-target", "keys@1")
        self.wait_for_commits(3)
        self.assertEqual(len({it.key() for it in self.written(3)}), 1)
