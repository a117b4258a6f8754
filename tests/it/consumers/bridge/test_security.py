import base64
import json
import signal
import ssl
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import broker
from bridges import BridgeTest
from confluent_kafka.admin import (
    AclBinding,
    ScramCredentialInfo,
    ScramMechanism,
    UserScramCredentialUpsertion,
)


class TokenEndpoint(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        client = base64.b64decode(self.headers["Authorization"].split()[1])
        now = int(time.time())
        claims = {"sub": "bridge" if client == b"app:secret" else "", "iat": now, "exp": now + 600}
        parts = [json.dumps(it).encode() for it in ({"alg": "none"}, claims)]
        token = "".join(base64.urlsafe_b64encode(it).decode().rstrip("=") + "." for it in parts)
        body = json.dumps({"access_token": token}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Security(BridgeTest):
    def setUp(self):
        super().setUp()
        self.create(self.input)
        self.produce(self.trip(2))
        self.certificate, self.key = (self.broker.folder / it for it in ("cert.pem", "key.pem"))

    def signed_in(self, address, settings, *flags):
        lines = [f"ssl.ca.location={self.certificate}", *settings]
        (self.folder / "kafka.properties").write_text("\n".join(lines))
        return self.bridge(
            "--kafka-config", self.folder / "kafka.properties", *flags, brokers=address
        )

    def with_scram(self, user, *flags):
        mechanism = ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096)
        credentials = UserScramCredentialUpsertion(user, mechanism, b"secret")
        self.admin.alter_user_scram_credentials([credentials])[user].result()
        settings = ["security.protocol=SASL_SSL", "sasl.mechanism=SCRAM-SHA-512"]
        settings += [f"sasl.username={user}", "sasl.password=secret"]
        return self.signed_in(self.broker.sasl, settings, *flags)

    def allow(self, kind, name, operation):
        rule = AclBinding(kind, name, "PREFIXED", "User:limited", "*", operation, "ALLOW")
        self.admin.create_acls([rule])[rule].result()

    def assert_bridges(self, bridge):
        self.wait_for_commits(1)
        self.assertEqual(self.distances(1), [2000])
        self.assertNotIn("secret", bridge.log())

    def test_tls_with_scram(self):
        bridge = self.with_scram("bridge")
        self.assert_bridges(bridge)
        self.assertIn("exactly_once 1", bridge.get("/metrics"))

    def test_mutual_tls(self):
        own = [f"ssl.certificate.location={self.certificate}", f"ssl.key.location={self.key}"]
        self.assert_bridges(self.signed_in(self.broker.tls, ["security.protocol=SSL", *own]))

    def test_oauthbearer_with_a_token_from_https(self):
        server = ThreadingHTTPServer(("127.0.0.1", 0), TokenEndpoint)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(self.certificate, self.key)
        server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        oauth = ["method=oidc", "client.id=app", "client.secret=secret"]
        oauth += [f"token.endpoint.url=https://127.0.0.1:{server.server_port}/token"]
        settings = ["security.protocol=SASL_SSL", "sasl.mechanism=OAUTHBEARER"]
        settings += [f"https.ca.location={self.certificate}"]
        settings += [f"sasl.oauthbearer.{it}" for it in oauth]
        self.assert_bridges(self.signed_in(self.broker.sasl, settings))

    def test_missing_rights_are_named_and_lose_nothing(self):
        self.allow("TOPIC", self.input, "READ")
        self.allow("GROUP", self.group, "READ")
        bridge = self.with_scram("limited")
        self.assertEqual(bridge.end(), 2)
        self.assertIn(f"the topic {self.output}: it does not exist, and", bridge.log())
        for topic in (self.output, self.dead_letters):
            self.create(topic)
        bridge = self.with_scram("limited", "--delivery", "exactly-once")
        self.assertEqual(bridge.end(), 2)
        self.assertIn("transactions cannot start", bridge.log())

        bridge = self.with_scram("limited", "--from", "0")
        self.assertEqual(bridge.end(), 2)
        self.assertIn("a replay must know whether", bridge.log())

        bridge = self.with_scram("limited")
        self.wait_for_log(bridge, "a crash may repeat records")
        self.wait_for_log(bridge, f"cannot write offset 0 of {self.input}[0] to {self.output}")
        self.assertRegex(bridge.get("/health/ready"), "^503 cannot write")
        self.assertEqual(sum(self.commits()), 0)
        self.allow("TOPIC", self.output, "WRITE")
        self.assert_bridges(bridge)
        self.wait(lambda: bridge.get("/health/ready") == "ready\n")
        self.assertEqual(bridge.end(signal.SIGTERM), 0)


class LoneBroker(BridgeTest):
    def make_broker(self):
        return broker.Broker("transaction.state.log.replication.factor=3")

    def test_a_cluster_too_small_for_transactions_gets_each_record_at_least_once(self):
        self.create(self.input)
        self.produce(self.trip(2))
        self.refused("transactions need 3 brokers", "--delivery", "exactly-once")
        bridge = self.bridge()
        self.assertEqual(self.distances(1), [2000])
        self.assertIn("a crash may repeat records", bridge.log())
