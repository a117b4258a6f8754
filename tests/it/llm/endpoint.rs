//! The two APIs: what is sent, and each way in which a call fails.

use std::time::Duration;

use serde_json::{Value, json};
use wiremock::ResponseTemplate;

use super::mock::{KEY, Mock, error, ok};
use super::{CONVERSION, Project, assert_has, row};

const ANTHROPIC: &[&str] = &["--llm-api", "anthropic"];

fn always(reply: ResponseTemplate) -> Mock {
    Mock::new(move |_| reply.clone())
}

fn assert_strict(shape: &Value) {
    if let Some(properties) = shape["properties"].as_object() {
        assert_eq!(shape["additionalProperties"], false);
        assert_eq!(shape["required"], json!(Vec::from_iter(properties.keys())));
        properties.values().for_each(assert_strict);
    }
    shape.get("items").into_iter().for_each(assert_strict);
}

#[test]
fn openai_is_asked_for_structured_output() {
    let mock = Mock::good();
    assert_eq!(row(&Project::new().map(&mock, &["--llm"]), "temp_c")["stl"], json!(CONVERSION));
    for call in mock.calls() {
        assert_eq!(call.request.url.path(), "/v1/chat/completions");
        assert_eq!(call.request.headers["authorization"], format!("Bearer {KEY}"));
        assert_eq!(
            (&call.body["model"], &call.body["max_tokens"]),
            (&json!("small"), &json!(16_000))
        );
        let format = &call.body["response_format"];
        assert_eq!(
            (&format["type"], &format["json_schema"]["strict"]),
            (&json!("json_schema"), &json!(true))
        );
        assert_eq!(format["json_schema"]["schema"]["type"], "object");
        assert_strict(&format["json_schema"]["schema"]);
    }
}

#[test]
fn anthropic_is_asked_for_structured_output() {
    let mock = Mock::good();
    let report =
        Project::new().map(&mock, &["--llm", "--llm-api", "anthropic", "--llm-url", &mock.url()]);
    assert_eq!(row(&report, "temp_c")["stl"], json!(CONVERSION));
    for call in mock.calls() {
        assert_eq!(call.request.url.path(), "/v1/messages");
        assert_eq!(call.request.headers["authorization"], format!("Bearer {KEY}"));
        assert_eq!(call.request.headers["anthropic-version"], "2026-10-21");
        let keys = Vec::from_iter(call.body.as_object().unwrap().keys());
        assert_eq!(keys, ["model", "system", "messages", "max_tokens", "output_config"]);
        assert_eq!(call.body["messages"][0]["role"], "user");
        assert_eq!(call.body["output_config"]["format"]["type"], "json_schema");
        assert_eq!(call.body["output_config"]["format"]["schema"]["type"], "object");
    }
}

#[test]
fn a_model_that_refuses_max_tokens_gets_the_newer_name() {
    let mock = Mock::new(|call| match call.body.get("max_tokens") {
        Some(_) => error(
            400,
            json!({"code": "unsupported_parameter", "param": "max_tokens", "message":
            "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead."}),
        ),
        None => call.good_reply(),
    });
    Project::new().map(&mock, &["--llm"]);
    assert_eq!(mock.steps(), ["MATCH", "MATCH", "fields", "values"]);
    assert_eq!(mock.calls()[3].body["max_completion_tokens"], 16_000);
}

#[test]
fn a_rate_limit_or_an_overload_is_waited_out() {
    let mock = Mock::new(|call| match call.number {
        0 => error(429, json!({"type": "rate_limit_error", "message": "slow down"}))
            .insert_header("retry-after", "0"),
        1 => error(529, json!({"type": "overloaded_error", "message": "Overloaded"})),
        _ => call.good_reply(),
    });
    assert_eq!(row(&Project::new().map(&mock, &["--llm"]), "temp_c")["stl"], json!(CONVERSION));
    assert_eq!(mock.calls().len(), 5);
}

#[test]
fn errors_are_retried_twice_unless_waiting_cannot_help() {
    let limited = || error(429, json!({"message": "slow down"}));
    let cases = [
        (
            limited().insert_header("retry-after-ms", "1").insert_header("retry-after", "600"),
            3,
            "429: slow down",
        ),
        (limited().insert_header("retry-after", "600"), 1, "429: slow down"),
        (
            limited().insert_header("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT"),
            1,
            "429: slow down",
        ),
        (limited().insert_header("x-should-retry", "false"), 1, "429: slow down"),
        (
            error(429, json!({"code": "insufficient_quota", "message": "no credit"})),
            1,
            "429: no credit",
        ),
        (ResponseTemplate::new(502).set_body_string("<html>"), 3, "502: Bad Gateway"),
        (error(404, json!("model 'small' not found")), 1, "404: model 'small' not found"),
    ];
    for (reply, calls, reason) in cases {
        let mock = always(reply);
        assert_has(Project::new().failure(&mock, &[]), reason);
        assert_eq!(mock.calls().len(), calls, "{reason}");
    }
}

#[test]
fn a_slow_endpoint_is_given_up_on() {
    let mock = Mock::new(|call| call.good_reply().set_delay(Duration::from_secs(600)));
    assert_has(Project::new().failure(&mock, &["--llm-timeout", "1"]), "no answer within 1 s");
    assert!(mock.calls().len() <= 1);
}

#[test]
fn an_endpoint_that_hangs_up_is_tried_three_times() {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://user:hidden@{}/v1?token=hidden", listener.local_addr().unwrap());
    let hang_up = std::thread::spawn(move || listener.incoming().take(3).count());
    let reason = Project::new().failure(&Mock::good(), &["--llm-url", &url]);
    assert!(reason.contains("cannot be reached") && !reason.contains("hidden"), "{reason}");
    assert_eq!(hang_up.join().unwrap(), 3);
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = Mock::good();
    let mock = always(ResponseTemplate::new(307).insert_header("location", elsewhere.url()));
    assert_has(Project::new().failure(&mock, &[]), "307");
    assert!(elsewhere.calls().is_empty());
}

#[test]
fn refusals_and_broken_replies_leave_the_built_in_result() {
    let openai =
        |message, finish| ok(json!({"choices": [{"message": message, "finish_reason": finish}]}));
    let anthropic = |stop| {
        ok(
            json!({"content": [], "stop_reason": stop, "stop_details": {"explanation": "Not this."}}),
        )
    };
    let cases: [(_, &[&str], _); 15] = [
        (
            openai(json!({"content": null, "refusal": "I can't\nhelp."}), "stop"),
            &[],
            "it refused: I can't help.",
        ),
        (openai(json!({"content": null}), "content_filter"), &[], "content filter"),
        (openai(json!({"content": "{\"rea"}), "length"), &[], "cut short"),
        (anthropic("refusal"), ANTHROPIC, "it refused: Not this."),
        (anthropic("max_tokens"), ANTHROPIC, "cut short"),
        (openai(json!({"content": "{}"}), "tool_calls"), &[], "with the reason `tool_calls`"),
        (anthropic("pause_turn"), ANTHROPIC, "with the reason `pause_turn`"),
        (error(200, json!({"message": "no route"})), &[], "200 with an error: no route"),
        (error(200, json!({"message": "no route"})), ANTHROPIC, "200 with an error: no route"),
        (error(200, json!({"code": 402, "message": "no credit"})), &[], "402: no credit"),
        (
            ok(json!({"choices": [{"finish_reason": "error", "error": {"message": "it broke"}}]})),
            &[],
            "200 with an error: it broke",
        ),
        (anthropic("end_turn"), &[], "not in the format of its API"),
        (ok(json!({"choices": []})), &[], "not in the format of its API"),
        (
            ResponseTemplate::new(200).set_body_bytes(b"\xff<html>"),
            ANTHROPIC,
            "not in the format of its API",
        ),
        (ok(json!("x".repeat(5 << 20))), &[], "over 4 MiB"),
    ];
    for (reply, flags, reason) in cases {
        let mock = always(reply);
        assert_has(Project::new().failure(&mock, flags), reason);
        assert_eq!(mock.calls().len(), 1, "{reason}");
    }
}

#[test]
fn calls_and_tokens_are_capped() {
    let mock = Mock::good();
    assert_has(Project::new().failure(&mock, &["--llm-max-calls", "2"]), "2 calls are used up");
    assert_eq!(mock.calls().len(), 2);

    let mock = Mock::good();
    assert_has(Project::new().failure(&mock, &["--llm-max-tokens", "15000"]), "15000 tokens");
    assert!(mock.calls().is_empty(), "the answer alone might have taken 16,000");
}

#[test]
fn a_call_costs_what_it_reports_or_else_the_most_that_it_could() {
    let flags = ["--llm-max-tokens", "30000"];
    let report = Project::new().map(&Mock::good(), &["--llm", flags[0], flags[1]]);
    assert_eq!(row(&report, "temp_c")["stl"], json!(CONVERSION));

    let silent = always(ok(
        json!({"choices": [{"message": {"content": super::same_entity().to_string()}}]}),
    ));
    assert_has(Project::new().failure(&silent, &flags), "30000 tokens");
    assert_eq!(silent.calls().len(), 1);
}

/// A good model, whose server reports `usage` for a question of so many bytes.
fn reporting(usage: impl Fn(usize) -> Value + Send + Sync + 'static) -> Mock {
    Mock::new(move |call| {
        let message = json!({"content": super::good_answer(call.step()).to_string()});
        let choices = json!([{"message": message, "finish_reason": "stop"}]);
        ok(json!({"choices": choices, "usage": usage(call.request.body.len()), "error": null}))
    })
}

#[test]
fn usage_may_be_partial() {
    let usages: [fn(usize) -> Value; 4] = [
        |_| json!({}),
        |_| json!({"completion_tokens": 5, "prompt_tokens": null}),
        |_| json!({"prompt_tokens": 0, "total_tokens": 0}),
        |bytes| json!({"prompt_tokens": bytes / 4}),
    ];
    for usage in usages {
        let report = Project::new().map(&reporting(usage), &["--llm"]);
        assert_eq!(row(&report, "temp_c")["stl"], json!(CONVERSION));
    }
}

#[test]
fn a_question_that_a_small_context_cut_short_is_noticed() {
    for context in [2048, 2050, 4096] {
        let mock = reporting(move |bytes| json!({"prompt_tokens": (bytes / 3).min(context)}));
        assert_has(Project::new().failure(&mock, &[]), &format!("read only {context} tokens"));
        assert_eq!(mock.steps(), ["MATCH", "fields"]);
    }
}

#[test]
fn incomplete_settings_are_named() {
    let mock = Mock::good();
    let url = mock.url();
    let cases: [(&[&str], &str); 4] = [
        (&[], "give --llm-url"),
        (&["--llm-url", &url], "needs --llm-model"),
        (&["--llm-url", "no scheme", "--llm-model", "m"], "http://"),
        (
            &["--llm-url", &url, "--llm-model", "m", "--llm-key", "two\nlines"],
            "a character that no key has",
        ),
    ];
    for (flags, message) in cases {
        let output = Project::new()
            .run(None, &[&["map", "source.avsc", "target.avsc", "--llm"], flags].concat());
        assert_eq!(output.status.code(), Some(2));
        assert_has(String::from_utf8_lossy(&output.stderr), message);
    }
    assert!(mock.calls().is_empty());
}
