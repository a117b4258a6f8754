"""An Apache Kafka broker with a listener for each way to sign in."""

import atexit
import functools
import socket
import subprocess
import tempfile
import time
from pathlib import Path

CERTIFICATE = """
openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=bridge \
    -addext subjectAltName=IP:127.0.0.1 2>/dev/null
cat key.pem cert.pem >both.pem
"""
JAAS = "org.apache.kafka.common.security"


def free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [it.getsockname()[1] for it in sockets]
    for it in sockets:
        it.close()
    return ports


class Broker:
    def __init__(self, *settings):
        self.temporary = tempfile.TemporaryDirectory()
        self.folder = Path(self.temporary.name)
        subprocess.run(CERTIFICATE, shell=True, check=True, cwd=self.folder)
        self.ports = free_ports(4)
        self.address, controller, self.sasl, self.tls = (f"127.0.0.1:{it}" for it in self.ports)
        sasl = "listener.name.sasl_ssl"
        self.settings = [
            (
                f"listeners=PLAINTEXT://{self.address},CONTROLLER://{controller},"
                f"SASL_SSL://{self.sasl},SSL://{self.tls}"
            ),
            "listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,"
            + "SASL_SSL:SASL_SSL,SSL:SSL",
            *("ssl.keystore.type=PEM", "ssl.keystore.location=both.pem"),
            *("ssl.truststore.type=PEM", "ssl.truststore.location=cert.pem"),
            "listener.name.ssl.ssl.client.auth=required",
            "sasl.enabled.mechanisms=SCRAM-SHA-512,OAUTHBEARER",
            f"{sasl}.scram-sha-512.sasl.jaas.config={JAAS}.scram.ScramLoginModule required;",
            (
                f"{sasl}.oauthbearer.sasl.jaas.config={JAAS}.oauthbearer.OAuthBearerLoginModule"
                ' required unsecuredLoginStringClaim_sub="broker";'
            ),
            "authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users=User:ANONYMOUS;User:bridge;User:CN=bridge",
            "log.cleaner.backoff.ms=200",
            "group.min.session.timeout.ms=1000",
            "transaction.abort.timed.out.transaction.cleanup.interval.ms=500",
            "broker.session.timeout.ms=18000",
            *settings,
        ]
        self.start()
        atexit.register(self.close)

    def start(self):
        command = ["scripts/kafka", self.folder, *map(str, self.ports[:2]), *self.settings]
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log)
        while True:
            assert self.process.poll() is None, (self.folder / "log").read_text()
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.ports[0])) == 0:
                    return
            time.sleep(0.2)

    def restart(self):
        self.process.terminate()
        self.process.wait()
        # Kafka 4.3 loses the markers of a transaction that it times out while it is still starting.
        self.settings.append("transaction.abort.timed.out.transaction.cleanup.interval.ms=30000")
        self.start()

    def close(self):
        self.process.kill()
        self.process.wait()
        self.temporary.cleanup()


@functools.cache
def shared():
    return Broker()
