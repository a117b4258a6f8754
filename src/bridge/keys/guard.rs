//! Stops keys that nobody has said what to do with, once their subject has a second version.

use std::time::{Duration, Instant};

use compound_client::Client;
use compound_dataflow::{Frame, SchemaId};
use foldhash::HashSet;
use tokio::runtime::Handle;

use crate::bridge::PATIENCE;
use crate::bridge::wait::{Obstacle, WaitCause};

/// How long an answer that stops keys, or that finds no subject, is not asked for again.
const ANSWER_STANDS: Duration = Duration::from_secs(2);
/// Bytes that only look like a framed key may bring any number of ids.
const MAX_REMEMBERED: usize = 1024;

pub struct KeyGuard {
    client: Client,
    runtime: Handle,
    subject: String,
    /// The ids that were met while the subject had one version.
    harmless: HashSet<SchemaId>,
    /// `None` until the registry has answered.
    versions: Option<Vec<u32>>,
    outage: Option<String>,
    asked: Instant,
}

impl KeyGuard {
    /// Fails if the subject has several versions already.
    pub fn start(client: Client, runtime: &Handle, subject: String) -> anyhow::Result<Self> {
        let (harmless, versions, outage) = Default::default();
        let (runtime, asked) = (runtime.clone(), Instant::now());
        let mut guard = Self { client, runtime, subject, harmless, versions, outage, asked };
        guard.ask();
        guard.objection().map_or(Ok(guard), |it| Err(anyhow::Error::msg(it)))
    }

    pub(super) fn check(&mut self, key: &[u8], id_header: Option<&[u8]>) -> Result<(), Obstacle> {
        // Checking the first byte here spares a plain key the making of an error.
        let is_framed = matches!(id_header.unwrap_or(key), [0 | 1, _, _, _, _, ..]);
        let frame = is_framed.then(|| Frame::parse(key, id_header).ok()).flatten();
        let Some(id) = frame.map(|it| it.id()).filter(|id| !self.harmless.contains(id)) else {
            return Ok(());
        };
        let is_watching = matches!(self.versions.as_deref(), Some([_])) && self.outage.is_none();
        if is_watching || self.asked.elapsed() > ANSWER_STANDS {
            self.ask();
        }
        match (self.objection(), &self.outage) {
            _ if matches!(self.versions.as_deref(), Some([])) => Ok(()),
            (Some(objection), _) => Err(WaitCause::Settings.because(objection)),
            (None, Some(outage)) => Err(WaitCause::Registry.because(format_args!(
                "cannot tell whether {} has several versions (see --keep-keys): {outage}",
                self.subject
            ))),
            (None, None) => {
                if self.harmless.len() == MAX_REMEMBERED {
                    self.harmless.clear();
                }
                self.harmless.insert(id);
                Ok(())
            }
        }
    }

    fn ask(&mut self) {
        let path = ["subjects", &self.subject, "versions"];
        let request = self.client.get(&path, &[("deleted", "true")]);
        self.outage = None;
        match self.runtime.block_on(async { tokio::time::timeout(PATIENCE, request).await }) {
            Ok(Ok(versions)) => self.versions = Some(versions),
            Ok(Err(error)) if error.is_not_found() => self.versions = Some(Vec::new()),
            Ok(Err(error)) => self.outage = Some(error.to_string()),
            Err(_) => self.outage = Some("the registry has not answered yet".to_owned()),
        }
        self.asked = Instant::now();
    }

    fn objection(&self) -> Option<String> {
        let (subject, [first, _, ..]) = (&self.subject, self.versions.as_deref()?) else {
            return None;
        };
        Some(format!(
            "{subject} has several versions, so one entity may come under two keys. Convert them \
             with --key-target {subject}@{first}, or copy them as they are with --keep-keys."
        ))
    }
}
