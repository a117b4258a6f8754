//! An event as the body of a request.

use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::json;

use super::events::{Event, EventData};
use crate::store::{EventType, WebhookFormat, WebhookRow};

impl Event {
    pub(super) fn body(&self, webhook: &WebhookRow) -> String {
        let link = webhook.registry_url.as_ref().map(|url| format!("{url}/ui#/{}", self.page()));
        let body = match webhook.format {
            WebhookFormat::Standard => {
                let mut data = json!(self.data);
                data["text"] = self.sentence().into();
                if let Some(link) = link {
                    data["link"] = link.into();
                }
                json!({"type": self.kind, "timestamp": self.at, "data": data})
            }
            WebhookFormat::Slack => {
                let lines = Vec::from_iter([self.sentence()].into_iter().chain(link));
                let text = escaped_for_slack(&lines.join("\n"));
                json!({"text": text, "mrkdwn": false, "unfurl_links": false, "unfurl_media": false})
            }
        };
        body.to_string()
    }

    fn sentence(&self) -> String {
        let EventData { actor, subject, version, mappings, date, reason, .. } = &self.data;
        let version = format!("{subject}@{}", version.unwrap_or_default());
        let did = |verb: &str| {
            let each =
                mappings.iter().map(|it| format!("revision {} of mapping {}", it.revision, it.id));
            format!("{actor} {verb} {} in {subject}", String::from_iter(each))
        };
        let sentence = match self.kind {
            EventType::VersionHeld => {
                let ids = Vec::from_iter(mappings.iter().map(|it| format!("mapping {}", it.id)));
                format!(
                    "A new version of {subject} by {actor} is held for a review of {}",
                    ids.join(" and ")
                )
            }
            EventType::VersionRegistered => format!("{actor} registered {version}"),
            EventType::VersionDeprecated => {
                let date = date.unwrap_or_default();
                format!("{actor} deprecated {version}, which should not be used after {date}")
            }
            EventType::VersionUndeprecated => {
                format!("{actor} took back the deprecation of {version}")
            }
            EventType::MappingProposed => did("proposed"),
            EventType::MappingApproved => did("approved"),
            EventType::MappingRejected => did("rejected"),
            EventType::MappingRevoked => did("revoked"),
            EventType::MappingWaived => did("approved the waiver in"),
            EventType::Test => format!("{actor} is testing this webhook"),
        };
        // On a line of its own, a note could pass for another event.
        let reason = reason.replace(char::is_control, " ");
        if reason.is_empty() { sentence } else { format!("{sentence}: {reason}") }
    }

    /// Where the web page shows it.
    fn page(&self) -> String {
        let name = utf8_percent_encode(&self.data.subject, NON_ALPHANUMERIC);
        match (self.data.mappings.first(), self.data.version) {
            (Some(mapping), _) => format!("mapping?id={}", mapping.id),
            (None, Some(version)) => format!("subject?name={name}&version={version}"),
            (None, None) => String::new(),
        }
    }
}

/// With these three, users' text could notify a whole channel or disguise a link.
fn escaped_for_slack(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
