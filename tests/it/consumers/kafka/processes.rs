//! Apache Kafka and its clients, as processes that work and log in one folder.

use std::fs::{self, File};
use std::net::TcpListener;
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::consumers::java::{jar, jvm};
use crate::support::{Cleanup, root};

/// They end with this, and their logs are printed if the test fails.
pub struct Processes {
    folder: TempDir,
    running: Vec<(&'static str, Child, Cleanup)>,
}

impl Processes {
    pub fn new() -> Self {
        Self { folder: TempDir::new().unwrap(), running: Vec::new() }
    }

    pub fn start(&mut self, name: &'static str, command: &mut Command) -> ChildStdin {
        let log = File::create(self.folder.path().join(format!("{name}.log"))).unwrap();
        command.current_dir(&self.folder).stdin(Stdio::piped()).stdout(log.try_clone().unwrap());
        let mut child = command.stderr(log).spawn().unwrap();
        let id = child.id().to_string();
        let cleanup = Cleanup::new(r#"kill -9 "$PROCESS""#, |shell| shell.env("PROCESS", id));
        let input = child.stdin.take().unwrap();
        self.running.push((name, child, cleanup));
        input
    }

    /// Empty if there is no such file yet.
    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.folder.path().join(file)).unwrap_or_default()
    }

    fn write(&self, file: &str, text: &str) {
        fs::write(self.folder.path().join(file), text).unwrap();
    }

    /// As `eventually`, with time for several JVMs to start on a busy machine.
    #[track_caller]
    pub fn wait_until(&mut self, what: &str, mut condition: impl FnMut(&Self) -> bool) {
        let deadline = Instant::now() + Duration::from_secs(300);
        while !condition(self) {
            assert!(Instant::now() < deadline, "gave up waiting until {what}");
            for (name, child, _) in &mut self.running {
                assert!(child.try_wait().unwrap().is_none(), "{name} ended before {what}");
            }
            std::thread::sleep(Duration::from_millis(200));
        }
    }

    /// Starts a broker that is its own controller, and gives its address.
    pub fn broker(&mut self) -> String {
        let listeners = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let [broker, controller] = listeners.each_ref().map(|it| it.local_addr().unwrap());
        drop(listeners);
        let ports = [broker, controller].map(|it| it.port().to_string());
        self.start("broker", Command::new(root().join("scripts/kafka")).arg("broker").args(ports));
        self.wait_until("the broker listens", |_| std::net::TcpStream::connect(broker).is_ok());
        broker.to_string()
    }

    /// Starts a worker that tolerates all errors, and writes the topic to the file `connect`.
    pub fn connect_worker(&mut self, broker: &str, registry: &str) {
        let plugin = self.folder.path().join("plugins/avro");
        fs::create_dir_all(&plugin).unwrap();
        let confluent = fs::read_dir(root().join("target/clients/connect")).unwrap();
        for path in confluent.map(|it| it.unwrap().path()).chain([jar().to_owned()]) {
            let name = Path::new(path.file_name().unwrap());
            if !["kafka-clients", "connect-"]
                .iter()
                .any(|it| name.to_string_lossy().starts_with(it))
            {
                fs::copy(&path, plugin.join(name)).unwrap();
            }
        }
        let worker = format!(
            "bootstrap.servers={broker}\nlisteners=http://127.0.0.1:0
            plugin.path=plugins\nplugin.discovery=service_load\noffset.storage.file.filename=offsets
            key.converter=org.apache.kafka.connect.converters.ByteArrayConverter
            value.converter=org.apache.kafka.connect.converters.ByteArrayConverter"
        );
        let sink = format!(
            "name=sink\nconnector.class=org.apache.kafka.connect.file.FileStreamSinkConnector
            topics=trips\nfile=connect\nerrors.tolerance=all
            value.converter=compound.kafka.CompoundConverter
            value.converter.schema.registry.url={registry}
            value.converter.compound.target=trips-value@1
            value.converter.compound.delegate=io.confluent.connect.avro.AvroConverter
            value.converter.compound.revalidate.ms=200"
        );
        self.write("worker.properties", &worker);
        self.write("sink.properties", &sink);
        let main = "org.apache.kafka.connect.cli.ConnectStandalone";
        self.start("connect", jvm(&[APACHE]).args([main, "worker.properties", "sink.properties"]));
    }
}

pub const APACHE: &str = "target/kafka/jars/*";

impl Drop for Processes {
    fn drop(&mut self) {
        for (name, mut child, cleanup) in std::mem::take(&mut self.running) {
            cleanup.cancel();
            child.kill().unwrap();
            child.wait().unwrap();
            if std::thread::panicking() {
                eprintln!("--- the log of {name} ---\n{}", self.read(&format!("{name}.log")));
            }
        }
    }
}
