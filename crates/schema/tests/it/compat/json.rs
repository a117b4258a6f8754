//! One case for each rule. A schema is written in shorthand: JSON with bare words.

use compound_schema::compat::{Policy, can_read};
use compound_schema::{Format, Schema};

use crate::import;

const MODERN: &str = "$schema: 'https://json-schema.org/draft/2020-12/schema'";

/// The writer, the reader, and each refusal as its rule and path.
type Case<'a> = (&'a str, &'a str, &'a [&'a str]);

/// Puts the members in braces, and quotes every bare word that is not a JSON literal.
fn text(members: &str) -> String {
    let word = regex::Regex::new(r"'([^']*)'|[A-Za-z$][\w$.]*").unwrap();
    let quoted = word.replace_all(members, |found: &regex::Captures<'_>| match &found[0] {
        literal @ ("true" | "false") => literal.to_owned(),
        bare => format!("\"{}\"", found.get(1).map_or(bare, |inner| inner.as_str())),
    });
    format!("{{{quoted}}}")
}

fn parse(members: &str) -> Schema {
    Schema::parse(Format::Json, &text(members)).unwrap()
}

#[track_caller]
fn assert_cases(policy: Policy, cases: &[Case<'_>]) {
    for (writer, reader, expected) in cases {
        let found = can_read(&parse(reader), &parse(writer), policy);
        let found = Vec::from_iter(found.iter().map(|it| format!("{} {}", it.rule(), it.path())));
        assert_eq!(found, *expected, "{writer} read by {reader}");
    }
}

/// Each change is refused as stated, and undoing it is accepted.
#[track_caller]
fn assert_narrowings(cases: &[Case<'_>]) {
    assert_cases(Policy::Strict, cases);
    cases.iter().for_each(|(wide, narrow, _)| assert_cases(Policy::Strict, &[(narrow, wide, &[])]));
}

#[test]
fn a_bound_may_be_loosened_but_not_added_or_tightened() {
    let keywords = [
        ("string", "#Length", "#_LENGTH"),
        ("number", "#imum", "#IMUM"),
        ("number", "exclusive%imum", "EXCLUSIVE_#IMUM"),
        ("array", "#Items", "#_ITEMS"),
        ("array", "#Contains", "#_CONTAINS"),
        ("object", "#Properties", "#_PROPERTIES"),
    ];
    for (ty, keyword, rule) in keywords {
        for (side, loose, verb) in [("Min", 3, "INCREASED"), ("Max", 7, "DECREASED")] {
            let keyword = keyword.replace('#', &side.to_lowercase()).replace('%', side);
            let rule = rule.replace('#', &side.to_uppercase());
            let none = format!("{MODERN}, type: {ty}");
            let [loose, tight] = [loose, 5].map(|bound| format!("{none}, {keyword}: {bound}"));
            assert_narrowings(&[
                (&none, &tight, &[&format!("{rule}_ADDED #/{keyword}")]),
                (&loose, &tight, &[&format!("{rule}_{verb} #/{keyword}")]),
            ]);
        }
    }
}

#[test]
fn scalars() {
    assert_narrowings(&[
        ("type: number, title: a", "type: integer, default: 4", &["TYPE_NARROWED #/"]),
        ("", "type: boolean", &["TYPE_CHANGED #/"]),
        ("minLength: 2", "minLength: 2, pattern: a", &["PATTERN_ADDED #/pattern"]),
        ("type: integer", "type: integer, multipleOf: 3", &["MULTIPLE_OF_ADDED #/multipleOf"]),
        ("multipleOf: 0.1", "multipleOf: 0.3", &["MULTIPLE_OF_EXPANDED #/multipleOf"]),
        ("enum: [7, n, 9]", "enum: [n, 7.0]", &["ENUM_ARRAY_NARROWED #/enum"]),
        ("not: {enum: [1]}", "not: {enum: [1, 2]}", &["NOT_TYPE_EXTENDED #/not"]),
    ]);
    assert_cases(
        Policy::Strict,
        &[
            ("pattern: a", "pattern: b", &["PATTERN_CHANGED #/pattern"]),
            ("multipleOf: 4", "multipleOf: 6", &["MULTIPLE_OF_CHANGED #/multipleOf"]),
            ("enum: [1, 2]", "enum: [2, 3]", &["ENUM_ARRAY_CHANGED #/enum"]),
            ("const: 1", "const: 2", &["ENUM_ARRAY_CHANGED #/const"]),
            ("type: string, format: date", "type: string, format: email", &[]),
            ("if: {const: 1}, then: false", "if: {const: 2}, else: false", &[]),
            ("type: string, connect.type: bytes", "type: number, connect.type: bytes", &[]),
        ],
    );
}

#[test]
fn combinators() {
    assert_narrowings(&[
        ("type: [boolean, null]", "type: boolean", &["TYPE_CHANGED #/"]),
        ("type: [boolean, null, array]", "type: [null, boolean]", &["SUM_TYPE_NARROWED #/"]),
        ("type: integer", "type: integer, enum: [1]", &["TYPE_CHANGED #/"]),
        (
            "allOf: [{minimum: 1}]",
            "allOf: [{maximum: 2}, {minimum: 1}]",
            &["PRODUCT_TYPE_EXTENDED #/"],
        ),
        (
            "type: [null, boolean]",
            "oneOf: [{type: null}, {type: boolean}]",
            &["COMBINED_TYPE_CHANGED #/"],
        ),
        (
            "type: [string, null]",
            "type: [string, null], maxLength: 3",
            &["COMBINED_TYPE_SUBSCHEMAS_CHANGED #/maxLength"],
        ),
    ]);
    assert_cases(
        Policy::Strict,
        &[
            (
                "type: [null, array]",
                "type: [null, string]",
                &["COMBINED_TYPE_SUBSCHEMAS_CHANGED #/"],
            ),
            ("anyOf: [{const: 1}, {const: 1}]", "anyOf: [{const: 1}]", &[]),
            // The first branch fits both of the reader's, and must leave the first to the second.
            ("oneOf: [{maximum: 1}, {maximum: 8}]", "oneOf: [{maximum: 9}, {maximum: 2}]", &[]),
            (
                "oneOf: [{maximum: 5}, {maximum: 8}]",
                "oneOf: [{maximum: 9}, {maximum: 2}]",
                &["COMBINED_TYPE_SUBSCHEMAS_CHANGED #/maximum"],
            ),
        ],
    );
}

const CLOSED: &str = "additionalProperties: false";
const CLOSED_WITH_ID: &str = "additionalProperties: false, properties: {id: {type: integer}}";

/// What the strict policy refuses and the lenient one accepts.
const FORGIVEN: &[Case<'_>] = &[
    (
        "type: object",
        "properties: {id: {type: integer}}",
        &["OPTIONAL_PROPERTY_ADDED_TO_OPEN_CONTENT_MODEL #/properties/id"],
    ),
    (
        "type: object",
        "properties: {id: {type: integer, default: 0}}, required: [id]",
        &["REQUIRED_PROPERTY_WITH_DEFAULT_ADDED_TO_OPEN_CONTENT_MODEL #/properties/id"],
    ),
    (CLOSED_WITH_ID, CLOSED, &["PROPERTY_REMOVED_FROM_CLOSED_CONTENT_MODEL #/properties/id"]),
    ("type: object", CLOSED, &["ADDITIONAL_PROPERTIES_REMOVED #/additionalProperties"]),
    (
        "type: object",
        "additionalProperties: {type: null}",
        &["ADDITIONAL_PROPERTIES_NARROWED #/additionalProperties"],
    ),
];

#[test]
fn the_lenient_policy_lets_optional_properties_come_and_go() {
    assert_narrowings(FORGIVEN);
    FORGIVEN
        .iter()
        .for_each(|(writer, reader, _)| assert_cases(Policy::Lenient, &[(writer, reader, &[])]));
}

#[test]
fn required_properties_under_either_policy() {
    let cases: &[Case<'_>] = &[
        (
            "type: object",
            "properties: {'a/b': {type: null}}, required: ['a/b']",
            &["REQUIRED_PROPERTY_ADDED_TO_OPEN_CONTENT_MODEL #/properties/a~1b"],
        ),
        (
            CLOSED,
            &format!("{CLOSED_WITH_ID}, required: [id]"),
            &["REQUIRED_PROPERTY_ADDED_TO_UNOPEN_CONTENT_MODEL #/properties/id"],
        ),
        (
            CLOSED_WITH_ID,
            &format!("{CLOSED_WITH_ID}, required: [id]"),
            &["REQUIRED_ATTRIBUTE_ADDED #/required/id"],
        ),
        ("properties: {id: {}}", "properties: {id: {default: 1}}, required: [id]", &[]),
        (CLOSED, "properties: {id: {type: integer, default: 1}}, required: [id]", &[]),
        ("type: object", "properties: {id: {title: anything}}", &[]),
        ("properties: {id: false}, additionalProperties: false", CLOSED, &[]),
    ];
    assert_cases(Policy::Strict, cases);
    assert_cases(Policy::Lenient, cases);
}

#[test]
fn partly_open_objects() {
    let counts = "patternProperties: {'^n_': {maximum: 5}}";
    let with = |property| format!("{counts}, properties: {{{property}}}");
    assert_narrowings(&[
        (
            counts,
            &with("n_a: {maximum: 4}"),
            &[
                "MAXIMUM_DECREASED #/properties/n_a/maximum",
                "PROPERTY_ADDED_NOT_COVERED_BY_PARTIALLY_OPEN_CONTENT_MODEL #/properties/n_a",
            ],
        ),
        (
            &with("n_a: {maximum: 6}"),
            counts,
            &[
                "MAXIMUM_DECREASED #/properties/n_a/maximum",
                "PROPERTY_REMOVED_NOT_COVERED_BY_PARTIALLY_OPEN_CONTENT_MODEL #/properties/n_a",
            ],
        ),
        (
            &with("other: {type: null}"),
            counts,
            &["PROPERTY_REMOVED_FROM_CLOSED_CONTENT_MODEL #/properties/other"],
        ),
    ]);
}

#[test]
fn unevaluated_properties_and_items() {
    for (ty, keyword) in [("object", "Properties"), ("array", "Items")] {
        let open = format!("{MODERN}, type: {ty}");
        let with = |value| format!("{open}, unevaluated{keyword}: {value}");
        let rule =
            |verb| format!("UNEVALUATED_{}_{verb} #/unevaluated{keyword}", keyword.to_uppercase());
        assert_narrowings(&[
            (&open, &with("false"), &[&rule("REMOVED")]),
            (&open, &with("{type: null}"), &[&rule("NARROWED")]),
        ]);
    }
}

#[test]
fn dependencies() {
    let modern = |members| format!("{MODERN}, type: object{members}");
    assert_narrowings(&[
        ("type: object", "dependencies: {a: [b]}", &["DEPENDENCY_ARRAY_ADDED #/dependencies/a"]),
        (
            &modern(", dependentRequired: {a: [b]}"),
            &modern(", dependentRequired: {a: [c, b]}"),
            &["DEPENDENCY_ARRAY_EXTENDED #/dependencies/a"],
        ),
        (
            &modern(""),
            &modern(", dependentSchemas: {a: {}}"),
            &["DEPENDENCY_SCHEMA_ADDED #/dependencies/a"],
        ),
    ]);
    let changed = ["DEPENDENCY_ARRAY_CHANGED #/dependencies/a"];
    assert_cases(Policy::Strict, &[("dependencies: {a: [b]}", "dependencies: {a: [c]}", &changed)]);
}

#[test]
fn arrays_and_tuples() {
    let rest = "additionalItems: {maximum: 5}";
    assert_narrowings(&[
        ("minItems: 1", "minItems: 1, items: {type: null}", &["SCHEMA_ADDED #/items"]),
        ("uniqueItems: false", "uniqueItems: true", &["UNIQUE_ITEMS_ADDED #/uniqueItems"]),
        (
            "items: [{}]",
            "items: [{}, {type: null}]",
            &["ITEM_ADDED_TO_OPEN_CONTENT_MODEL #/items/1"],
        ),
        (
            "items: [{}]",
            &format!("items: [{{}}], {rest}"),
            &["ADDITIONAL_ITEMS_NARROWED #/additionalItems"],
        ),
        (
            &format!("{MODERN}, prefixItems: [{{}}, {{type: null}}]"),
            &format!("{MODERN}, prefixItems: [{{}}], items: false"),
            &[
                "ITEM_REMOVED_FROM_CLOSED_CONTENT_MODEL #/items/1",
                "ADDITIONAL_ITEMS_REMOVED #/additionalItems",
            ],
        ),
        (
            rest,
            &format!("{rest}, items: [{{maximum: 4}}]"),
            &[
                "MAXIMUM_DECREASED #/items/0/maximum",
                "ITEM_ADDED_NOT_COVERED_BY_PARTIALLY_OPEN_CONTENT_MODEL #/items/0",
            ],
        ),
        (
            &format!("{rest}, items: [{{maximum: 6}}]"),
            rest,
            &[
                "MAXIMUM_DECREASED #/items/0/maximum",
                "ITEM_REMOVED_NOT_COVERED_BY_PARTIALLY_OPEN_CONTENT_MODEL #/items/0",
            ],
        ),
    ]);
}

#[test]
fn references_are_followed_into_imports_and_around_cycles() {
    let tree = |label: &str| {
        let members = "properties: {label: {$ref: 'label.json'}, kids: {items: {$ref: '#'}}}";
        Schema::parse_with_imports(
            Format::Json,
            &text(members),
            vec![import("label.json", parse(label))],
        )
        .unwrap()
    };
    let (wide, narrow) = (tree("type: [string, null]"), tree("type: string"));
    assert_eq!(can_read(&wide, &narrow, Policy::Strict), []);
    assert_eq!(
        Vec::from_iter(can_read(&narrow, &wide, Policy::Strict).iter().map(ToString::to_string)),
        [
            "the new schema cannot read old records at #/properties/label: the writer has string or null, and the reader takes string"
        ]
    );
}

#[test]
fn a_verdict_that_assumed_a_failed_branch_is_not_reused() {
    let schema = |max| {
        format!(
            "properties: {{first: {{anyOf: [{{$ref: '#/$defs/a'}}, {{}}]}}, second: {{$ref: '#/$defs/b'}}}},
             $defs: {{a: {{properties: {{b: {{$ref: '#/$defs/b'}}, n: {{maximum: {max}}}}}}},
                      b: {{properties: {{a: {{$ref: '#/$defs/a'}}}}}}}}"
        )
    };
    let found = can_read(&parse(&schema(1)), &parse(&schema(2)), Policy::Strict);
    assert!(
        found.iter().any(|it| it.path() == "#/properties/second/properties/a/properties/n/maximum")
    );
}
