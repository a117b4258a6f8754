//! The JVM library, with Confluent's deserializers as its delegates and no broker.

mod connection;
mod reading;
mod waiting;

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::support::{Run, root};

pub const CLASSES: &str = "target/kafka/classes";
pub const SERIALIZERS: &str = "target/clients/serializers/*";

const AVRO: &str = "io.confluent.kafka.serializers.KafkaAvroDeserializer";
const BYTES: &str = "org.apache.kafka.common.serialization.ByteArrayDeserializer";

/// The jar, with the native library of this build. The tests' programs are compiled with it.
pub fn jar() -> &'static Path {
    static JAR: LazyLock<PathBuf> = LazyLock::new(|| {
        assert!(root().join("target/kafka/jars").exists(), "scripts/test installs Kafka's jars");
        // Cargo builds the native library beside this program, which depends on it.
        let libraries = std::env::current_exe().unwrap().with_file_name("");
        let mut build = Command::new(root().join("bindings/java/build"));
        let jar = build.arg(libraries).arg(root().join("target/kafka/jar")).succeeds();
        Command::new(root().join("tests/it/consumers/java/compile")).arg(jar.trim()).succeeds();
        jar.trim().into()
    });
    &JAR
}

/// A JVM that starts quickly and logs warnings. The class path is relative to the project's root.
pub fn jvm(class_path: &[&str]) -> Command {
    let mut java = Command::new("java");
    java.args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx1g"]);
    java.arg("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn").arg("-cp");
    java.arg(std::env::join_paths(class_path.iter().map(|it| root().join(it))).unwrap());
    java
}

/// Reads.java, which ends when its input closes.
struct Reader {
    process: Child,
    outcomes: BufReader<ChildStdout>,
    defaults: Value,
}

/// An exception's simple name, and its trace with all its causes.
#[derive(Debug, PartialEq)]
struct Thrown(String, String);

type Outcome = Result<Value, Thrown>;

impl Reader {
    fn new(registry: &str) -> Self {
        Self::with(SERIALIZERS, registry)
    }

    fn with(confluent: &str, registry: &str) -> Self {
        Self::on(jvm(&[CLASSES, confluent, "tests/jars/*", "target/clients/connect/*"]), registry)
    }

    /// The usual class path has only the logger that discards everything.
    fn logging_to(log: File, registry: &str) -> Self {
        let mut java = jvm(&[CLASSES, SERIALIZERS, "target/kafka/jars/*"]);
        java.arg("-Dslf4j.provider=org.slf4j.simple.SimpleServiceProvider").stderr(log);
        Self::on(java, registry)
    }

    fn on(mut java: Command, registry: &str) -> Self {
        java.arg("Reads").arg(jar()).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = java.spawn().unwrap();
        let defaults = json!({
            "schema.registry.url": registry,
            "compound.target": "trips-value@1",
            "compound.delegate": AVRO,
            "compound.revalidate.ms": 50,
            "compound.wait.ms": 0,
        });
        Self { outcomes: BufReader::new(process.stdout.take().unwrap()), process, defaults }
    }

    fn send(&mut self, job: &Value) {
        writeln!(self.process.stdin.as_ref().unwrap(), "{job}").unwrap();
    }

    fn outcome(&mut self) -> Outcome {
        let mut line = String::new();
        self.outcomes.read_line(&mut line).unwrap();
        let outcome: Value = serde_json::from_str(&line).expect("the JVM ended");
        let text = |key: &str| outcome[key].as_str().unwrap().to_owned();
        outcome.get("ok").cloned().ok_or_else(|| Thrown(text("error"), text("trace")))
    }

    fn run(&mut self, job: Value) -> Outcome {
        self.send(&job);
        self.outcome()
    }

    /// Closes the reader before it. The settings are added to the defaults.
    fn open_as(&mut self, class: &str, settings: Value) -> Outcome {
        let mut all = self.defaults.clone();
        all.as_object_mut().unwrap().extend(settings.as_object().unwrap().clone());
        self.run(json!({"do": "open", "class": class, "settings": all}))
    }

    #[track_caller]
    fn open(&mut self, settings: Value) -> &mut Self {
        self.open_as("CompoundDeserializer", settings).unwrap();
        self
    }

    fn read(&mut self, message: &[u8]) -> Outcome {
        self.run(json!({"do": "read", "value": hex::encode(message)}))
    }

    /// Converted, passed, bad and waiting, for each open reader.
    fn counters(&mut self) -> Value {
        self.run(json!({"do": "counters"})).unwrap()
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

/// How Avro prints a trip of version 1.
fn trip(n: u64, metres: u64) -> Outcome {
    Ok(format!(r#"{{"n": {n}, "metres": {metres}}}"#).into())
}

/// Gives the trace.
#[track_caller]
fn throws(outcome: Outcome, exception: &str, words: &str) -> String {
    let Thrown(name, trace) = outcome.unwrap_err();
    assert!(name == exception && trace.contains(words), "not {exception} with `{words}`: {trace}");
    trace
}
