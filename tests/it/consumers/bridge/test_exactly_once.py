import signal
import time
from concurrent.futures import ThreadPoolExecutor

from bridges import PARTITIONS, BridgeTest, headers

RECORDS = 100_000
QUICK = ("-X", "consumer.session.timeout.ms=4000")


class ExactlyOnce(BridgeTest):
    def test_two_instances_with_kills_rebalances_and_a_broker_restart(self):
        self.create(self.input)
        producer = self.producer(**{"message.timeout.ms": 0})
        values = [b"bad" if it % 997 == 0 else self.trip(it)["value"] for it in range(RECORDS)]
        running = [self.bridge(*QUICK) for _ in range(2)]

        def feed(numbers):
            for number in numbers:
                producer.produce(self.input, values[number], partition=number % PARTITIONS)
                if number % 100 == 0:
                    time.sleep(0.02)
            producer.flush()

        def replace(how):
            running.pop(0).end(how)
            running.append(self.bridge(*QUICK))

        def freeze():
            """It wakes in the middle of a transaction, with partitions that it has lost."""
            running[0].process.send_signal(signal.SIGSTOP)
            self.wait(lambda: "[0, 1, 2, 3]" in self.assignment(running[1]))
            running[0].process.send_signal(signal.SIGCONT)

        troubles = [
            lambda: replace(signal.SIGKILL),
            lambda: replace(signal.SIGTERM),
            freeze,
            self.broker.restart,
            lambda: replace(signal.SIGKILL),
        ]
        size = RECORDS // len(troubles)
        for start, trouble in zip(range(0, RECORDS, size), troubles, strict=True):
            self.wait(lambda: all(self.assignment(it).count(",") == 1 for it in running))
            with ThreadPoolExecutor(1) as thread:
                feeding = thread.submit(feed, range(start, start + size))
                self.wait(lambda start=start: sum(self.commits()) > start + 1000)
                trouble()
                feeding.result()
        self.wait_for_commits(RECORDS)

        in_order = sorted(range(RECORDS), key=lambda it: it % PARTITIONS)
        good = [it * 1000 for it in in_order if it % 997]
        self.assertTrue(self.distances(len(good)) == good)
        bad = [it // PARTITIONS for it in in_order if it % 997 == 0]
        dead = self.written(len(bad), self.dead_letters)
        self.assertEqual([int(headers(it)["compound.offset"]) for it in dead], bad)
        self.assertEqual([it.process.poll() for it in running], [None, None])

    def assignment(self, bridge):
        lines = [it for it in bridge.log().splitlines() if "reading the partitions" in it]
        return lines[-1] if lines else ""
