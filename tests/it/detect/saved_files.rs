//! A file as people save it reads like the clean one, in every command.

use encoding_rs::WINDOWS_1252;

use super::{Folder, assert_has, gzipped, table};
use crate::support::Run;

const CLEAN: &str = "name,zip,price,sold_on,paid
Zoë Müller,01067,1234.5,2024-01-31,true
José Núñez,20095,-0.75,2024-02-01,false
Françoise,80331,,2024-11-05,true
";
const RECORDS: &str = r#"{"name":"Zoë Müller","zip":"01067","price":1234.5,"sold_on":"2024-01-31","paid":true}
{"name":"José Núñez","zip":"20095","price":-0.75,"sold_on":"2024-02-01","paid":false}
{"name":"Françoise","zip":"80331","price":null,"sold_on":"2024-11-05","paid":true}
"#;
const TRANSFORM: &str = "transform --source s.json --target s.json --mapping copy.stl";

/// With the schema of `clean`, and a mapping that copies it.
fn folder(clean: &str) -> Folder {
    let folder = Folder::with("t.csv", clean);
    folder.save("infer t.csv --output json-schema", "s.json");
    folder.write("copy.stl", "COPY $");
    folder
}

fn replaced(text: &str, pairs: &[(&str, &str)]) -> String {
    pairs.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to))
}

fn dates(spellings: [&str; 3]) -> String {
    let pairs = ["2024-01-31", "2024-02-01", "2024-11-05"].into_iter().zip(spellings);
    replaced(CLEAN, &Vec::from_iter(pairs))
}

fn encodings(text: &str) -> Vec<Vec<u8>> {
    let marked = format!("\u{feff}{text}");
    vec![
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        text.replace('\n', "\n \n\n").into(),
        text.trim_end().into(),
        gzipped(text),
    ]
}

#[test]
fn a_table_reads_the_same_however_it_is_saved() {
    let (folder, (header, body)) = (folder(CLEAN), CLEAN.split_once('\n').unwrap());
    let schema = folder.run("infer t.csv --output avro");
    let layouts = [
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', ", "),
        CLEAN.replace('\n', ",\n"),
        format!("sep=;\n{}", CLEAN.replace(',', ";")),
        CLEAN.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\",\""))).collect(),
        replaced(CLEAN, &[(",", ";"), (".", ","), ("1234", "1.234")]),
        replaced(CLEAN, &[(",", ";"), (".", ","), ("1234", "1\u{a0}234")]),
        replaced(CLEAN, &[("1234.5", "\"1,234.5\""), ("-0.75", "(0.75)"), (",,", ",N/A,")]),
        replaced(CLEAN, &[("true", "TRUE"), ("-0.75", "0.75-")]),
        dates(["31/01/2024", "01/02/2024", "05/11/2024"]),
        dates(["1/31/2024", "2/1/2024", "11/5/2024"]),
        dates(["31.01.2024", "01.02.2024", "05.11.2024"]),
        dates(["31-Jan-2024", "\"Feb 1, 2024\"", "2024/11/05"]),
        format!("# Sales, by day\n#\n{}", CLEAN.replace("\nFran", "\n# checked\nFran")),
        format!("Sales report\n\n{CLEAN}"),
        format!("Exported,2024-12-01,,,\nBy,Accounts,,,\n,,,,\n{CLEAN}"),
        format!("{header}\n,,EUR,,\n{body}"),
        format!("{CLEAN},,,,\n,,,,\n"),
        format!("{CLEAN}Total,,1233.75,,\n"),
        CLEAN.replace("\nFran", &format!("\n{header}\nFran")),
    ];
    for bytes in layouts.map(Vec::from).into_iter().chain(encodings(CLEAN)) {
        folder.write("t.csv", &bytes);
        let shown = String::from_utf8_lossy(&bytes);
        assert_eq!(folder.run("infer t.csv --output avro"), schema, "{shown}");
        assert_eq!(folder.run("clean t.csv"), RECORDS, "{shown}");
        assert_eq!(folder.run(&format!("{TRANSFORM} --from csv t.csv")), RECORDS, "{shown}");
    }
}

#[test]
fn json_reads_the_same_however_it_is_saved() {
    let folder = folder(CLEAN);
    let array = format!("[{}]", Vec::from_iter(RECORDS.lines()).join(","));
    let indented = |text: &str| text.replace("{", "{\n  ").replace(",\"", ",\n  \"");
    let layouts = [indented(&array), indented(RECORDS), RECORDS.replace('\n', ""), array];
    for bytes in layouts.map(Vec::from).into_iter().chain(encodings(RECORDS)) {
        folder.write("data", &bytes);
        let shown = String::from_utf8_lossy(&bytes);
        assert_eq!(folder.run("clean data"), RECORDS, "{shown}");
        assert_eq!(
            folder.run(&format!("{TRANSFORM} data")).replace(' ', ""),
            RECORDS.replace(' ', ""),
            "{shown}"
        );
    }
}

#[test]
fn a_model_is_the_same_however_its_file_is_saved() {
    let rows = table("größe,class", 60, |row| format!("{row}.5,{}", ["klein", "groß"][row / 30]));
    let folder = Folder::with("t.csv", &rows);
    let model = folder.run("train t.csv --target class");
    let saved = format!("Maße\n\n{}", replaced(&rows, &[(",", ";"), (".", ",")]));
    for bytes in encodings(&saved) {
        folder.write("t.csv", bytes);
        assert_eq!(folder.run("train t.csv --target class"), model);
    }
}

#[test]
fn an_ambiguous_value_is_refused_with_the_option_that_settles_it() {
    for (clean, saved, doubt, option) in [
        (
            "n,x\n1,2024-01-08\n",
            "n,x\n1,08/01/2024\n",
            "is more than one date; pass --date-order dmy, mdy or ymd",
            "--date-order dmy",
        ),
        (
            "n,x\n1,1.234\n",
            "n,x\n1,\"1,234\"\n",
            "may be a fraction or thousands",
            "--decimal-mark ,",
        ),
        ("n,x\n1,1947-03-15\n", "n,x\n1,15 Mar 47\n", "a year of two digits", "--century 1930"),
        ("n,x\n1,1234\n", "n;x\n1;1.234\n", "may be a fraction or thousands", "--decimal-mark ,"),
    ] {
        let folder = folder(clean);
        let records = folder.run("clean t.csv");
        folder.write("t.csv", saved);
        assert_has(&folder.warnings("infer t.csv"), doubt);
        for command in
            ["clean", "infer --output stl", "train --target n", &format!("{TRANSFORM} --from csv")]
        {
            let refusal = folder.refusal(&format!("{command} t.csv"));
            assert_has(&refusal, doubt);
            assert_eq!(refusal.matches("line 2: ").count(), 1, "{refusal}");
        }
        assert_eq!(folder.run(&format!("clean t.csv {option}")), records);
        assert_eq!(folder.run(&format!("{TRANSFORM} --from csv t.csv {option}")), records);
    }
}

#[test]
fn no_column_settles_the_dates_of_another() {
    let folder = Folder::with("t.csv", "from,to\n08/01/2024,25/01/2024\n");
    assert_has(&folder.refusal("clean t.csv"), r#""08/01/2024" in from is more than one date"#);
}

#[test]
fn whatever_is_skipped_is_reported_and_can_be_kept() {
    let folder = Folder::with("t.csv", "Stock\nitem,n\n,pcs\na,1\n,\nb,2\nc,3\nTotal,6\n");
    let warnings = folder.warnings("clean t.csv");
    for part in [
        "\"Stock\" above it was skipped",
        "line 3: the row was taken as part of the header",
        "line 5: every cell",
        "line 8: \"Total\"",
    ] {
        assert_has(&warnings, part);
    }
    assert_eq!(folder.records("clean t.csv").len(), 3);
    assert_eq!(
        folder.records("clean t.csv --skip-lines 1 --header-rows 1 --footer-rows 0").len(),
        5
    );
}

#[test]
fn every_column_gets_a_name_of_its_own() {
    let folder = Folder::with("t.csv", "a,a,,b\n1,2,3,4\n");
    assert_eq!(folder.run("clean t.csv"), "{\"a\":1,\"a_2\":2,\"column_3\":3,\"b\":4}\n");
    folder.write("t.csv", "1,x,N/A\n2,y,5\n");
    assert_eq!(
        folder.run("clean t.csv --limit 1 --columns column_1,column_2"),
        "{\"column_1\":1,\"column_2\":\"x\"}\n"
    );
}

#[test]
fn transform_fits_a_header_to_the_schema_and_keeps_the_line_numbers() {
    let folder = folder(CLEAN);
    let saved = replaced(
        CLEAN,
        &[
            ("sold_on", "Sold On"),
            ("José ", "\"José\n"),
            ("Núñez", "Núñez\""),
            ("2024-11-05", "N/A"),
        ],
    );
    folder.write("t.csv", format!("Sales\n\n{saved}"));
    let printed = folder.command(&format!("{TRANSFORM} --from csv t.csv")).exits_with(1);
    assert_eq!(printed.stdout.lines().count(), 2);
    assert_has(&printed.stderr, r#"t.csv, line 7: source field sold_on: "N/A" is not a date"#);
    assert_has(
        &folder.refusal(&format!("{TRANSFORM} --from json t.csv --nulls N/A")),
        "need --from csv",
    );
}

#[test]
fn rows_and_characters_may_straddle_what_is_read_at_once() {
    let rows = table("n,text", 12_000, |row| {
        format!("{row},\"€ \"\"{}\"\",\r\n😀\"\r", "é".repeat(row % 40))
    });
    let records = Folder::with("t.csv", rows).records("clean t.csv");
    assert_eq!(records.len(), 12_000);
    for (row, record) in records.iter().enumerate() {
        assert_eq!(record["text"], format!("€ \"{}\",\r\n😀", "é".repeat(row % 40)));
    }
}

#[test]
fn a_legacy_encoding_is_read_when_it_is_named_and_never_guessed() {
    let folder = Folder::with("t.csv", WINDOWS_1252.encode("name\nAnn\n£5 off\n").0);
    let refusal = folder.command("clean t.csv").exits_with(2).stderr;
    assert_has(&refusal, "line 3");
    assert_has(&refusal, "--encoding");
    assert_has(&folder.run("clean t.csv --encoding windows-1252"), "£5 off");
}

#[test]
fn a_row_that_could_be_a_record_stops_the_run_until_an_option_says() {
    for (content, option, records) in [
        ("Al,,Rome\nBo,5,Oslo\nCy,7,Bath\n", "--header-rows 0", 3),
        ("name,qty\nAl,1\nBo,2\n\nCy,pending\nDi,4\nEd,5\n", "--skip-lines 0", 5),
        ("firm,a,b\nShell,10,1\nBP,20,1\nTotal,99,2\n", "--footer-rows 0", 3),
        ("name,n\nAl,1\nBo,2\n\nCy Young,\n", "--footer-rows 0", 3),
        ("# of staff,name\nten,Acme\nfew,Bolt\n", "--skip-lines 0", 2),
        ("tags\na|b\nc|d\ne|f\n", "--delimiter tab", 3),
        ("name\nSmith, J\nDoe, A\n", "--delimiter tab", 2),
        ("lead,zinc\nND,ND\n4,5\n5,6\n", "--header-rows 1", 3),
    ] {
        let folder = Folder::with("t.csv", content);
        assert_has(&folder.refusal("clean t.csv"), option.split(' ').next().unwrap());
        assert_eq!(folder.records(&format!("clean t.csv {option}")).len(), records, "{content}");
    }
}
