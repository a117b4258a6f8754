//! A damaged file gets its name, the place and the cause, and never a shorter result.

use super::binary::{avro_file, write_parquet};
use super::{Folder, assert_has, gzipped, table};
use crate::support::Run;

#[test]
fn each_kind_of_damage_is_named() {
    let deep = format!("{}1{}", "{\"a\":".repeat(5000), "}".repeat(5000));
    let wide = "a,".repeat(30_000);
    for (name, bytes, message) in [
        ("t.csv", &b""[..], "the file holds no rows"),
        ("t.csv", b"a,b\n1,\"x\n2,y\n", "line 2: a quote opens here and never closes"),
        ("t.csv", b"a,b,c\n1,2,3\n4,5", "line 3: the last row has 2 of 3 cells"),
        ("t.csv", b"a,b,c\n1,2\n1,2,3\n1,2,3\n4,5", "line 5: the last row has 2 of 3 cells"),
        (
            "t.csv",
            b"a,b\n1,2\n3,4\n5,6,7\n8,9\n",
            "line 4: the row has 3 cells and the table 2 columns",
        ),
        ("t.csv", b"a,b\n\xc3\xa9,2\n\xff,4\n", "line 3: the text is not valid UTF-8"),
        ("t.csv", b"a\0,\0b\0\n\0", "line 1: this is not text, unless it is UTF-16"),
        ("t.csv", b"PK\x03\x04", "the workbook or zip archive is truncated or corrupt"),
        ("t.orc", b"ORC\x0a\x03\0\0", "this is an ORC file"),
        ("t.csv", b"ARROW1\0\0", "this is an Arrow or Feather file"),
        ("t.xls", b"\xd0\xcf\x11\xe0", "this is an .xls workbook"),
        ("t.csv.zst", b"\x28\xb5\x2f\xfd\x24", "the zstd data is truncated or corrupt"),
        ("t.csv", wide.as_bytes(), "line 1: the row has more than 20000 cells"),
        ("t.jsonl", b"{\"a\": 1}\n{\"a\": 2", "line 2: the JSON ends before the record does"),
        ("t.jsonl", b"{\"a\": 1}\n\n{\"a\": oops}\n", "line 3: the JSON is not valid at \"oops}\""),
        ("t.jsonl", b"{\"a\": 1}\n7\n", "line 2: \"7\" is not a JSON object"),
        ("t.jsonl", deep.as_bytes(), "line 1: the record is nested more than 40 deep"),
        ("t.json", b"[{\"a\": 1},\n{\"a\": 2}", "line 2: the file ends before the array's `]`"),
        ("t.json", b"[{\"a\": 1},\n{\"a\":", "line 2: the record that starts here never ends"),
        ("t.avro", b"a,b\n", "byte 0: this is not how a .avro file starts"),
        ("t.parquet", b"PAR1 and no more", "the footer at the end of the file is truncated"),
    ] {
        let folder = Folder::with(name, bytes);
        for command in ["infer", "clean", "train --target a"] {
            assert_has(
                &folder.refusal(&format!("{command} {name}")),
                &format!("error: {name}: {message}"),
            );
        }
    }
}

#[test]
fn transform_writes_the_records_before_the_damage() {
    let folder = Folder::with("t.csv", "a,b\né,1\né,2\n");
    folder.save("infer t.csv --output json-schema", "s.json");
    folder.write("copy.stl", "COPY $");
    folder.write("t.csv", b"a,b\n\xc3\xa9,1\n\xc3\xa9,2\n\xff,3\n");
    let command = "transform --source s.json --target s.json --mapping copy.stl --from csv t.csv";
    let printed = folder.command(command).exits_with(2);
    assert_eq!(printed.stdout.lines().count(), 2);
    assert_has(&printed.stderr, "error: t.csv, line 4: the text is not valid UTF-8");
}

#[test]
fn a_binary_file_that_is_cut_is_refused_and_one_that_is_changed_never_panics() {
    let folder = Folder::with("t.avro", avro_file(apache_avro::Codec::Snappy));
    folder.write("t.gz", gzipped(table("a,b", 500, |row| format!("{row},x"))));
    write_parquet(&folder, "SELECT range AS n, [range::TEXT] AS texts FROM range(200)");
    let mut random = fastrand::Rng::with_seed(1);
    for name in ["t.avro", "t.gz", "t.parquet"] {
        let bytes = std::fs::read(folder.path(name)).unwrap();
        let rows = folder.json(&format!("infer {name}"))["rows"].clone();
        for _ in 0..25 {
            let (at, mut changed) = (random.usize(4..bytes.len()), bytes.clone());
            folder.write(name, &bytes[..at]);
            assert_has(&folder.refusal(&format!("infer {name}")), &format!("error: {name}: "));

            changed[at] ^= 1 << random.u8(..8);
            folder.write(name, changed);
            let output = folder.command(&format!("infer {name}")).output().unwrap();
            let stderr = String::from_utf8_lossy(&output.stderr);
            assert!(!stderr.contains("panicked"), "{stderr}");
            match serde_json::from_slice::<serde_json::Value>(&output.stdout) {
                Ok(profile) => assert_eq!(profile["rows"], rows, "{name}, byte {at}"),
                Err(_) => assert_eq!(output.status.code(), Some(2), "{name}, byte {at}: {stderr}"),
            }
        }
    }
}

#[test]
fn a_parquet_schema_that_would_overflow_the_stack_is_refused() {
    // In Thrift: version 1, then a list of 2^17 groups called `g`, each with one child.
    let group = b"\x35\x00\x18\x01g\x15\x02\x00";
    let footer = [b"\x15\x02\x19\xfc\x80\x80\x08", &group.repeat(1 << 17)[..], b"\x00"].concat();
    let file = [b"PAR1", &footer[..], &(footer.len() as u32).to_le_bytes(), b"PAR1"].concat();
    assert_has(
        &Folder::with("t.parquet", file).refusal("infer t.parquet"),
        "nested more than 100 deep",
    );
}

#[test]
fn a_parquet_page_gets_no_more_memory_than_the_footer_gives_its_column() {
    let folder = Folder::with("t.parquet", "");
    write_parquet(&folder, "SELECT range AS n FROM range(200)");
    let mut file = std::fs::read(folder.path("t.parquet")).unwrap();
    // After the magic and the first page's type comes its unpacked size, which is made 2 GiB.
    assert_eq!((file[4], file[6]), (0x15, 0x15));
    let digits = 1 + file[7..].iter().take_while(|&&byte| byte >= 0x80).count();
    file.splice(7..7 + digits, [0xfe, 0xff, 0xff, 0xff, 0x0f]);
    folder.write("t.parquet", file);
    assert_has(&folder.refusal("infer t.parquet"), "the one at byte 4 has an impossible size");
}
