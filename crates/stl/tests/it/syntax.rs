use compound_stl::Mapping;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn canonical(text: &str) -> String {
    Mapping::parse(text).unwrap_or_else(|error| panic!("{text}: {error}")).to_string()
}

#[test]
fn every_command_prints_in_one_form() {
    let written = r"match hue.Motion to 'Motion sensor'
        copy  to   -- a field named like a keyword
        rename `http.method` to request<Http>.headers{}.items[].`a``b`


        -- a new paragraph
        add type type DECIMAL(10,2)
        delete 2024.total
        delete *
        delete extra.*
        cast at to TIMESTAMP from EPOCH( ms )
        default tags to ['it''s',{'a':-1.50,'b':NULL},e'x\ny',1e300]
        missing owner 'no source'
        scale c by 10/18
        shift c by -32
        link s ('on'->TRUE,'off'->false) else null
        gen f(a,b) as (a+b)*2 - -1||CASE when not a is null then b[1] end
        apply money@2.cents to c
        apply f(a,b) to c
        nulls c ('N/A','')
        parse score with '(\d+)/(\d+)' to (won,played)
        impute c with colors@1 flag c_imputed";
    let printed = r"MATCH hue.Motion TO 'Motion sensor'
COPY to -- a field named like a keyword
RENAME `http.method` TO request<Http>.headers{}.items[].`a``b`

-- a new paragraph
ADD type TYPE decimal(10, 2)
DELETE 2024.total
DELETE *
DELETE extra.*
CAST at TO timestamp FROM epoch(ms)
DEFAULT tags TO ['it''s', {'a': -1.50, 'b': null}, E'x\ny', 1e300]
MISSING owner 'no source'
SCALE c BY 5/9
SHIFT c BY -32
LINK s ('on' -> true, 'off' -> false) ELSE null
GEN f(a, b) AS (a + b) * 2 - -1 || CASE WHEN NOT a IS NULL THEN b[1] END
APPLY money@2.cents TO c
APPLY f(a, b) TO c
NULLS c ('N/A', '')
PARSE score WITH '(\d+)/(\d+)' TO (won, played)
IMPUTE c WITH colors@1 FLAG c_imputed
";
    assert_eq!(canonical(written), printed);
    assert_eq!(canonical(printed), printed);
}

#[test]
fn a_file_saved_on_windows_reads_like_any_other() {
    assert_eq!(canonical("\u{feff}COPY a\r\n\tCOPY b \r\n\r\n"), "COPY a\nCOPY b\n");
}

#[test]
fn a_comment_cannot_swallow_a_command_after_a_bare_carriage_return() {
    assert_eq!(
        Mapping::parse("COPY a -- in ms\rSCALE a BY 1000\r").unwrap_err().to_string(),
        "line 1, column 16: this line ends in a carriage return alone; save the file with LF or CRLF line endings"
    );
}

#[test]
fn the_json_form_means_what_its_text_does() {
    let json = r#"[{"from": "a", "to": "b", "transformation": "rename a to b"},
        {"from": null, "to": "b", "transformation": "SCALE b BY 2"}]"#;
    assert_eq!(canonical(json), "RENAME a TO b\nSCALE b BY 2\n");
}

#[test]
fn every_bad_line_gets_its_place_and_a_fix() {
    let text = "RENAM a TO b\nRENAME größe b\nDEFAULT a TO unknown\nCAST a TO strng\nSCALE a BY 1/0\n\
        LINK a ('x' -> 'y\nCOPY a[1]\nCOPY first name\nGEN f(x) AS x +";
    insta::assert_snapshot!(Mapping::parse(text).unwrap_err(), @r"
    line 1, column 1: expected a command, found `RENAM`; did you mean `RENAME`?
    line 2, column 14: expected TO, found `b`; write it as in RENAME triggered TO motion
    line 3, column 14: expected a value, found `unknown`; write text in single quotes, as in 'unknown'
    line 4, column 11: expected a type, found `strng`; did you mean `string`?
    line 5, column 12: this divides by zero; write it as in SCALE temperature BY 5/9
    line 6, column 16: the closing ' is missing; write it as in LINK status ('on' -> 'ACTIVE', 'off' -> 'IDLE') ELSE 'UNKNOWN'
    line 7, column 8: expected `]`, found `1`; `[]` is every element; for one of them, index the array in a GEN function
    line 8, column 12: expected the end of the line, found `name`; write one command a line, and put a name with unusual characters in backticks
    line 9, column 16: expected an expression, found the end of the line; write it as in GEN label(room, name) AS room || ': ' || name
    ");
}

#[test]
fn deep_nesting_is_refused() {
    let many = |piece: &str| piece.repeat(100_000);
    let expressions = [many("("), many("NOT "), many("- "), many("x + "), many("f("), many("[")];
    for line in expressions
        .map(|body| format!("GEN f(x) AS {body}x"))
        .into_iter()
        .chain([format!("DEFAULT a TO {}", many("["))])
    {
        assert_eq!(Mapping::parse(&line).unwrap_err().mistakes()[0].code(), "too_large");
    }
}

fn expression() -> impl Strategy<Value = String> {
    let atoms = ["x", "`case`", "`1st`", "1", "-2.50", "1e40", "'a''--b'", "null", "true"];
    let operators = ["OR", "AND", "=", "!=", "<=", "||", "+", "-", "*", "/", "%"];
    prop::sample::select(atoms.to_vec()).prop_map(String::from).prop_recursive(
        5,
        40,
        3,
        move |inner| {
            let operator = prop::sample::select(operators.to_vec());
            (0..11, inner.clone(), operator, inner.clone(), inner).prop_map(
                |(form, a, operator, b, c)| match form {
                    0 => format!("(NOT {a})"),
                    1 => format!("(-({a}))"),
                    2 => format!("({a} IS NOT NULL)"),
                    3 => format!("({a} NOT BETWEEN {b} AND {c})"),
                    4 => format!("({a} IN ({b}, {c}))"),
                    5 => format!("CASE {a} WHEN {b} THEN {c} END"),
                    6 => format!("({a})[{b}]"),
                    7 => format!("CAST(f({a}) AS date FROM epoch(s))"),
                    _ => format!("({a} {operator} {b})"),
                },
            )
        },
    )
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn printing_an_expression_is_a_fixed_point(body in expression()) {
        let printed = canonical(&format!("GEN f(x) AS {body}"));
        prop_assert_eq!(canonical(&printed), printed);
    }

    #[test]
    fn any_line_is_refused_or_prints_stably(line in r"(COPY|DEFAULT a TO|GEN f\(x\) AS|MATCH) [a-cE1é'`.<>\[\]{}() \\$@-]{0,12}") {
        if let Ok(mapping) = Mapping::parse(&line) {
            prop_assert_eq!(canonical(&mapping.to_string()), mapping.to_string());
        }
    }
}

fn seeded() -> Config {
    Config {
        cases: 128,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    }
}
