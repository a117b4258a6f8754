use std::fs;

use compound::dataflow::SchemaId;
use serde_json::{Value, json};

use super::{BYTES, Reader, jar, jvm, throws, trip};
use crate::consumers::cases::shared_cases;
use crate::consumers::{SUBJECT, Trips, payload, schema, stl};
use crate::support::{Database, Run, Server, eventually, root};

fn id_of(server: &Server, subject: &str, body: Value) -> SchemaId {
    SchemaId::Number(server.register(subject, &body).ok()["id"].as_u64().unwrap() as u32)
}

fn approve(trips: &Trips, proposal: Value) {
    trips.decide(&trips.server.post("/api/v1/mappings", &proposal).ok(), "approve");
}

#[test]
fn it_converts_the_shared_cases_as_the_command_line_does() {
    let server = Server::on(&Database::sqlite());
    let (cases, mut reader) = (shared_cases(&server), Reader::new(&server.url));
    for line in fs::read_to_string(cases).unwrap().lines() {
        let [target, message, expected] = Vec::from_iter(line.split(' '))[..] else { panic!() };
        reader.open(json!({"compound.target": target, "compound.delegate": BYTES}));
        assert_eq!(reader.read(&hex::decode(message).unwrap()).unwrap(), expected, "{target}");
    }
}

#[test]
fn it_reads_keys_headers_tombstones_and_other_subjects() {
    let (trips, km, _) = Trips::with_km();
    let mut reader = Reader::new(&trips.server.url);
    let other = id_of(&trips.server, "other", json!({"schema": schema("miles")}));
    let as_key = json!({"compound.key.target": "trips-value@1", "compound.target": "other@1"});
    for settings in [json!({}), as_key] {
        reader.open(settings);
        assert_eq!(reader.read(&trips.metres.message(1, 5)), trip(1, 5));
        assert_eq!(reader.read(&km.message(2, 5)), trip(2, 5000));
        let [value, header] = [payload(3, 5), km.guid.prefix(&[])].map(hex::encode);
        assert_eq!(
            reader.run(json!({"do": "read", "value": value, "header": header})),
            trip(3, 5000)
        );
        assert_eq!(reader.run(json!({"do": "read"})).unwrap(), "null");
        let passed = reader.read(&[other.prefix(&[]), payload(4, 5)].concat());
        assert_eq!(passed.unwrap(), r#"{"n": 4, "miles": 5}"#);
        throws(reader.read(b"{}"), "BadRecordException", "wire format");
        throws(reader.read(&[0, 0, 0, 9, 9]), "BadRecordException", "2313");
        throws(reader.read(&km.message(1, 1 << 60)), "BadRecordException", "field metres");
        assert_eq!(reader.counters(), json!([[3, 2, 3, 0]]));
    }

    reader.run(json!({"do": "new loader"})).unwrap();
    assert_eq!(reader.open(json!({})).read(&km.message(2, 5)), trip(2, 5000));
    assert_eq!(reader.counters().as_array().unwrap().len(), 2);
}

#[test]
fn it_reads_several_targets_in_a_context_and_protobuf_with_imports() {
    let trips = Trips::new();
    let (server, mut reader) = (&trips.server, Reader::new(&trips.server.url));
    server.put("/config/:.eu:", &json!({"compatibility": "NONE"})).ok();
    let stop = json!({"schemaType": "PROTOBUF", "schema": "syntax = 'proto3'; message Stop { int64 n = 1; }"});
    id_of(server, ":.eu:stop", stop);
    let mut ids = Vec::new();
    for name in ["Trip", "Walk"] {
        let subject = format!(":.eu:{name}");
        let [target, source] = ["metres", "km"].map(|field| {
            let text = format!(
                "syntax = 'proto3'; import 'stop.proto'; message Unused {{}} \
                 message {name} {{ Stop stop = 1; int64 {field} = 2; }}"
            );
            let import = json!({"name": "stop.proto", "subject": ":.eu:stop", "version": 1});
            let mut body =
                json!({"schemaType": "PROTOBUF", "schema": text, "references": [import]});
            ids.push(id_of(server, &subject, body.clone()));
            body["message"] = name.into();
            body
        });
        let stl = "COPY stop\nRENAME km TO metres\nSCALE metres BY 1000";
        approve(
            &trips,
            json!({"subject": subject, "source": source, "target": target, "stl": stl}),
        );
    }
    reader.open(json!({
        "compound.target": ":.eu:Trip@1, :.eu:Walk@1",
        "compound.delegate": "io.confluent.kafka.serializers.protobuf.KafkaProtobufDeserializer",
    }));
    for id in [ids[1], ids[3]] {
        let read = reader.read(&[id.prefix(&[1]), vec![10, 2, 8, 7, 16, 2]].concat());
        assert_eq!(read.unwrap(), "stop {\n  n: 7\n}\nmetres: 2000\n");
    }
}

#[test]
fn a_declared_consumer_needs_no_id_and_connect_gets_the_targets_version() {
    let (trips, km, _) = Trips::with_km();
    let narrow =
        json!({"type": "record", "name": "Trip", "fields": [{"name": "n", "type": "long"}]});
    let route = format!("/api/v1/subjects/{SUBJECT}/consumers/counter");
    trips.server.put(&route, &json!({"schema": narrow.to_string()})).ok();
    let (target, message) = ("trips-value#counter", km.message(7, 2));

    let mut reader = Reader::new(&trips.server.url);
    assert_eq!(
        reader.open(json!({"compound.target": target})).read(&message).unwrap(),
        r#"{"n": 7}"#
    );
    reader.open(json!({"compound.target": target, "compound.delegate": BYTES}));
    throws(reader.read(&message), "SettingsException", "has no id");

    let mut connect = Reader::with("target/clients/connect/*", &trips.server.url);
    let delegate = "io.confluent.connect.avro.AvroConverter";
    for (target, expected) in
        [("trips-value@1", "Struct{n=7,metres=2000} v1"), (target, "Struct{n=7} vnull")]
    {
        let settings = json!({"compound.target": target, "compound.delegate": delegate});
        connect.open_as("CompoundConverter", settings).unwrap();
        assert_eq!(connect.read(&message).unwrap(), expected);
        assert_eq!(connect.run(json!({"do": "read"})).unwrap(), "null");
        throws(connect.read(b"{}"), "DataException", "BadRecordException");
    }
}

#[test]
fn a_result_is_not_migrated_again_and_no_mapping_runs_on_what_a_rule_must_decrypt() {
    let (trips, km, _) = Trips::with_km();
    let mut reader = Reader::new(&trips.server.url);
    assert_eq!(
        reader.open(json!({"use.latest.version": true})).read(&km.message(1, 2)),
        trip(1, 2000)
    );

    let rule = json!({"name": "hide", "kind": "TRANSFORM", "mode": "WRITEREAD", "type": "ENCRYPT"});
    let body = json!({"schema": schema("miles"), "ruleSet": {"domainRules": [rule]}});
    let id = id_of(&trips.server, SUBJECT, body);
    let [source, target] = ["miles", "metres"].map(|it| json!({"schema": schema(it)}));
    let stl = stl("miles", 1609);
    approve(&trips, json!({"subject": SUBJECT, "source": source, "target": target, "stl": stl}));
    let [sound, unreadable] = [payload(1, 2), vec![255]].map(|it| [id.prefix(&[]), it].concat());
    for message in [&sound, &unreadable] {
        throws(reader.read(message), "SettingsException", "as it is read (hide)");
    }
    // The delegate gets the rule, and has nothing to run it with.
    reader.open(json!({"compound.target": "trips-value@3"}));
    throws(reader.read(&sound), "SettingsException", "ENCRYPT");
}

#[test]
fn no_bytes_and_no_thread_can_crash_it() {
    let (trips, km, _) = Trips::with_km();
    let mut reader = Reader::new(&trips.server.url);
    let node = |number: &str| {
        let fields = json!([
            {"name": "next", "type": ["null", "Node"]},
            {"name": "n", "type": number},
            {"name": "text", "type": "string"},
        ]);
        json!({"schema": json!({"type": "record", "name": "Node", "fields": fields}).to_string()})
    };
    let [old, new] =
        ["int", "double"].map(|it| id_of(&trips.server, "nodes", node(it)).prefix(&[]));
    reader.open(json!({"compound.target": "nodes@2", "compound.delegate": BYTES}));
    let nested = |id: &[u8], depth, rest: &[u8]| {
        [id, &vec![2; depth], &[0], &rest.repeat(depth + 1)].concat()
    };
    // With 100 letters in each node, the message fits the first buffer and its result does not.
    let text = [&[200, 1][..], &[b'a'; 100]].concat();
    for depth in [37, 60] {
        let read = reader.read(&nested(&old, depth, &[&[0][..], &text].concat())).unwrap();
        assert_eq!(read, hex::encode(nested(&new, depth, &[&[0; 8][..], &text].concat())));
    }
    throws(reader.read(&nested(&old, 100_000, &[0, 0])), "BadRecordException", "");

    let storm = json!({"do": "storm", "value": hex::encode(km.message(1, 2))});
    let expected = json!(["BadRecordException", "SettingsException", trip(1, 2000).unwrap()]);
    assert_eq!(reader.open(json!({})).run(storm).unwrap(), expected);
    assert_eq!(reader.counters(), json!([]));

    reader.open(json!({}));
    eventually("one that nobody closes is cleaned up", || {
        reader.run(json!({"do": "forget"})).unwrap();
        reader.counters() == json!([])
    });
}

#[test]
fn the_example_needs_only_kafkas_client_and_slf4j() {
    let (server, elsewhere) = (Server::on(&Database::sqlite()), tempfile::tempdir().unwrap());
    let jars = fs::read_dir(root().join("target/kafka/jars")).unwrap();
    let jars = jars.map(|it| it.unwrap().path().display().to_string());
    let mut jars = Vec::from_iter(
        jars.filter(|it| it.contains("/kafka-clients") || it.contains("/slf4j-api")),
    );
    jars.push(jar().display().to_string());
    let mut java = jvm(&Vec::from_iter(jars.iter().map(String::as_str)));
    java.arg(root().join("bindings/java/example/Example.java")).arg(&server.url);
    let printed = java.current_dir(&elsewhere).succeeds();
    assert_eq!(printed, "written as {\"temp_f\":68}\nread as    {\"temp_c\":20.0}\n");
}

#[test]
fn a_delegates_settings_lose_no_sound_record() {
    let (trips, km, _) = Trips::with_km();
    let (mut reader, message) = (Reader::new(&trips.server.url), km.message(1, 2));
    let without_class = json!({
        "compound.delegate": "io.confluent.kafka.serializers.KafkaAvroDeserializer",
        "specific.avro.reader": true,
        "compound.target": "lacking@1",
    });
    let text = schema("metres").replace("Trip", "NoSuchClass");
    let id = id_of(&trips.server, "lacking", json!({"schema": text}));
    reader.open_as("CompoundSerde", without_class).unwrap();
    let sound = [id.prefix(&[]), payload(1, 2)].concat();
    throws(reader.read(&sound), "UnreadRecordError", "NoSuchClass");

    let prefix = "io.confluent.kafka.serializers.schema.id.PrefixSchemaIdDeserializer";
    reader.open(json!({"value.schema.id.deserializer": prefix}));
    let [value, header] = [message, trips.metres.guid.prefix(&[])].map(hex::encode);
    assert_eq!(reader.run(json!({"do": "read", "value": value, "header": header})), trip(1, 2000));
}
