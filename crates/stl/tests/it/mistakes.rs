use compound_stl::{Environment, Mapping, StlError};
use insta::assert_snapshot;
use serde_json::{Value, json};

use super::{array, avro, logical, record, symbols};

fn refusal(source: Value, target: Value, stl: &str) -> StlError {
    Mapping::parse(stl)
        .unwrap()
        .check(&avro(source), &avro(target), &Environment::default())
        .unwrap_err()
}

/// The mistake in mapping a field `a` of one type to another.
fn on_field(source: Value, target: Value, steps: &str) -> StlError {
    refusal(json!({"a": source}), json!({"a": target}), &format!("COPY a\n{steps}"))
}

#[test]
fn a_misspelt_field_suggests_the_closest() {
    let error = refusal(
        json!({"temp_f": "double"}),
        json!({"temp_c": "double"}),
        "RENAME temp_ff TO temp_c\nSCALE temp_f BY 2",
    );
    assert_snapshot!(error, @r"
    line 1, column 8: the source schema has no field `temp_ff`; did you mean `temp_f`?
    line 2, column 7: the target schema has no field `temp_f`; this command acts on a target field, so give the name that it has after RENAME
    ");
}

#[test]
fn every_field_on_both_sides_is_accounted_for() {
    let source = json!({"id": "long", "old": record("Old", json!({"x": "int"}))});
    assert_snapshot!(refusal(source, json!({"id": "long", "new": "int", "note": ["null", "string"]}), "-- empty\n"), @r"
    line 2, column 1: nothing binds the target field `id`; add `COPY id`
    line 2, column 1: nothing binds the target field `new`; RENAME a source field to it, or add `MISSING new 'why'`
    line 2, column 1: nothing binds the target field `note`; RENAME a source field to it, or add `ADD note TYPE string`
    line 2, column 1: the source field `id` is neither read nor deleted; RENAME it to a target field, or add `DELETE id`
    line 2, column 1: the source field `old` is neither read nor deleted; RENAME it to a target field, or add `DELETE old`
    ");
}

#[test]
fn a_field_is_bound_once_and_before_it_is_changed() {
    let fields = || json!({"a": "int", "r": record("R", json!({"x": "int"}))});
    assert_snapshot!(refusal(fields(), fields(), "SCALE a BY 2\nCOPY a\nRENAME r.x TO a"), @r"
    line 1, column 7: `a` has no value yet; move this below line 2, which binds it
    line 3, column 15: `a` is already bound on line 2; remove one of the two, or combine several fields with GEN and APPLY
    ");
    assert_snapshot!(refusal(fields(), fields(), "COPY a\nCOPY r\nRENAME a TO r.x"), @r"
    line 3, column 16: the source field `r.x` is neither read nor deleted; RENAME it to a target field, or add `DELETE r.x`
    ");
}

#[test]
fn whatever_may_lose_something_needs_a_command() {
    let decimal = |scale: u32| json!({"type": "bytes", "logicalType": "decimal", "precision": 9, "scale": scale});
    let errors = [
        on_field(json!("long"), json!("int"), ""),
        on_field(json!("double"), json!("float"), ""),
        on_field(json!("long"), json!("long"), "SCALE a BY 0.001"),
        on_field(decimal(3), decimal(2), ""),
        on_field(logical("long", "timestamp-micros"), logical("long", "timestamp-millis"), ""),
        on_field(logical("long", "timestamp-millis"), json!("long"), ""),
        on_field(json!("long"), logical("long", "timestamp-millis"), "CAST a TO timestamp"),
        on_field(logical("long", "timestamp-millis"), json!("long"), "SCALE a BY 1000"),
        on_field(json!(["null", "int"]), json!("int"), ""),
        on_field(json!(["null", array(json!("int"))]), array(json!("int")), ""),
        on_field(array(json!("int")), array(json!("int")), "SCALE a BY 2"),
        on_field(json!("int"), json!("int"), "DEFAULT a TO 'none'"),
    ];
    assert_snapshot!(errors.map(|error| error.to_string()).join("\n"), @r"
    line 1, column 6: `a` is long here, and int in the target; add `CAST a TO int`
    line 1, column 6: `a` is double here, and float in the target; add `CAST a TO float`
    line 2, column 7: `a` is decimal of scale 3 here, and long in the target; add `CAST a TO long`
    line 1, column 6: `a` is decimal of scale 3 here, and decimal(9, 2) in the target; add `CAST a TO decimal(9, 2)`
    line 1, column 6: `a` is timestamp(us) here, and timestamp(ms) in the target; add `CAST a TO timestamp`
    line 1, column 6: `a` is timestamp(ms) here, and long in the target; add `CAST a TO epoch(ms)`, with the unit that the target counts in
    line 2, column 11: long cannot be cast to timestamp; say what the number counts, as in FROM epoch(ms)
    line 2, column 1: arithmetic needs a number, and this is timestamp(ms); change a time's unit with CAST, as in TO epoch(s), and move it with add_days or add_seconds
    line 1, column 6: `a` may be null here, which the target does not allow; add `DEFAULT a TO …`, or `APPLY required TO a` to refuse such records
    line 1, column 6: `a` may be null here, which the target does not allow; add `DEFAULT a TO []`, or `APPLY required TO a` to refuse such records
    line 2, column 1: arithmetic needs a number, and this is array<int>; to act on each element, write `a[]`
    line 2, column 14: 'none' is not a value of type int; commands act in the order written, so a value has the type that the lines above give it
    ");
}

#[test]
fn every_symbol_is_covered() {
    let on_enum =
        |steps| on_field(symbols(&["on", "off"]), symbols(&["ACTIVE", "IDLE"]), steps).to_string();
    let steps = [
        "",
        "LINK a ('on' -> 'ACTIVE')",
        "LINK a ('on' -> 'ACTIVE', 'of' -> 'IDLE')",
        "LINK a ('on' -> 'ACTIVE') ELSE 'ASLEEP'",
        "LINK a ('on' -> 'ACTIVE', 'on' -> 'IDLE') ELSE 'IDLE'",
    ];
    assert_snapshot!(steps.map(on_enum).join("\n"), @r"
    line 1, column 6: `a` may be 'on', 'off', which the target's enum lacks; LINK each value to one of ACTIVE, IDLE
    line 2, column 1: LINK does not list 'off'; give each a result, or end the line with ELSE and a value
    line 2, column 27: the value is never 'of'; did you mean `off`?
    line 2, column 6: `a` may be 'ASLEEP', which the target's enum lacks; LINK each value to one of ACTIVE, IDLE
    line 2, column 9: 'on' is listed twice; remove one of the two
    ");
}

#[test]
fn functions_are_checked_even_if_unused() {
    let lines = "GEN f(name) AS uper(name)\nGEN g(name) AS nme\nGEN h(x) AS h(x)\nGEN i(x) AS left(x)\n\
        GEN j(x) AS regexp_matches(x, '(')\nGEN k(x) AS 1 + 'a'\nGEN l(x) AS geo@1.near(x)";
    assert_snapshot!(on_field(json!("string"), json!("string"), lines), @r#"
    line 2, column 16: there is no function `uper`; did you mean `upper`?
    line 3, column 16: the function has no parameter `nme`; did you mean `name`?
    line 4, column 5: there is no function `h`; did you mean `hour`?
    line 5, column 13: `left` does not take 1 argument; left(text, integer): The first so many characters. For example, left('en-GB', 2) is "en"
    line 6, column 13: this regular expression is not valid: unclosed group
    line 7, column 1: arithmetic needs a number, and this is string; CAST it to a number first
    line 8, column 13: there is no function library `geo@1`; register the library, or pass its file
    "#);
}

#[test]
fn match_none_stops_the_mapping() {
    let error = refusal(json!({}), json!({}), "MATCH NONE 'a lamp is no invoice'");
    assert_eq!(error.mistakes()[0].code(), "no_match");
}

#[test]
fn functions_that_multiply_are_refused() {
    let doubling = (1..60).map(|n| format!("GEN f{n}(x) AS f{0}(x) + f{0}(x)\n", n - 1));
    let doubling = format!("GEN f0(x) AS x\n{}APPLY f59 TO a", String::from_iter(doubling));
    for steps in [doubling, "SHIFT a BY 1\n".repeat(5000)] {
        assert_eq!(
            on_field(json!("long"), json!("long"), &steps).mistakes()[0].code(),
            "too_large"
        );
    }
}

#[test]
fn regular_expressions_count_together_and_each_only_once() {
    let check = |endings: [u8; 12]| {
        let tests = endings.map(|ending| format!(r"regexp_matches(x, '\w{{70}}{ending}')"));
        let stl = format!("GEN f(x) AS {}\nAPPLY f(a) TO a", tests.join(" OR "));
        let (source, target) = (avro(json!({"a": "string"})), avro(json!({"a": "boolean"})));
        Mapping::parse(&stl).unwrap().check(&source, &target, &Environment::default())
    };
    assert!(check([0; 12]).unwrap().is_complete());
    assert_eq!(
        check(std::array::from_fn(|at| at as u8)).unwrap_err().mistakes()[0].message(),
        "the mapping's regular expressions compile to more than 100 MiB in all"
    );
}

#[test]
fn a_library_holds_only_functions() {
    let library = Mapping::parse("GEN f(x) AS x\nCOPY a").unwrap();
    let error = Environment::default().add_library("lib", 1, &library).unwrap_err();
    assert_eq!(error.mistakes()[0].position(), (2, 1));
}
