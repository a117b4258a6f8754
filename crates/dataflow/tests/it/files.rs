use std::io::Cursor;

use apache_avro::types::Value as Avro;
use apache_avro::{Codec, Reader, Writer};
use compound_dataflow::{AvroCodec, Frame, Plan, RecordFormat, SchemaId, Stream};
use compound_schema::{Format, Schema};
use serde_json::json;

use super::avro::peer;
use super::{avro, check, proto};

pub fn run(stream: &Stream, input: &[u8]) -> (Vec<u8>, Result<u64, String>) {
    let mut output = Vec::new();
    let outcome = stream.run(Cursor::new(input.to_vec()), &mut output);
    (output, outcome.map_err(|error| error.to_string()))
}

fn stream(schemas: [&Schema; 2], stl: &str, from: RecordFormat, to: RecordFormat) -> Stream {
    let indexes: &[usize] = if schemas[1].format() == Format::Protobuf { &[0] } else { &[] };
    Stream::new(Plan::compile(&check(schemas[0], schemas[1], stl), from, to).unwrap())
        .avro_target(schemas[1], AvroCodec::Snappy)
        .confluent_target(SchemaId::Number(7), indexes)
}

fn lines(values: impl Iterator<Item = impl std::fmt::Debug>) -> String {
    values.map(|value| format!("{{\"v\":{value:?}}}\n")).collect()
}

#[test]
fn every_format_keeps_order_and_its_rejects_can_be_converted_again() {
    use RecordFormat::*;
    let is_bad = |n: &u32| n % 9001 == 9000;
    let text = |n: u32| if is_bad(&n) { format!("{n},\n") } else { n.to_string() };
    let in_avro = ["string", "int"].map(|ty| avro(json!({"v": ty})));
    let in_proto = ["string", "int32"]
        .map(|ty| proto(&format!("syntax = 'proto3'; message M {{ {ty} v = 1; }}")));
    for (format, [source, target]) in [
        (Json, &in_avro),
        (Csv, &in_avro),
        (Avro, &in_avro),
        (Protobuf, &in_proto),
        (Confluent, &in_proto),
    ] {
        let (file, _) = run(
            &stream([source; 2], "COPY v", Json, format),
            lines((0..20_000).map(text)).as_bytes(),
        );
        for threads in [1, 3] {
            let cast = stream([source, target], "COPY v; CAST v TO int", format, Json)
                .threads(threads.try_into().unwrap());
            let (output, outcome) = run(&cast, &file);
            assert!(output == lines(0..9000).as_bytes(), "{format}");
            let place = match format {
                Json => "line 9001",
                Csv => "line 9002",
                _ => "record 9001",
            };
            assert_eq!(
                outcome.unwrap_err(),
                format!(r#"{place}: target field v: "9000,\n" is not a number"#)
            );

            let (mut output, mut rejects, mut reported) = (Vec::new(), Vec::new(), 0);
            let converted =
                cast.run_skipping(Cursor::new(file.clone()), &mut output, &mut rejects, |_| {
                    reported += 1
                });
            assert_eq!((converted.unwrap(), reported), (19_998, 2));
            assert!(output == lines((0..20_000).filter(|n| !is_bad(n))).as_bytes(), "{format}");
            let (again, _) = run(&stream([source; 2], "COPY v", format, Json), &rejects);
            assert_eq!(
                String::from_utf8(again).unwrap(),
                lines([9000, 18_001].map(text).into_iter())
            );
        }
    }
}

pub fn container(schema: &Schema, codec: Codec, values: impl Iterator<Item = Avro>) -> Vec<u8> {
    let schema = peer(schema);
    let mut writer = Writer::with_codec(&schema, Vec::new(), codec).unwrap();
    writer.extend(values.map(|value| Avro::Record(vec![("v".to_owned(), value)]))).unwrap();
    writer.into_inner().unwrap()
}

pub fn codecs() -> [(Codec, AvroCodec); 4] {
    [
        (Codec::Null, AvroCodec::Null),
        (Codec::Deflate(Default::default()), AvroCodec::Deflate),
        (Codec::Snappy, AvroCodec::Snappy),
        (Codec::Zstandard(Default::default()), AvroCodec::Zstandard),
    ]
}

#[test]
fn avro_files_go_to_and_from_apache_avro_in_every_codec() {
    let schema = avro(json!({"v": "long"}));
    for (theirs, ours) in codecs() {
        let file = container(&schema, theirs, (0..9000).map(Avro::Long));
        let copy = stream([&schema; 2], "COPY v", RecordFormat::Avro, RecordFormat::Avro);
        let (output, converted) = run(&copy.avro_target(&schema, ours), &file);
        assert_eq!(converted, Ok(9000));
        let read = |file: &[u8]| Vec::from_iter(Reader::new(file).unwrap().map(Result::unwrap));
        assert!(read(&output) == read(&file), "{ours:?}");
    }
}

#[test]
fn an_avro_file_of_another_schema_is_never_misread() {
    let timestamp =
        |unit: &str| json!({"type": "long", "logicalType": format!("timestamp-{unit}")});
    for (written, source, difference) in [
        (
            timestamp("micros"),
            json!({"v": timestamp("millis")}),
            "at v the file has timestamp(us), and the source timestamp(ms)",
        ),
        (
            json!("long"),
            json!({"v": ["null", "long"]}),
            "at v the file has long, and the source long or null",
        ),
        (
            json!(["long", "null"]),
            json!({"v": ["null", "long"]}),
            "at v they differ in a size or in where null stands",
        ),
        (
            json!("long"),
            json!({"w": "long"}),
            "at $ the file has the fields (v), and the source the fields (w)",
        ),
    ] {
        let file = container(&avro(json!({"v": written})), Codec::Null, std::iter::empty());
        let copy = stream([&avro(source); 2], "COPY $", RecordFormat::Avro, RecordFormat::Json);
        assert_eq!(
            run(&copy, &file).1,
            Err(format!("the file was not written with the source schema: {difference}"))
        );
    }
}

#[test]
fn confluent_messages_of_another_schema_are_bad_records() {
    let schema = proto("syntax = 'proto3'; message M { int32 v = 1; }");
    let copy = stream([&schema; 2], "COPY v", RecordFormat::Confluent, RecordFormat::Confluent);
    let first = [0, 0, 0, 8, 0, 0, 0, 0, 3, 0, 8, 1];
    let tombstone = [0xff; 4];
    let (output, _) = run(&copy, &[&first[..], &tombstone].concat());
    assert_eq!(output, [0, 0, 0, 8, 0, 0, 0, 0, 7, 0, 8, 1, 0xff, 0xff, 0xff, 0xff]);
    for (second, error) in [
        (&[0, 0, 0, 6, 0, 0, 0, 0, 4, 0][..], "it was written with schema 4, and the source is 3"),
        (
            &[0, 0, 0, 7, 0, 0, 0, 0, 3, 2, 2],
            "it is the message at [1] in its file, and the source is at [0]",
        ),
        (
            &[0, 0, 0, 2, b'{', b'}'],
            "the message is not in Confluent's wire format: its first byte is 123, not 0 or 1",
        ),
    ] {
        assert_eq!(run(&copy, &[&first, second].concat()).1, Err(format!("record 2: {error}")));
    }
}

#[test]
fn an_id_of_either_form_may_be_in_the_message_or_in_a_header() {
    for id in ["258", "00112233-4455-6677-8899-aabbccddeeff"] {
        let parsed: SchemaId = id.parse().unwrap();
        let (prefix, payload) = (parsed.prefix(&[1, 0]), &[8, 1][..]);
        assert!(prefix.ends_with(&[4, 2, 0]));
        let message = [&prefix, payload].concat();
        for frame in
            [Frame::parse(&message, None).unwrap(), Frame::parse(payload, Some(&prefix)).unwrap()]
        {
            assert_eq!(frame.id().to_string(), id);
            assert_eq!(frame.contents(Format::Protobuf).unwrap(), (vec![1, 0], payload));
        }
    }
    assert_eq!(SchemaId::Number(258).prefix(&[0]), [0, 0, 0, 1, 2, 0]);
}

#[test]
fn a_null_line_is_a_tombstone_unless_it_is_a_record() {
    let count = |schema: &Schema| {
        let copy = stream([schema; 2], "COPY $", RecordFormat::Json, RecordFormat::Avro);
        let mut file = Vec::new();
        let counts = copy.run_counting(Cursor::new("null\n"), &mut file, None).unwrap();
        assert_eq!(Reader::new(&file[..]).unwrap().count() as u64, counts.converted);
        (counts.converted, counts.tombstones)
    };
    assert_eq!(count(&avro(json!({"v": "int"}))), (0, 1));
    assert_eq!(count(&Schema::parse(Format::Avro, r#"["null", "int"]"#).unwrap()), (1, 0));
}
