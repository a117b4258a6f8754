import signal

from bridges import BridgeTest, headers

SECOND = 1_700_000_000_000  # 2023-11-14T22:13:20Z
FOR_EVER = {"retention.ms": -1}


class Replay(BridgeTest):
    def replay(self, *flags):
        bridge = self.bridge(*flags)
        self.assertEqual(bridge.end(), 0, bridge.log())

    def test_a_range_is_written_again_beside_the_running_bridge(self):
        self.create(self.input, FOR_EVER)
        self.produce(*(self.trip(it, it % 2, timestamp=SECOND + it * 1000) for it in range(6)))
        self.bridge()
        self.wait_for_commits(6)
        self.correct("SCALE metres BY 10")
        self.replay("--from", "2023-11-14T22:13:21Z", "--until", "2023-11-14T23:13:24+01:00")
        self.assertEqual(self.distances(9), [0, 2000, 4000, 20, 1000, 3000, 5000, 10, 30])
        self.replay("--from", "1:2")
        self.replay("--until", "1")
        self.replay("--from", "2030-01-01T00:00:00Z")
        self.assertEqual(self.distances(12)[-3:], [30, 50, 10])
        made = [headers(it) for it in self.written(12)]
        again = [it["compound.source"] for it in made if it["compound.mappings"].endswith(b"@2")]
        self.assertEqual(again, [b"0:1", b"0:0", b"1:0", b"1:1", b"1:2", b"1:0"])
        self.assertEqual(self.commits(), [3, 3, 0, 0])

    def test_dead_letters_are_tried_again_once_each(self):
        self.create(self.input, FOR_EVER)
        own = {"headers": [("trace", b"a")], "timestamp": SECOND}
        self.produce(self.trip(2**60, 2, **own), {"value": b"bad", "partition": 1})
        self.bridge()
        self.wait_for_commits(2)
        self.written(2, self.dead_letters)
        self.correct("SCALE metres BY 2")
        own, self.output = self.output, f"{self.input}-other"
        self.replay("--replay-dead-letters", "--dead-letters", self.dead_letters)
        self.assertEqual(self.records(self.output), [])
        self.output = own
        for _ in range(2):
            self.replay("--replay-dead-letters")
        self.assertEqual(self.distances(1), [2**61])
        (mended,) = self.written(1)
        self.assertEqual((mended.partition(), mended.timestamp()[1]), (2, SECOND))
        self.assertEqual(list(headers(mended)), ["trace", "compound.mappings", "compound.source"])
        *still_bad, _ = self.written(4, self.dead_letters)
        self.assertEqual([it.headers() for it in still_bad], [still_bad[0].headers()] * 3)

    def test_no_replay_leaves_an_old_value_in_a_compacted_topic(self):
        self.create(self.input, {"cleanup.policy": "compact"})
        self.produce(*(self.trip(it, key=b"k") for it in (1, 2, 3)))
        bridge = self.bridge()
        self.wait_for_commits(3)
        self.refused("Stop the bridges", "--from", "0")
        bridge.end(signal.SIGTERM)
        self.refused("Leave out --until", "--until", "2")
        self.refused("Replay the input with --from", "--replay-dead-letters")
        self.correct("SCALE metres BY 10")
        self.replay("--from", "1")
        self.assertEqual(self.distances(5), [1000, 2000, 3000, 20, 30])
