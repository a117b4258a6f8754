use compound_schema::Format;
use compound_stl::{Environment, Mapping};
use serde_json::json;

use super::{avro, converter, model};

fn evaluate(expression: &str) -> Result<String, String> {
    let stl = format!("GEN f() AS {expression}\nAPPLY f() TO $");
    converter(&avro(json!({})), &model(Format::Json, json!({})), &stl, &Environment::default())(
        "{}",
    )
}

#[track_caller]
fn assert_results(cases: &[(&str, &str)]) {
    for (expression, result) in cases {
        assert_eq!(evaluate(expression).as_deref(), Ok(*result), "{expression}");
    }
}

#[test]
fn operators_bind_as_in_sql() {
    assert_results(&[
        ("1 + 2 * 3 - 4", "3"),
        ("10 - 3 - 2", "5"),
        ("-7 % 3", "-1"),
        ("'n' || 1 + 2", r#""n3""#),
        ("NOT 1 = 2 AND 3 BETWEEN 1 AND 5", "true"),
        ("'a.c' LIKE 'a_c%' AND 'abc' NOT LIKE 'a.c'", "true"),
        ("CASE 2 WHEN 1 THEN 'a' WHEN 2 THEN 'b' END", r#""b""#),
    ]);
}

#[test]
fn null_has_sqls_logic() {
    assert_results(&[
        ("[null AND false, null OR true, null AND true, NOT null]", "[false,true,null,null]"),
        ("[1 IN (2, null), 1 IN (1, null), null IS NULL]", "[null,true,true]"),
        ("coalesce(1, 1 / 0)", "1"),
    ]);
}

#[test]
fn an_integer_in_hex_has_just_its_digits() {
    assert_results(&[
        ("integer_hex(0, 1)", r#""0""#),
        ("integer_hex(18446744073709551615, 16)", r#""ffffffffffffffff""#),
        ("integer_hex(-9223372036854775808, 16)", r#""8000000000000000""#),
        ("[integer_hex(-1, 2), integer_hex(-128, 2), integer_hex(255, 2)]", r#"["ff","80","ff"]"#),
        ("integer_hex(-2, 32)", r#""fffffffffffffffffffffffffffffffe""#),
    ]);
    for call in ["256, 2", "-129, 2", "1, 0", "1, 33"] {
        assert!(evaluate(&format!("integer_hex({call})")).unwrap_err().contains("digits"));
    }
}

#[test]
fn numbers_are_exact_until_cast() {
    assert_results(&[
        ("0.1 + 0.2 = 0.3", "true"),
        ("CAST(9007199254740993 / 3 * 3 AS long)", "9007199254740993"),
        ("[CAST(2.5 AS int), CAST(-2.5 AS int), CAST('2.49' AS int)]", "[3,-3,2]"),
        ("CAST(CAST(CAST(1.005 AS double) AS decimal(4, 2)) AS string)", r#""1.01""#),
        ("CAST(1250 * 0.01 AS string)", r#""12.50""#),
        ("1 / 3 < 0.33333333333333333333333333333333333334", "true"),
    ]);
}

#[test]
fn times_convert_in_utc() {
    assert_results(&[
        ("CAST('2024-03-01T01:00:00.5+01:00' AS epoch(s))", "1709251201"),
        ("CAST(-1.5 AS timestamp FROM epoch(s))", r#""1969-12-31T23:59:58.5Z""#),
        ("CAST(-1 AS date FROM epoch(ms))", r#""1969-12-31""#),
        ("CAST('9999-12-31T23:59:59Z' AS timestamp)", r#""9999-12-31T23:59:59Z""#),
        ("CAST('23:59:59.9996' AS time(ms))", r#""23:59:59.999""#),
        ("parse_timestamp('@1709251200', '@%s')", r#""2024-03-01T00:00:00Z""#),
        ("CAST('2024-03-01' AS date) < '2024-10-01'", "true"),
    ]);
}

#[test]
fn a_value_that_cannot_be_computed_fails_its_record() {
    for (expression, cause) in [
        ("1 / 0", "1 cannot be divided by zero"),
        ("CAST(3000000000 AS int)", "3000000000 does not fit in int"),
        ("CAST(100 AS decimal(4, 2))", "100 does not fit in decimal(4, 2)"),
        ("CAST('12 kg' AS double)", r#""12 kg" is not a number"#),
        ("CAST('2023-02-29' AS date)", r#""2023-02-29" is not a"#),
        ("parse_timestamp('2024-03-01 09:00 Asia/Tokyo', '%F %R %Q')", "zone is no offset"),
        ("1e37 * 1e37", "more than 38 digits"),
        ("lpad('', 9000000000, 'x')", "longer than 16 MiB"),
    ] {
        let error = evaluate(expression).unwrap_err();
        assert!(error.contains(cause), "{expression}: {error}");
    }
}

#[test]
fn libraries_and_rust_functions_can_be_called() {
    let mut environment = Environment::default();
    for (version, text) in
        [(1, "GEN cents(x) AS x * 100"), (2, "GEN base() AS 1000\nGEN cents(x) AS x * base()")]
    {
        environment.add_library("money", version, &Mapping::parse(text).unwrap()).unwrap();
    }
    let words = |arguments: &[serde_json::Value]| {
        Ok(arguments[0].as_str().map(|text| text.split(' ').count()).into())
    };
    environment.add_function("words", "int", words).unwrap();

    let target = avro(json!({"a": "long", "b": "long", "n": ["null", "int"]}));
    let stl = "APPLY money@1.cents(x) TO a\nAPPLY money@2.cents(x) TO b\nAPPLY words(text) TO n";
    let mut convert =
        converter(&avro(json!({"x": "long", "text": "string"})), &target, stl, &environment);
    assert_eq!(convert(r#"{"x":2,"text":"a b c"}"#).unwrap(), r#"{"a":200,"b":2000,"n":3}"#);
}
