//! Tables and JSON as other programs save them.

use super::{DataFile, assert_has};

/// The names, and then each record's values, with `|` between the rows.
fn read(name: &str, content: &str) -> String {
    let records = DataFile::new(name, content).records();
    let objects = || records.iter().map(|record| record.as_object().unwrap());
    let names = Vec::from_iter(objects().next().unwrap().keys().cloned());
    let rows = objects().map(|record| Vec::from_iter(record.values().map(ToString::to_string)));
    Vec::from_iter([names].into_iter().chain(rows).map(|row| row.join(","))).join("|")
}

#[test]
fn quotes_are_read_as_their_writer_meant_them() {
    for (content, records) in [
        ("t,n\n\"say \\\"hi\\\", Al\",1\n\"x\",2\n", r#"t,n|"say \"hi\", Al",1|"x",2"#),
        ("t,n\n\"C:\\\",1\n\"D:\\\",2\n", r#"t,n|"C:\\",1|"D:\\",2"#),
        ("t\tn\n\"5 inch\t1\nb\t2\n7\"\t3\n", r#"t,n|"\"5 inch",1|"b",2|"7\"",3"#),
        ("t\tn\n\"a\nb\"\t1\nc\t2\n", r#"t,n|"a\nb",1|"c",2"#),
        ("t,n\n\"\",\"\"\n,1\nx,2\n", r#"t,n|"",null|null,1|"x",2"#),
        ("\"t\",\"n\"\n\"\",\"1\"\n\"x\",\"2\"\n", r#"t,n|null,1|"x",2"#),
    ] {
        assert_eq!(read("t.csv", content), records, "{content}");
    }
}

#[test]
fn the_header_is_found_and_no_record_goes_with_it() {
    for (content, records) in [
        ("# by logger, v2\n# site, north\nid,v\n1,2\n3,4\n", "id,v|1,2|3,4"),
        ("colour,n\n#fff,1\n#000,2\n", r##"colour,n|"#fff",1|"#000",2"##),
        (
            "\"kg\" \"sex\"\n\"1\" 2.5 \"NA\"\n\"2\" NA NA\n",
            r#"column_1,kg,sex|1,2.5,"NA"|2,null,null"#,
        ),
        ("land,2020,2021\nNO,5,6\nSE,7,8\n", r#"land,2020,2021|"NO",5,6|"SE",7,8"#),
        ("0,1,2\n1.5,2.5,3.5\n", "0,1,2|1.5,2.5,3.5"),
        ("1,2,3\n4,5,6\n", "column_1,column_2,column_3|1,2,3|4,5,6"),
        ("id,Pets,\n,Cat,Dog\n1,y,\n2,,y\n", r#"id,Pets Cat,Pets Dog|1,"y",null|2,null,"y""#),
        ("item,n\na,1\nb,2\nTotal,3\n", r#"item,n|"a",1|"b",2"#),
        ("firm,n,m\nEni,1,0\nBP,2,0\nTotal,7,0\n", r#"firm,n,m|"Eni",1,0|"BP",2,0|"Total",7,0"#),
        ("id,n\n1,2\n3,4\n\nSource: us,\n", "id,n|1,2|3,4"),
        (",v,v\n,min,max\ng,,\na,1,2\nb,3,4\n", r#"g,v min,v max|"a",1,2|"b",3,4"#),
        ("a,\"b;c;d\"\n1,\"x;y;z\"\n", r#"a,b;c;d|1,"x;y;z""#),
        ("firm,n\nEni,1\nBP,2\nTotal,7\n", r#"firm,n|"Eni",1|"BP",2|"Total",7"#),
    ] {
        assert_eq!(read("t.csv", content), records, "{content}");
    }
}

#[test]
fn a_blank_line_that_could_be_a_null_is_reported() {
    assert_has(&DataFile::new("t.csv", "n\n1\n\n2\n").warnings(), "line 4: a blank line above");
}

#[test]
fn json_may_break_its_lines_anywhere() {
    assert_eq!(
        read("t.json", "{\"a\": [\n{\"b\": 1},\n{\"b\": 2}\n]}\n"),
        r#"a|[{"b":1},{"b":2}]"#
    );
    assert_eq!(read("t.json", "{\"a\": 1}\n{\n  \"a\": 2\n}\n"), "a|1|2");
}

#[test]
fn half_an_emoji_is_replaced_and_reported() {
    let file = DataFile::new("t.jsonl", r#"{"t": "\ud83d\ude00 \ud83d", "u": "\\ud83d"}"#);
    assert_eq!(file.records(), [serde_json::json!({"t": "😀 \u{fffd}", "u": r"\ud83d"})]);
    assert_has(&file.warnings(), r"line 1: \ud83d is half of a character");
}

#[test]
fn a_bare_na_is_null_before_its_column_shows_any_text() {
    let rows = format!("\"k\",\"d\"\n{}\"b\",\"NA\"\n", "\"a\",NA\n".repeat(11_000));
    let file = DataFile::new("t.csv", rows);
    let records = file.records();
    assert!(records[0]["d"].is_null() && records[11_000]["d"] == "NA");
    assert_eq!(file.warnings(), "");
}
