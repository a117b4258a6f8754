//! A receiver of webhooks, on loopback.

use serde_json::{Map, Value, json};
use tokio::runtime::Runtime;
use wiremock::matchers::any;
use wiremock::{Mock, MockServer, Request, ResponseTemplate};

use crate::support::{Run, Server, eventually, python};

/// As secret as the path of one of Slack's URLs.
pub const PATH: &str = "/services/T0/hush-hush";

pub struct Receiver {
    server: MockServer,
    runtime: Runtime,
}

impl Receiver {
    /// It takes everything, until it is told otherwise.
    pub fn start() -> Self {
        let runtime = Runtime::new().unwrap();
        let server = runtime.block_on(MockServer::builder().start());
        let taken = Mock::given(any()).respond_with(ResponseTemplate::new(204));
        runtime.block_on(taken.with_priority(9).mount(&server));
        Self { server, runtime }
    }

    pub fn url(&self) -> String {
        self.server.uri() + PATH
    }

    /// Makes it a webhook of `server`, with `more` settings.
    pub fn subscribe(&self, server: &Server, name: &str, more: Value) -> Value {
        let body = crate::confluent::with(json!({"url": self.url()}), more);
        server.put(&format!("/api/v1/webhooks/{name}"), &body).ok()
    }

    pub fn answer_next(&self, count: u64, reply: ResponseTemplate) {
        let mock = Mock::given(any()).respond_with(reply).up_to_n_times(count);
        self.runtime.block_on(mock.mount(&self.server));
    }

    pub fn requests(&self) -> Vec<Request> {
        self.runtime.block_on(self.server.received_requests()).unwrap()
    }

    /// All bodies, once there are at least `count`.
    #[track_caller]
    pub fn bodies(&self, count: usize) -> Value {
        eventually("the events have come", || self.requests().len() >= count);
        self.requests().iter().map(|it| it.body_json::<Value>().unwrap()).collect()
    }

    pub fn ids(&self) -> Vec<String> {
        self.requests()
            .iter()
            .map(|it| it.headers["webhook-id"].to_str().unwrap().to_owned())
            .collect()
    }

    /// Whether each request was signed with `secret`.
    pub fn verify(&self, secret: &Value) -> Vec<bool> {
        let plain = |request: &Request| {
            let headers = request
                .headers
                .iter()
                .map(|(name, it)| (name.to_string(), json!(it.to_str().unwrap())));
            json!({"body": str::from_utf8(&request.body).unwrap(), "headers": Map::from_iter(headers)})
        };
        let requests = Value::from_iter(self.requests().iter().map(plain)).to_string();
        let arguments = ["tests/it/webhooks/verify.py", secret.as_str().unwrap(), &requests];
        serde_json::from_str(&python().args(arguments).succeeds()).unwrap()
    }
}
