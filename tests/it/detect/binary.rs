//! Avro and Parquet files, as other programs write them.

use apache_avro::types::Value as Avro;
use apache_avro::{Codec, Schema, Writer};
use serde_json::json;

use super::{Folder, field, gzipped, outline};
use crate::support::{Run, python};

pub fn avro_file(codec: Codec) -> Vec<u8> {
    let schema = json!({"type": "record", "name": "Scan", "fields": [
        {"name": "code", "type": "string"},
        {"name": "raw", "type": "bytes"},
        {"name": "day", "type": {"type": "int", "logicalType": "date"}},
        {"name": "at", "type": {"type": "long", "logicalType": "timestamp-millis"}},
        {"name": "grade", "type": {"type": "enum", "name": "Grade", "symbols": ["A", "B"]}},
        {"name": "counts", "type": {"type": "map", "values": "int"}},
        {"name": "weight", "type": ["null", "double"]}
    ]});
    let schema = Schema::parse(schema).unwrap();
    let mut writer = Writer::with_codec(&schema, Vec::new(), codec).unwrap();
    for row in 0..40 {
        let weight = match row % 2 {
            0 => Avro::Union(0, Avro::Null.into()),
            _ => Avro::Union(1, Avro::Double(2.0).into()),
        };
        let fields = [
            ("code", Avro::String(row.to_string())),
            ("raw", Avro::Bytes(vec![0xff, 0])),
            ("day", Avro::Date(19_783)),
            ("at", Avro::TimestampMillis(1_709_303_400_500)),
            ("grade", Avro::Enum(0, "A".into())),
            ("counts", Avro::Map([("x".to_owned(), Avro::Int(row))].into())),
            ("weight", weight),
        ];
        writer
            .append_value(Avro::Record(fields.map(|(name, value)| (name.to_owned(), value)).into()))
            .unwrap();
    }
    writer.into_inner().unwrap()
}

/// Has DuckDB write the result of `query` to t.parquet.
pub fn write_parquet(folder: &Folder, query: &str) {
    duckdb(folder, &format!("COPY ({query}) TO 't.parquet'"));
}

/// The rows of the last statement, as Python prints them.
pub fn duckdb(folder: &Folder, sql: &str) -> String {
    let script = "import duckdb, sys; print(duckdb.connect(config={'autoinstall_known_extensions': False}).execute(sys.argv[1]).fetchall())";
    python().current_dir(&folder.0).args(["-c", script, sql]).succeeds().trim_end().to_owned()
}

#[test]
fn an_avro_file_keeps_the_types_that_it_declares() {
    let plain = avro_file(Codec::Null);
    for bytes in [gzipped(&plain), plain, avro_file(Codec::Snappy)] {
        let folder = Folder::with("scans", bytes);
        let profile = folder.json("infer scans");
        assert_eq!(
            outline(&profile),
            "code:string raw:bytes day:date at:timestamp grade:string counts:map counts{}:integer weight:number?"
        );
        assert_eq!(field(&profile, "grade")["enum"], json!(["A", "B"]));
        assert_eq!(field(&profile, "counts{}")["max"], 39);
        assert_eq!(
            folder.records("clean scans")[1],
            json!({"code": "1", "raw": "/wA=", "day": "2024-03-01", "at": "2024-03-01T14:30:00.5Z",
                "grade": "A", "counts": {"x": 1}, "weight": 2.0})
        );
        super::outputs::assert_schemas_accept_the_rows(&folder, "scans", 40);
    }
}

#[test]
fn a_parquet_file_keeps_the_types_that_it_declares() {
    let folder = Folder::with("copy.stl", "COPY $");
    write_parquet(
        &folder,
        "SELECT range AS n, '007' AS code, 12.50::DECIMAL(9, 2) AS price, 18446744073709551615::UBIGINT AS big,
            if(range = 0, '1.5', 'nan')::DOUBLE AS ratio, range = 0 AS ok, '\\xFF'::BLOB AS raw, DATE '2024-03-01' AS day,
            TIME '14:30:00' AS opens, TIMESTAMP_NS '2024-03-01 14:30:00.123456789' AS seen,
            '123e4567-e89b-12d3-a456-426614174000'::UUID AS id, [{'a': range}] AS items, MAP {'k': 1} AS counts,
            nullif(range, 1) AS gap
         FROM range(3)",
    );
    let bytes = std::fs::read(folder.path("t.parquet")).unwrap();
    folder.write("t.parquet.gz", gzipped(bytes));
    folder.save("infer t.parquet --output json-schema", "s.json");
    for name in ["t.parquet", "t.parquet.gz"] {
        assert_eq!(
            outline(&folder.json(&format!("infer {name}"))),
            "n:integer code:string price:number big:integer ratio:number? ok:boolean raw:bytes day:date opens:time \
             seen:timestamp id:string items:array items[]:record items[].a:integer counts:map counts{}:integer gap:integer?"
        );
        let first = json!({"n": 0, "code": "007", "price": 12.5, "big": u64::MAX, "ratio": 1.5, "ok": true, "raw": "/w==",
            "day": "2024-03-01", "opens": "14:30:00", "seen": "2024-03-01T14:30:00.123456789",
            "id": "123e4567-e89b-12d3-a456-426614174000", "items": [{"a": 0}], "counts": {"k": 1}, "gap": 0});
        assert_eq!(folder.records(&format!("clean {name}"))[0], first);
        let transform = format!(
            "transform --source s.json --target s.json --mapping copy.stl --on-error skip {name}"
        );
        assert_eq!(folder.records(&transform), [first]);
        super::assert_has(&folder.warnings(&transform), r#"ratio: "NaN" is not a number"#);
    }
    super::outputs::assert_schemas_accept_the_rows(&folder, "t.parquet", 3);
}

#[test]
fn each_compression_is_read_as_a_file_and_as_an_avro_codec() {
    let folder = super::with_avro(json!({"n": "long"}));
    folder.python(
        r#"
import bz2, fastavro, json, lzma, pyarrow
zstd = lambda text: pyarrow.compress(text, "zstd", asbytes=True)
for ending, pack in {"bz2": bz2.compress, "xz": lzma.compress, "zst": zstd}.items():
    open(f"t.csv.{ending}", "wb").write(pack(b"n\n1\n") + pack(b"2\n"))
for codec in ("bzip2", "xz"):
    with open(f"{codec}.avro", "wb") as file:
        fastavro.writer(file, json.load(open("s.avsc")), [{"n": 1}, {"n": 2}], codec)
"#,
    );
    for name in ["t.csv.bz2", "t.csv.xz", "t.csv.zst", "bzip2.avro", "xz.avro"] {
        for command in ["clean", super::COPY] {
            assert_eq!(
                folder.run(&format!("{command} {name}")),
                "{\"n\":1}\n{\"n\":2}\n",
                "{name}"
            );
        }
    }
    for codec in ["bzip2", "xz"] {
        folder.run(&format!("clean t.csv.zst --out out.avro --avro-codec {codec}"));
        let read =
            "import fastavro; it = fastavro.reader(open('out.avro', 'rb')); print(it.codec, *it)";
        assert_eq!(folder.python(read), format!("{codec} {{'n': 1}} {{'n': 2}}"));
    }
}

#[test]
fn an_odd_value_does_not_refuse_its_file() {
    let folder =
        super::with_avro(json!({"x": "double", "time": super::logical("int", "time-millis")}));
    write_parquet(
        &folder,
        "SELECT if(range = 0, 'infinity', '2024-03-01')::DATE AS day, INTERVAL '1 month 2 days 3 hours' AS span,
            if(range = 0, '-infinity', '2024-03-01')::TIMESTAMP AS seen, DATE '12000-01-01' AS far FROM range(2)",
    );
    folder.python(
        r#"
import decimal, fastavro, json, pyarrow as pa, pyarrow.parquet as pq
table = pa.table({
    "at": pa.array([1700000000123456789], pa.timestamp("ns")),
    "wide": pa.array([decimal.Decimal("9" * 50 + ".5")], pa.decimal256(60, 1)),
})
pq.write_table(table, "spark.parquet", use_deprecated_int96_timestamps=True)
with open("t.avro", "wb") as file:
    fastavro.writer(file, json.load(open("s.avsc")), [{"x": float("nan"), "time": 90_000_000}, {"x": 1.5, "time": 0}])
"#,
    );
    assert_eq!(
        folder.records("clean t.parquet")[0],
        json!({"day": null, "span": "1 months 2 days 03:00:00", "seen": null, "far": "+012000-01-01"})
    );
    assert_eq!(
        folder.run("clean spark.parquet"),
        format!("{{\"at\":\"2023-11-14T22:13:20.123456789Z\",\"wide\":{}.5}}\n", "9".repeat(50))
    );
    assert_eq!(folder.records("clean t.avro")[0], json!({"x": null, "time": "25:00:00"}));
    for (name, rows) in [("t.parquet", 2), ("spark.parquet", 1), ("t.avro", 2)] {
        super::outputs::assert_schemas_accept_the_rows(&folder, name, rows);
    }
}

#[test]
fn a_stored_nan_that_becomes_null_is_reported() {
    let folder = Folder::with("unused", "");
    duckdb(&folder, "COPY (FROM (VALUES (1.5::DOUBLE), ('NaN'::DOUBLE)) t(x)) TO 't.parquet'");
    super::assert_has(
        &folder.warnings("clean t.parquet"),
        r#"x holds "NaN", which counts as null"#,
    );
}
