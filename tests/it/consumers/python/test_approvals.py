import asyncio
import json
import multiprocessing
from concurrent.futures import ThreadPoolExecutor
from threading import current_thread, main_thread

from compound_registry import (
    AsyncDeserializer,
    BadRecord,
    Counters,
    Deserializer,
    NotApproved,
    RegistryAway,
    Unusable,
)

from registry import RegistryTest, avro, eventually, frame, outcome, record


class Approvals(RegistryTest):
    def setUp(self):
        super().setUp()
        self.trips()
        self.message = avro(self.km, {"km": 2})

    def reader(self, target="trips-value@1", **settings):
        return Deserializer(self.url, target, revalidate_seconds=0.05, **settings)

    def correct(self):
        edit = {"revision": 1, "stl": "RENAME km TO metres\nSCALE metres BY 1001"}
        self.decide(self.call("PUT", f"/api/v1/mappings/{self.mapping['id']}", edit), "approve")

    def test_a_revocation_and_a_correction_need_no_restart(self):
        read = self.reader()
        self.assertEqual(read(self.message), {"metres": 2000})
        self.decide(self.mapping, "revoke")
        eventually(lambda: outcome(read, self.message) is NotApproved)
        self.assertEqual(read(avro(self.metres, {"metres": 1})), {"metres": 1})
        self.correct()
        eventually(lambda: outcome(read, self.message) == {"metres": 2002})

    def test_it_is_listed_as_running_and_logs_a_deprecation(self):
        read = self.reader(name="billing")
        read(self.message)
        [listed] = self.call("GET", "/api/v1/consumers")["consumers"]
        self.assertEqual((listed["name"], listed["version"]), ("billing", 1))
        self.assertRegex(listed["library"], "^python/")
        notice = {"date": "2027-03-31", "reason": "100%s of readers use km"}
        with self.assertLogs("compound_registry", "WARNING") as logs:
            self.call("PUT", "/api/v1/subjects/trips-value/versions/1/deprecation", notice)
            eventually(lambda: logs.output)
            self.assertEqual(read(avro(self.metres, {"metres": 1})), {"metres": 1})
        [line] = logs.output
        self.assertIn(f"after 2027-03-31: {notice['reason']}", line)

    def test_an_outage_stops_only_what_is_new(self):
        bundles = self.folder / "bundles"
        read = self.reader(bundle_dir=bundles)
        read(self.message)
        self.stop()
        eventually(lambda: read.counters.failed_requests > 1)
        self.assertEqual(read(self.message), {"metres": 2000})
        self.assertIs(outcome(read, avro(self.metres, {"metres": 1})), RegistryAway)
        self.assertIs(outcome(self.reader(), self.message), RegistryAway)
        read = self.reader(bundle_dir=bundles)
        self.assertEqual(read(self.message), {"metres": 2000})
        elsewhere = Deserializer(f"{self.url}/other", "trips-value@1", bundle_dir=bundles)
        self.assertIs(outcome(elsewhere, self.message), RegistryAway)

        self.start()
        self.decide(self.mapping, "revoke")
        eventually(lambda: outcome(read, self.message) is NotApproved)
        eventually(lambda: not list(bundles.iterdir()))

    def test_a_saved_bundle_does_not_replace_a_correction_that_came_meanwhile(self):
        bundles = self.folder / "bundles"
        Deserializer(self.url, "trips-value@1", bundle_dir=bundles)(self.message)
        [file] = bundles.iterdir()
        outdated = file.read_bytes()
        self.correct()

        def token(_):
            if current_thread() is main_thread():
                eventually(lambda: file.read_bytes() != outdated)
                file.write_bytes(outdated)  # As it would stay in a read-only folder.
                raise RegistryAway("timed out")
            return {"bearer.auth.token": "any"}

        registry = {
            "url": self.url,
            "bearer.auth.credentials.source": "CUSTOM",
            "bearer.auth.custom.provider.function": token,
        }
        read = Deserializer(registry, "trips-value@1", bundle_dir=bundles, revalidate_seconds=0.5)
        self.assertEqual(read(self.message), {"metres": 2002})

    def test_several_event_types_a_declared_consumer_and_a_context(self):
        stops = self.register("stops", record("Stop", name="string", zone="int"))
        self.call(
            "PUT",
            "/api/v1/subjects/stops/consumers/map",
            {"schema": json.dumps(record("Stop", name="string"))},
        )
        other = self.register("fares", record("Fare", cents="int"))
        read = self.reader(["trips-value@1", "stops#map"])
        stop, fare = avro(stops, {"name": "Pier", "zone": 1}), avro(other, {"cents": 5})
        self.assertEqual(read(self.message), {"metres": 2000})
        self.assertEqual(read(stop), {"name": "Pier"})
        self.assertEqual(read(fare), {"cents": 5})
        self.assertIs(outcome(read, b"\0\0\0\1\0\0"), BadRecord)
        self.assertEqual(read.counters, Counters(2, 1, 1, 0, 0))
        self.assertEqual(read.convert(fare), fare)
        self.assertIs(outcome(read.convert, stop), Unusable)
        self.assertEqual(read.convert(stop, framed=False), b"\x08Pier")

        # Its ids are those of other schemas in the default context.
        miles = self.register(":.uk:trips-value", record("Trip", miles="long"))
        in_url = Deserializer(f"{self.url}/contexts/.uk", "trips-value@1")
        for read in (self.reader(":.uk:trips-value@1"), in_url):
            self.assertEqual(read(avro(miles, {"miles": 3})), {"miles": 3})

    def test_a_saved_bundle_that_no_message_needs_is_revoked_too(self):
        bundles = self.folder / "bundles"
        Deserializer(self.url, "trips-value@1", bundle_dir=bundles)(self.message)
        self.decide(self.mapping, "revoke")
        read = self.reader(bundle_dir=bundles)
        eventually(lambda: not list(bundles.iterdir()))
        self.assertIs(outcome(read, self.message), NotApproved)

    def test_a_saved_bundle_is_not_used_once_the_registry_has_refused_it(self):
        bundles = self.folder / "bundles"
        read = self.reader(bundle_dir=bundles)
        read(self.message)
        (saved,) = bundles.iterdir()
        content = saved.read_bytes()
        self.decide(self.mapping, "revoke")
        eventually(lambda: not saved.exists())
        self.stop()
        # As in a folder from which nothing can be deleted.
        saved.write_bytes(content)
        self.assertIs(
            eventually(lambda: (it := outcome(read, self.message)) != NotApproved and it),
            RegistryAway,
        )

    def test_a_message_too_large_to_map_is_no_bad_record(self):
        levels = "".join(
            f"message M{n} {{ M{n + 1} a = 1; M{n + 1} b = 2; M{n + 1} c = 3; }}" for n in range(12)
        )
        text = f'syntax = "proto3"; message First {{}} {levels} message M12 {{ int64 n = 1; }}'
        large = frame(self.register("large", text, "PROTOBUF"))
        self.assertIs(outcome(self.reader().convert, large + b"\2\2"), Unusable)
        self.assertIs(outcome(self.reader().convert, large + b"\2\x7e"), BadRecord)

    def test_a_schema_of_two_targets_is_refused(self):
        self.register("copy", self.km["schema"])
        self.assertIs(outcome(self.reader(["copy@1", "trips-value@1"]), self.message), Unusable)

    def test_a_wrong_target_is_never_the_fault_of_a_message(self):
        for target in ("trips-value@9", "trips-value@0", "trip@1", "trips-value#nobody"):
            self.assertIs(outcome(self.reader(target), self.message), Unusable, target)
        for target in ("trips-value", "trips-value@latest", [], ["a@1", "a@2"]):
            self.assertIs(outcome(self.reader, target), Unusable, target)

    def test_threads_share_one(self):
        read = self.reader()

        def total(start):
            return sum(
                read(avro(self.km, {"km": it}))["metres"] for it in range(start, start + 500)
            )

        with ThreadPoolExecutor(8) as pool:
            self.assertEqual(sum(pool.map(total, range(0, 4000, 500))), sum(range(4000)) * 1000)

    def test_a_forked_child_sees_a_revocation(self):
        read = self.reader()
        read(self.message)

        def child():
            assert read(self.message) == {"metres": 2000}
            self.decide(self.mapping, "revoke")
            eventually(lambda: outcome(read, self.message) is NotApproved)

        process = multiprocessing.get_context("fork").Process(target=child)
        process.start()
        process.join()
        self.assertEqual(process.exitcode, 0)

    def test_asyncio(self):
        async def consume():
            read = AsyncDeserializer(self.url, "trips-value@1")
            records = await asyncio.gather(read(self.message), read(None), read(self.message))
            return records, (await read.table([self.message])).to_pylist()

        trip = {"metres": 2000}
        self.assertEqual(asyncio.run(consume()), ([trip, None, trip], [trip]))
