"""Writes a release's fixtures: freeze.py BINARY FOLDER EMPTY_POSTGRES_URL. FOLDER has stl/."""

import json
import re
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path

BINARY, FOLDER, POSTGRES = sys.argv[1], Path(sys.argv[2]), sys.argv[3]
PROPOSAL_LIFETIME = "8766000h"
GRANTS = {
    "admin": ["admin"],
    "team": ["register=readings", "approve=readings", "read=:.lab:*", "llm"],
    "revoked": ["read"],
}
# Sentences and links for people, which a later release may put differently, and what moves by itself.
WORDING = {"message", "help", "details", "warnings", "url", "deliveredUpTo"}


def compound(*arguments):
    return subprocess.check_output([BINARY, *map(str, arguments)], text=True)


def without_wording(value):
    if isinstance(value, dict):
        return {key: without_wording(it) for key, it in value.items() if key not in WORDING}
    return [without_wording(it) for it in value] if isinstance(value, list) else value


class Server:
    def __init__(self, address, secrets):
        self.address, self.secrets = address, secrets

    def send(self, method, path, body=None, key="admin"):
        with closing(HTTPConnection(self.address)) as connection:
            headers = {"Authorization": f"Bearer {self.secrets[key]}"}
            connection.request(method, path, body and json.dumps(body), headers)
            return json.load(connection.getresponse())

    def ok(self, *request, **options):
        reply = self.send(*request, **options)
        assert not (isinstance(reply, dict) and "error_code" in reply), (request, reply)
        return reply

    def register(self, subject, body):
        return self.ok("POST", f"/subjects/{subject}/versions", body)

    def propose(self, subject, source, target, stl=None):
        body = {"subject": subject, "source": source, "target": target, "stl": stl}
        return self.ok("POST", "/api/v1/mappings", body)

    def edit(self, mapping, stl):
        body = {"revision": mapping["revision"], "stl": stl, "note": "Edited"}
        return self.ok("PUT", f"/api/v1/mappings/{mapping['id']}", body)

    def decide(self, mapping, decision, key="admin"):
        body = {"revision": mapping["revision"], "note": f"Reason to {decision}: größer, 'it' \\"}
        return self.ok("POST", f"/api/v1/mappings/{mapping['id']}/{decision}", body, key=key)


@contextmanager
def serve(url, secrets):
    options = ["--listen=127.0.0.1:0", f"--proposal-lifetime={PROPOSAL_LIFETIME}", "--auth"]
    command = [BINARY, "serve", f"--database-url={url}", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            lines = (re.search(r"listening on http://([\d.:]+)", line) for line in process.stderr)
            yield Server(next(filter(None, lines))[1], secrets)
        finally:
            process.terminate()


def avro(name="Reading", /, **types):
    fields = [{"name": field, "type": kind} for field, kind in types.items()]
    return {"schema": json.dumps({"type": "record", "name": name, "fields": fields})}


def json_schema(text):
    return {"schemaType": "JSON", "schema": text}


def protobuf(text):
    return {"schemaType": "PROTOBUF", "schema": f'syntax = "proto3"; package shop; {text}'}


def stl(file):
    return (FOLDER / "stl" / file).read_text()


def train(scratch):
    rows = [(seats, price) for seats in (2, 5) for price in range(8000, 30000, 200)]
    lines = [f"{s},{p},{'van' if s == 2 and p > 15000 else 'car'}\n" for s, p in rows]
    (scratch / "vehicles.csv").write_text("seats,price,kind\n" + "".join(lines))
    model = compound("train", scratch / "vehicles.csv", "--target=kind")
    (FOLDER / "model.json").write_text(model)


def store_schemas(server):
    money = protobuf("message Money { int64 cents = 1; }")
    order = protobuf('import "money.proto"; message Order { Money total = 1; }')
    address = json_schema('{"type": "string", "description": "Straße"}')
    customer = json_schema('{"properties": {"home": {"$ref": "address.json"}}}')
    for subject, inner, name, referrer, outer in [
        ("place", avro("Place", city="string"), "Place", "trip", avro("Trip", to="Place")),
        ("money", money, "money.proto", "order", order),
        ("address", address, "address.json", "customer", customer),
    ]:
        server.register(subject, inner)
        references = [{"name": name, "subject": subject, "version": 1}]
        server.register(referrer, outer | {"references": references})

    rule = {"name": "positive", "kind": "CONDITION", "mode": "WRITE", "type": "CEL", "expr": "true"}
    metadata = {"properties": {"owner": "lab"}, "tags": {"**.n": ["PII"]}, "sensitive": ["owner"]}
    contract = {"metadata": metadata, "ruleSet": {"domainRules": [rule]}}
    server.register(":.lab:sample", avro(n="int") | contract)
    server.register(":.lab:place", avro("Place", city="string"))
    server.ok("PUT", "/mode/imported", {"mode": "IMPORT"})
    server.register("imported", avro(imported="int") | {"id": 500, "version": 7})

    for kind in ["int", "long", "double"]:
        server.register("pruned", avro(n=kind))
    server.register("retired", avro(retired="int"))
    server.register(":.gone:trial", avro(trial="int"))
    for path in ["pruned/versions/1", "pruned/versions/3", "retired", ":.gone:trial"]:
        server.ok("DELETE", f"/subjects/{path}")
    for path in ["pruned/versions/3", ":.gone:trial"]:
        server.ok("DELETE", f"/subjects/{path}?permanent=true")


def store_mappings(server):
    server.ok("POST", "/api/v1/libraries/money/versions", {"stl": stl("money.stl")})
    later = stl("money.stl") + "GEN to_euros(cents) AS cents / 100\n"
    server.ok("POST", "/api/v1/libraries/money/versions", {"stl": later})
    server.ok("POST", "/api/v1/models", json.loads((FOLDER / "model.json").read_text()))

    old, new = avro(id="string", temp_f="double"), avro(id="string", temp_c="double")
    server.ok("PUT", "/config/readings", {"evolution": "mapped", "compatibility": "FULL"})
    server.ok("PUT", "/config/readings", {"migrationRules": True, "migrationClients": ["java"]})
    server.register("readings", old)
    for held in server.send("POST", "/subjects/readings/versions", new)["mappings"]:
        if held["source"].get("version") == 1:
            text = "COPY id\nRENAME temp_f TO temp_c\nSHIFT temp_c BY -32\nSCALE temp_c BY 5/9\n"
            example = '-- @example {"id": "a", "temp_f": 212} => {"id": "a", "temp_c": 100}\n'
            forward = held = server.edit(held, example + text)
        server.decide(held, "approve", key="team")
    server.register("readings", new)
    server.edit(forward, text + "APPLY upper TO id\n")
    server.ok("PUT", "/api/v1/subjects/readings/consumers/alerts", avro(id="string"))
    server.ok("PUT", "/api/v1/subjects/readings/consumers/left", new)
    server.ok("DELETE", "/api/v1/subjects/readings/consumers/left")

    listing, vehicle = json_schema(stl("source.json")), json_schema(stl("target.json"))
    server.ok("PUT", "/config/vehicles", {"evolution": "mapped", "compatibility": "FULL"})
    server.register("vehicles", listing)
    pinning = stl("commands.stl").replace(
        "SCALE cents[] BY 100", "APPLY money@1.to_cents TO cents[]"
    )
    server.decide(server.propose("vehicles", listing, vehicle, pinning), "approve")
    server.decide(server.propose("vehicles", vehicle, listing), "waive")
    server.register("vehicles", vehicle)

    renamed = protobuf("message Money { int64 amount = 1; }")
    server.propose("money", {"subject": "money"}, renamed, "RENAME cents TO amount")
    for field, decisions in [("town", []), ("name", ["reject"]), ("at", ["approve", "revoke"])]:
        target = avro("Place", **{field: "string"})
        mapping = server.propose("place", {"subject": "place"}, target, f"RENAME city TO {field}")
        for decision in decisions:
            server.decide(mapping, decision)


def store_evidence(server):
    counts = {
        "records": 10,
        "converted": 9,
        "failures": [{"path": "id", "side": "source", "reason": "is not text", "count": 1}],
        "losses": [{"path": "temp_f", "kind": "rounded", "count": 4}],
    }
    trial = {"revision": 1, "input": "größer.jsonl", "counts": counts}
    server.ok("POST", "/api/v1/mappings/1/trials", trial)
    notice = {"date": "2099-03-31", "reason": "Version 2 is in Celsius"}
    server.ok("PUT", "/api/v1/subjects/readings/versions/1/deprecation", notice)
    server.ok("PUT", "/config/vehicles", {"requireTrial": True})
    # No subject has the prefix, so nothing is ever sent.
    webhook = {"url": "https://hooks.invalid/a", "format": "slack", "subjectPrefix": "unused-"}
    server.ok("PUT", "/api/v1/webhooks/reviewers", webhook)


def store_settings(server):
    for path, body in {
        "/config": {"compatibility": "BACKWARD_TRANSITIVE", "normalize": True},
        "/config/:.lab:": {"compatibility": "NONE", "defaultMetadata": {"properties": {"a": "b"}}},
        "/config/customer": {"compatibilityPolicy": "LENIENT", "compatibilityGroup": "major"},
        "/config/journey": {"alias": "trip"},
        "/config/order": {"compatibility": "FORWARD"},
        "/mode/money": {"mode": "READONLY"},
    }.items():
        server.ok("PUT", path, body)
    server.ok("DELETE", "/config/order")


def reads(server):
    """The paths that show all that is stored."""
    everything = "subjectPrefix=:*:&deleted=true"
    yield from ["/contexts", "/config", "/mode", "/subjects", f"/schemas?{everything}"]
    for subject in [*server.ok("GET", f"/subjects?{everything}"), "journey"]:
        yield from [f"/subjects/{subject}/versions", f"/config/{subject}", f"/mode/{subject}"]
    for it in server.ok("GET", f"/schemas?{everything}"):
        yield f"/schemas/ids/{it['id']}?subject={it['subject']}"
        yield f"/schemas/guids/{it['guid']}/ids"
    yield from ["/config/:.lab:", "/subjects/money/versions/1/referencedby"]
    yield "/subjects/order/versions/1?format=serialized"
    ours = ["audit?limit=500", "mappings", "libraries", "models", "models/kind/versions/1"]
    ours += [f"libraries/money/versions/{version}" for version in (1, 2)]
    ours += ["subjects/readings/consumers", "subjects/readings/consumers/alerts/mappings/2"]
    ours += [f"subjects/readings/mappings/{way}" for way in ("1/2", "2/1")]
    ours += ["subjects/vehicles/mappings/1/2", "deprecations", "webhooks"]
    for it in server.ok("GET", "/api/v1/mappings"):
        ours += [f"mappings/{it['id']}?revision={n + 1}" for n in range(it["revision"])]
    yield from (f"/api/v1/{path}" for path in ours)


def exchanges(server):
    requests = [("admin", "GET", path, None) for path in reads(server)]
    requests += [(key, "GET", "/subjects?subjectPrefix=:*:", None) for key in ("team", "revoked")]
    # Stored schemas still parse, and no id is given out a second time.
    for subject in ["trip", "order", "customer"]:
        stored = server.ok("GET", f"/subjects/{subject}/versions/1")
        requests.append(("admin", "POST", f"/compatibility/subjects/{subject}/versions/1", stored))
    for subject in ["fresh", ":.gone:fresh"]:
        requests.append(("admin", "POST", f"/subjects/{subject}/versions", avro(fresh="int")))
    for key, method, path, body in requests:
        reply = without_wording(server.send(method, path, body, key))
        if method == "POST" and isinstance(reply, dict):
            reply.pop("ts", None)
        yield {"key": key, "method": method, "path": path, "body": body, "reply": reply}


def transformed(server, file):
    body = {
        "source": json_schema(stl("source.json")),
        "target": json_schema(stl("target.json")),
        "stl": stl(file),
        "records": [json.loads(line) for line in stl("records.jsonl").splitlines()],
        "partial": True,
    }
    send = server.send if file == "unrelated.stl" else server.ok
    return without_wording(send("POST", "/api/v1/transform", body))


def write_databases(file):
    export = FOLDER / "export.jsonl"
    compound("export", export, f"--database-url=sqlite://{file}")
    (FOLDER / "sqlite.db").unlink(missing_ok=True)
    with closing(sqlite3.connect(file)) as database:
        database.execute("VACUUM INTO ?", [str(FOLDER / "sqlite.db")])
    compound("import", export, f"--database-url={POSTGRES}")
    dump = subprocess.check_output(["pg_dump", "--no-owner", "--no-acl", POSTGRES], text=True)
    # Comments, and the lines that an older psql or server would refuse.
    unwanted = r"(?m)^(--|\\(un)?restrict|SET transaction_timeout|$).*\n"
    (FOLDER / "postgres.sql").write_text(re.sub(unwanted, "", dump))


def main(scratch):
    file = scratch / "registry.db"
    url = f"sqlite://{file}"

    def access(*arguments):
        return compound("access", *arguments, f"--database-url={url}").strip()

    secrets = {name: access("grant", f"key:{name}", *grants) for name, grants in GRANTS.items()}
    access("revoke", "key:revoked")
    access("grant", "group:payments", "register=payments-*")
    access("grant", "user:1234", "read=:*:orders-*")
    train(scratch)
    with serve(url, secrets) as server:
        store_schemas(server)
        store_mappings(server)
        store_settings(server)
        store_evidence(server)
    write_databases(file)
    with serve(url, secrets) as server:
        files = sorted({it.name for it in FOLDER.glob("stl/*.stl")} - {"money.stl"})
        expected = {
            "secrets": secrets,
            "stl": {file: transformed(server, file) for file in files},
            "exchanges": list(exchanges(server)),
        }
    text = json.dumps(expected, indent=1, ensure_ascii=False)
    (FOLDER / "expected.json").write_text(text + "\n")


with tempfile.TemporaryDirectory() as folder:
    main(Path(folder))
