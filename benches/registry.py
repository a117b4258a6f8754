#!/usr/bin/env python3
"""Times a release build of the registry: its start, its reads and its writes, empty and full.

Needs Linux, wrk and nginx, and psql for --postgres. A request's cost is the server's CPU time,
which holds up on a machine that the load generator shares.
"""

import argparse
import csv
import hashlib
import http.client
import io
import json
import re
import socket
import sqlite3
import statistics
import subprocess
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

VERSIONS_PER_SUBJECT = 10
REGISTRATIONS = 500
ROUNDS = 3
ROWS_AT_ONCE = 50_000
IDLE_SECONDS = 10

Row = tuple[str | int | None, ...]


def schema(subject: int, version: int) -> str:
    """Canonical Avro of about 1 KB. Each version adds an optional field."""
    fields = [
        {"name": f"measurement_{number}", "type": ["null", "double"], "default": None}
        for number in range(10 + version)
    ]
    record = {"type": "record", "name": f"Event{subject}", "namespace": "shop", "fields": fields}
    return json.dumps(record, separators=(",", ":"))


def tables(ids: range, per_subject: int) -> dict[str, list[Row]]:
    """The rows that as many registrations would leave, which would take minutes to send."""
    rows: dict[str, list[Row]] = {"schemas": [], "versions": [], "changes": []}
    for id_ in ids:
        subject, older = divmod(id_ - 1, per_subject)
        text = schema(subject, older + 1)
        guid = str(uuid.UUID(bytes=hashlib.md5(text.encode()).digest()))
        rows["schemas"].append((".", id_, guid, "AVRO", text, None, None))
        rows["versions"].append((".", f"s{subject}", older + 1, id_, 0, 0))
        # A replica that starts later never reads the detail of these.
        rows["changes"].append((id_, 0, "anonymous", "register", f"s{subject}", "[]"))
    return rows


def psql(url: str, command: str, data: str = "") -> None:
    subprocess.run(["psql", "-qX", "-c", command, url], input=data, text=True, check=True)


@contextmanager
def database(postgres: str | None, folder: Path) -> Iterator[str]:
    name = f"compound_bench_{uuid.uuid4().hex}"
    if postgres is None:
        yield f"sqlite://{folder}/{name}.db"
        return
    psql(postgres, f"CREATE DATABASE {name}")
    try:
        yield urlsplit(postgres)._replace(path=f"/{name}").geturl()
    finally:
        psql(postgres, f"DROP DATABASE {name} WITH (FORCE)")


def insert(url: str, table: str, rows: list[Row]) -> None:
    if url.startswith("sqlite://"):
        with closing(sqlite3.connect(url.removeprefix("sqlite://"))) as file, file:
            marks = ", ".join("?" * len(rows[0]))
            file.executemany(f"INSERT INTO {table} VALUES ({marks})", rows)
    else:
        data = io.StringIO()
        csv.writer(data).writerows(rows)
        psql(url, f"COPY {table} FROM STDIN (FORMAT csv)", data.getvalue())


def fill(url: str, versions: int, per_subject: int = VERSIONS_PER_SUBJECT) -> None:
    insert(url, "contexts", [(".", versions, 0)])
    ids = range(1, versions + 1)
    for first in range(0, versions, ROWS_AT_ONCE):
        for table, rows in tables(ids[first : first + ROWS_AT_ONCE], per_subject).items():
            insert(url, table, rows)


def cpu_seconds(process: subprocess.Popen[bytes]) -> float:
    # Linux numbers another process's CPU clock after its pid.
    return time.clock_gettime((~process.pid << 3) | 2)


def peak_megabytes(process: subprocess.Popen[bytes]) -> float:
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6


class Server:
    """A process that answers HTTP on `port`. It is ready once this is made."""

    def __init__(self, command: list[str], port: int) -> None:
        started = time.perf_counter()
        self.port, self.last_call = port, time.monotonic()
        self.process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
        while self.process.poll() is None:
            self.connection = http.client.HTTPConnection("127.0.0.1", port)
            with suppress(ConnectionRefusedError):
                self.call("/health/ready")
                self.seconds_to_start = time.perf_counter() - started
                return
            time.sleep(0.01)
        raise SystemExit(f"{' '.join(command)} ended")

    def call(self, path: str, body: str | None = None, method: str = "POST") -> bytes:
        # The server closes a connection that stays idle.
        if time.monotonic() - self.last_call > IDLE_SECONDS:
            self.connection.close()
        self.last_call = time.monotonic()
        self.connection.request(method if body else "GET", path, body)
        reply = self.connection.getresponse()
        content = reply.read()
        if reply.status != 200:
            raise RuntimeError(f"{path}: {reply.status} {content!r}")
        return content

    def cpu_seconds(self) -> float:
        return cpu_seconds(self.process)

    def peak_megabytes(self) -> float:
        return peak_megabytes(self.process)

    def microseconds_each(self, path: str, body: str | None, folder: Path) -> float:
        script = folder / "request.lua"
        script.write_text(f"wrk.method = 'POST'; wrk.body = [==[{body}]==]" if body else "")
        url = f"http://127.0.0.1:{self.port}{path}"
        before = self.cpu_seconds()
        load = ["wrk", "--threads=1", "--connections=16", "--duration=2s", f"--script={script}"]
        report = subprocess.check_output([*load, url], text=True)
        count = re.search(r"(\d+) requests in", report)
        if count is None or "Non-2xx" in report:
            raise RuntimeError(report)
        return (self.cpu_seconds() - before) * 1e6 / int(count[1])

    def close(self) -> None:
        self.process.terminate()
        self.process.wait()


def unused_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def registry(binary: str, url: str, *flags: str) -> closing[Server]:
    port = unused_port()
    command = [binary, "serve", f"--listen=127.0.0.1:{port}", f"--database-url={url}", *flags]
    return closing(Server(command, port))


def nginx(reply: bytes, folder: Path) -> closing[Server]:
    """One process that answers every request with `reply`, from memory."""
    port = unused_port()
    text = reply.decode().replace("\\", "\\\\")
    kinds = ["client_body", "fastcgi", "proxy", "scgi", "uwsgi"]
    lines = [
        "daemon off; master_process off; pid pid; events {} http {",
        *(f"{kind}_temp_path {folder};" for kind in kinds),
        "access_log off; keepalive_requests 1000000000;",
        f"server {{ listen 127.0.0.1:{port}; return 200 '{text}'; }} }}",
    ]
    (folder / "nginx.conf").write_text("\n".join(lines))
    return closing(Server(["nginx", "-e", "stderr", "-p", str(folder), "-c", "nginx.conf"], port))


def request(text: str) -> str:
    return json.dumps({"schema": text})


def time_registrations(empty: Server, full: Server) -> None:
    """The two take turns, so that a busy moment slows both."""
    seconds: dict[Server, list[float]] = {empty: [], full: []}
    cpu = {server: server.cpu_seconds() for server in seconds}
    for number in range(REGISTRATIONS):
        subject, older = divmod(number, VERSIONS_PER_SUBJECT)
        body = request(schema(subject, older + 1).replace("Event", "Fresh"))
        for server, times in seconds.items():
            started = time.perf_counter()
            server.call(f"/subjects/new{subject}/versions", body)
            times.append(time.perf_counter() - started)
    for name, server in [("empty", empty), ("full", full)]:
        median = statistics.median(seconds[server]) * 1e3
        cost = (server.cpu_seconds() - cpu[server]) * 1e3 / REGISTRATIONS
        print(f"registration, {name:5}     {median:6.2f} ms median, {cost:.2f} ms of CPU")


def time_reads(server: Server, folder: Path) -> None:
    stored = schema(0, VERSIONS_PER_SUBJECT)
    reformatted = json.dumps(json.loads(stored), indent=2)
    following = schema(0, VERSIONS_PER_SUBJECT + 1)
    by_id = f"/schemas/ids/{VERSIONS_PER_SUBJECT}"
    with nginx(server.call(by_id), folder) as peer:
        requests = {
            "nginx, the same bytes": (peer, by_id, None),
            "by id": (server, by_id, None),
            "latest version": (server, "/subjects/s0/versions/latest", None),
            "lookup": (server, "/subjects/s0", request(stored)),
            "lookup, reformatted": (server, "/subjects/s0", request(reformatted)),
            "repeated registration": (server, "/subjects/s0/versions", request(stored)),
            "compatibility": (server, "/compatibility/subjects/s0/versions", request(following)),
        }
        rounds = [
            [
                target.microseconds_each(path, body, folder)
                for target, path, body in requests.values()
            ]
            for _ in range(ROUNDS)
        ]
    costs = [statistics.median(samples) for samples in zip(*rounds, strict=True)]
    for name, cost in zip(requests, costs, strict=True):
        print(f"{name:23} {cost:6.1f} µs of CPU, {costs[0] / cost:.2f} x nginx")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", default="target/release/compound")
    parser.add_argument("--versions", type=int, default=100_000, help="in the full registry")
    parser.add_argument("--postgres", metavar="URL", help="a server to make two databases on")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        urls = [stack.enter_context(database(options.postgres, folder)) for _ in range(2)]
        # Its start makes the tables.
        with registry(options.binary, urls[1]):
            pass
        fill(urls[1], options.versions)
        empty, full = (stack.enter_context(registry(options.binary, url)) for url in urls)
        full.call(f"/schemas/ids/{options.versions}")
        print(
            f"start, {options.versions} versions  {full.seconds_to_start:6.2f} s, "
            f"{full.cpu_seconds():.2f} s of CPU, {full.peak_megabytes():.0f} MB"
        )
        time_registrations(empty, full)
        time_reads(full, folder)
        print(f"peak memory             {full.peak_megabytes():6.0f} MB")


if __name__ == "__main__":
    main()
