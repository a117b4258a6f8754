use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use assert_cmd::assert::Assert;
use serde_json::json;
use tempfile::TempDir;

use super::{avro, avro_record};

const RECORDS: &str = "{\"a\":\"1\"}\n\n{\"a\":\"x\"}\n{\"a\":\"3\"}\n";
const COMPLAINT: &str = "in.jsonl, line 3: target field b: \"x\" is not a number (from a)";

fn folder() -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, text) in [
        ("source.avsc", avro_record(&json!({"a": "string"})).to_string().as_str()),
        ("target.proto", "syntax = 'proto3'; message First {} message Second { int32 b = 1; }"),
        ("mapping.stl", "RENAME a TO b\nCAST b TO int\n"),
        ("in.jsonl", RECORDS),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

fn command(folder: &TempDir, arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_compound"));
    let schemas =
        "transform --source source.avsc --target target.proto#Second --mapping mapping.stl";
    command.current_dir(folder).args(schemas.split(' ')).args(arguments.split(' '));
    command
}

fn transform(folder: &TempDir, arguments: &str) -> Assert {
    Assert::new(command(folder, arguments).output().unwrap())
}

#[test]
fn it_stops_at_a_bad_record() {
    transform(&folder(), "in.jsonl")
        .code(1)
        .stdout("{\"b\":1}\n")
        .stderr(format!("error: {COMPLAINT}\n"));
}

#[test]
fn a_file_gets_every_record_before_a_bad_one_after_what_it_had() {
    let folder = folder();
    let good: String = (1..40_000).map(|n| format!("{{\"a\":\"{n}\"}}\n")).collect();
    fs::write(folder.path().join("in.jsonl"), good + "{\"a\":\"x\"}\n").unwrap();
    let mut expected = String::new();
    for threads in [1, 2] {
        let path = folder.path().join("out.jsonl");
        let file = fs::File::options().create(true).append(true).open(&path).unwrap();
        let mut run = command(&folder, &format!("--threads {threads} in.jsonl"));
        Assert::new(run.stdout(file).output().unwrap()).code(1);
        expected.extend((1..40_000).map(|n| format!("{{\"b\":{n}}}\n")));
        assert!(fs::read_to_string(path).unwrap() == expected, "with {threads} threads");
    }
}

#[test]
fn it_skips_bad_records_and_keeps_them() {
    let folder = folder();
    transform(&folder, "--on-error skip --rejects bad.jsonl in.jsonl")
        .success()
        .stdout("{\"b\":1}\n{\"b\":3}\n")
        .stderr(format!("skipped: {COMPLAINT}\n2 converted, 1 skipped\n"));
    transform(&folder, "--on-error skip --rejects bad.jsonl ./bad.jsonl")
        .code(2)
        .stderr("error: --rejects bad.jsonl is the input; name another file\n");
    assert_eq!(fs::read_to_string(folder.path().join("bad.jsonl")).unwrap(), "{\"a\":\"x\"}\n");
}

#[test]
fn confluent_output_names_the_schema_and_the_message() {
    let framed: &[u8] = &[0, 0, 0, 9, 0, 0, 0, 0, 9, 2, 2, 8, 1];
    transform(&folder(), "--to confluent --target-id 9 in.jsonl").stdout(framed);
}

#[test]
fn a_mistake_in_the_mapping_is_shown_on_its_line() {
    let folder = folder();
    fs::write(folder.path().join("mapping.stl"), "RENAME aa TO b\n").unwrap();
    let failed = transform(&folder, "in.jsonl").code(2).stdout("");
    let report = String::from_utf8_lossy(&failed.get_output().stderr);
    assert!(report.contains("mapping.stl:1:8") && report.contains("RENAME aa TO b"), "{report}");
}

#[test]
fn a_mapping_may_call_a_library() {
    let folder = folder();
    fs::write(folder.path().join("mapping.stl"), "APPLY text@2.size(a) TO b\n").unwrap();
    fs::write(folder.path().join("text.stl"), "GEN size(x) AS length(x) * 7\n").unwrap();
    transform(&folder, "--library text@2=text.stl in.jsonl")
        .success()
        .stdout("{\"b\":7}\n".repeat(3));
}

#[test]
fn a_pinned_mapping_runs_only_between_its_schemas() {
    let (folder, own) = (folder(), avro(json!({"a": "string"})).fingerprint());
    let run = |comment: String| {
        let stl = format!("-- {comment}\nAPPLY length(a) TO b\n");
        fs::write(folder.path().join("mapping.stl"), stl).unwrap();
        transform(&folder, "in.jsonl")
    };
    run(format!("@source {own}")).success().stdout("{\"b\":1}\n".repeat(3));
    run(format!("@source {}", avro(json!({"a": "long"})).fingerprint())).code(2).stdout("").stderr(
        format!(
            "error: mapping.stl: line 1 pins it to another schema than --source, which is {own}\n"
        ),
    );
    run("@waive nobody reads it".to_owned())
        .code(2)
        .stderr("error: mapping.stl: it is a waiver, which says that no mapping runs this way\n");
}

#[test]
fn its_own_csv_reads_back_with_spaces_and_apostrophes() {
    let folder = folder();
    let lines = "{\"a\":\"'x'\"}\n{\"a\":\" y\"}\n{\"a\":\"z\\t\"}\n{\"a\":\" \"}\n";
    fs::write(folder.path().join("mapping.stl"), "COPY a\n").unwrap();
    let copy = |formats: [&str; 2], input: &[u8]| {
        let arguments = "transform --source source.avsc --target source.avsc --mapping mapping.stl";
        let mut command = assert_cmd::Command::new(env!("CARGO_BIN_EXE_compound"));
        command.current_dir(&folder).args(arguments.split(' ')).args(formats);
        command.write_stdin(input).assert().success()
    };
    let csv = copy(["--to", "csv"], lines.as_bytes());
    copy(["--from", "csv"], &csv.get_output().stdout).stdout(lines);
}

#[test]
fn it_answers_a_pipe_that_stays_open() {
    let folder = folder();
    let mut child = command(&folder, "--threads 2")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let (mut input, mut output) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    input.write_all(b"{\"a\":\"1\"}\n").unwrap();
    assert_eq!(output.next().unwrap().unwrap(), r#"{"b":1}"#);
    input.write_all(b"{\"a\":\"x\"}\n").unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn a_tombstone_passes_where_it_can_and_is_counted_where_it_cannot() {
    let folder = folder();
    fs::write(folder.path().join("in"), b"\xff\xff\xff\xff\0\0\0\x07\0\0\0\0\x01\x027").unwrap();
    transform(&folder, "--from confluent in").success().stdout("null\n{\"b\":7}\n").stderr("");
    transform(&folder, "--from confluent --on-error skip in")
        .success()
        .stderr("1 converted, 0 skipped, 1 tombstone passed on\n");
    for (format, written) in [("csv", "b\n7\n"), ("protobuf", "\x02\x08\x07")] {
        transform(&folder, &format!("--from confluent --to {format} in"))
            .success()
            .stdout(written)
            .stderr("1 converted, 1 tombstone left out, since this format has none\n");
    }
    fs::write(folder.path().join("in"), "null\r\n").unwrap();
    transform(&folder, "--to confluent --target-id 1 in").success().stdout(vec![0xff; 4]);
}
