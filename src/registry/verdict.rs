//! The verdict on a new version. Registration and `/compatibility` both get theirs here.

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use super::candidate::{Candidate, Parser};
use super::hold::reasons;
use super::inherit::property;
use super::reserved::reserved_field_faults;
use super::view::{Dossier, History};
use super::{Deleted, Result, Submission, Version, VersionSpec, View};
use crate::compat::{self, Incompatibility, Level};
use crate::gate::{self, Consumer, Given, Ruling};
use crate::schema::{Format, Schema};
use crate::store::{Config, Content, Evolution, Subject, VersionNumber};

/// Which old versions a new one is compared with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Against {
    /// Those that the subject's level picks.
    Level,
    Only(VersionNumber),
    /// The schema is registered already, or is being imported.
    Nothing,
}

#[derive(Default)]
pub struct Verdict {
    is_compatible: bool,
    /// What the classic check refuses it for, in Confluent's shape.
    findings: Vec<String>,
    /// Absent where the classic check has the last word, and nobody asked for more.
    ruling: Option<Ruling>,
}

impl fmt::Debug for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.messages()).finish()
    }
}

impl Verdict {
    pub fn is_compatible(&self) -> bool {
        self.is_compatible
    }

    /// Why the version is refused. Empty if it is not.
    pub fn messages(&self) -> Vec<String> {
        let gated = self.ruling.iter().flat_map(|ruling| reasons(&ruling.verdict));
        self.findings.iter().cloned().chain(gated).filter(|_| !self.is_compatible).collect()
    }

    /// What `mapped` would hold the version for, and `strict` lets pass.
    pub fn warnings(&self) -> Vec<String> {
        let gated = self.ruling.iter().map(|ruling| &ruling.verdict);
        let warnings = gated.filter(|verdict| !verdict.is_mapped()).flat_map(|verdict| {
            let drifts = verdict.meaning_changes.iter().map(ToString::to_string);
            drifts.chain(verdict.consumers.iter().map(ToString::to_string))
        });
        warnings.collect()
    }

    pub(super) fn findings(&self) -> &[String] {
        &self.findings
    }

    pub(super) fn ruling(&self) -> Option<&Ruling> {
        self.ruling.as_ref()
    }
}

/// Gives verdicts, and remembers the last so that confirming it under the lock is cheap.
#[derive(Default)]
pub(super) struct Judge {
    last: Option<(Case, Arc<Verdict>)>,
    /// If set, every verdict has a ruling, in which these mappings count as approved.
    given: Option<Vec<Given>>,
}

/// All that a verdict depends on.
struct Case {
    subject: Subject,
    content: Content,
    schema: Arc<Schema>,
    history: Option<Arc<History>>,
    dossier: Option<Arc<Dossier>>,
    config: Config,
    evolution: Evolution,
    against: Against,
}

impl Judge {
    pub fn explaining(given: &[Given]) -> Self {
        Self { last: None, given: Some(given.to_vec()) }
    }

    pub fn is_explaining(&self) -> bool {
        self.given.is_some()
    }

    /// The last ruling. If `version` needed none, one on the given mappings alone.
    pub fn into_ruling(self, view: &View, version: &Version) -> Result<Ruling> {
        let verdict = match self.last {
            Some((_, verdict)) => verdict,
            None => {
                let schema = view.parsed(&version.schema)?;
                let case =
                    Case::new(view, &version.subject, version.content(), &schema, Against::Nothing);
                Arc::new(case.decide(view, self.given.as_deref())?)
            }
        };
        Ok(verdict.ruling.clone().unwrap_or_default())
    }

    pub fn verdict(
        &mut self,
        view: &View,
        subject: &Subject,
        new: &Candidate,
        against: Against,
    ) -> Result<Arc<Verdict>> {
        let case = Case::new(view, subject, &new.content, &new.schema, against);
        if let Some((_, verdict)) = self.last.as_ref().filter(|(last, _)| last.is(&case)) {
            return Ok(verdict.clone());
        }
        let verdict = Arc::new(case.decide(view, self.given.as_deref())?);
        self.last = Some((case, verdict.clone()));
        Ok(verdict)
    }
}

impl Case {
    fn new(
        view: &View,
        subject: &Subject,
        content: &Content,
        schema: &Arc<Schema>,
        against: Against,
    ) -> Self {
        Self {
            subject: subject.clone(),
            content: content.clone(),
            schema: schema.clone(),
            history: view.history(subject).cloned(),
            dossier: view.dossier(subject).cloned(),
            config: view.config(subject),
            evolution: view.evolution(subject).unwrap_or_default(),
            against,
        }
    }

    fn is(&self, other: &Self) -> bool {
        self.history.as_ref().map(Arc::as_ptr) == other.history.as_ref().map(Arc::as_ptr)
            && self.dossier.as_ref().map(Arc::as_ptr) == other.dossier.as_ref().map(Arc::as_ptr)
            && Arc::ptr_eq(&self.schema, &other.schema)
            && (&self.content, &self.config) == (&other.content, &other.config)
            && (self.evolution, self.against) == (other.evolution, other.against)
    }

    fn level(&self) -> Level {
        self.config.compatibility.unwrap_or_default()
    }

    /// The live versions to compare with, newest first.
    fn compared(&self) -> impl Iterator<Item = &Arc<Version>> {
        let count = match self.level() {
            Level::None => 0,
            level if level.is_transitive() && self.against == Against::Level => usize::MAX,
            _ => 1,
        };
        (self.history.iter().flat_map(|history| history.live().rev()))
            .filter(|old| {
                self.against == Against::Level || self.against == Against::Only(old.number)
            })
            .filter(|old| self.is_in_group(old))
            .take(count)
    }

    fn is_in_group(&self, old: &Version) -> bool {
        let group = self.config.compatibility_group.as_deref();
        group.is_none_or(|key| property(old.content(), key) == property(&self.content, key))
    }

    fn decide(&self, view: &View, given: Option<&[Given]>) -> Result<Verdict> {
        let reserved = self.reserved_faults();
        let findings = self.findings(view, reserved.clone())?;
        let is_mapped = self.evolution == Evolution::Mapped && self.level() != Level::None;
        let breaks_consumers =
            !findings.is_empty() && view.consumers(&self.subject).next().is_some();
        if !is_mapped && !breaks_consumers && given.is_none() {
            return Ok(Verdict { is_compatible: findings.is_empty(), findings, ruling: None });
        }
        let mut ruling = self.ruling(view, given)?;
        ruling.verdict.accepted &= reserved.is_empty();
        ruling.verdict.problems.extend(reserved);
        Ok(Verdict { is_compatible: ruling.verdict.accepted, findings, ruling: Some(ruling) })
    }

    fn ruling(&self, view: &View, given: Option<&[Given]>) -> Result<Ruling> {
        let compared = self.compared().map(|old| view.parsed(&old.schema).map(|_| old.number));
        let compared = compared.collect::<Result<BTreeSet<_>>>()?;
        let history = self.history.iter().flat_map(|history| history.all());
        let history = history.filter(|old| self.is_in_group(old));
        let history = history.filter_map(|old| view.earlier(old, compared.contains(&old.number)));
        let consumers = view.consumers(&self.subject).map(|consumer| {
            Ok(Consumer { name: consumer.name.clone(), shape: consumer.reader.shape()? })
        });
        let environments = &view.environments();
        let mut ruling = view.gate().gate.judge(&gate::Case {
            level: if self.against == Against::Nothing { Level::None } else { self.level() },
            policy: self.config.compatibility_policy.unwrap_or_default(),
            evolution: self.evolution,
            new: &self.schema,
            history: &Vec::from_iter(history),
            consumers: &consumers.collect::<Result<Vec<_>>>()?,
            shelf: &view.shelf(&self.subject),
            given: given.unwrap_or_default(),
            environments,
        });
        if !ruling.wanted.is_empty() {
            view.proposer(environments).complete(&mut ruling);
        }
        let (verdict, latest) = (
            &mut ruling.verdict,
            self.history.as_ref().and_then(|it| it.live().rfind(|old| self.is_in_group(old))),
        );
        if self.against == Against::Nothing {
            (verdict.compatibility, verdict.consumers) = (self.level(), Vec::new());
        } else if let Some(Ok(latest)) = given.and(latest).map(|it| view.parsed(&it.schema)) {
            view.proposer(environments).list_changes(verdict, &latest, &self.schema);
        }
        Ok(ruling)
    }

    fn validates_fields(&self) -> bool {
        self.config.validate_fields == Some(true)
    }

    fn reserved_faults(&self) -> Vec<String> {
        if !self.validates_fields() || self.against == Against::Nothing {
            return Vec::new();
        }
        let latest = self.history.as_ref().and_then(|history| history.latest());
        reserved_field_faults(&self.content, &self.schema, latest.map(|it| it.content()))
    }

    /// Like Confluent, it reports the newest version that the new one breaks with.
    fn findings(&self, view: &View, mut messages: Vec<String>) -> Result<Vec<String>> {
        let validate_fields = self.validates_fields();
        let policy = self.config.compatibility_policy.unwrap_or_default();
        for old in self.compared() {
            let found =
                compat::check(&self.schema, &*view.parsed(&old.schema)?, self.level(), policy);
            if !found.is_empty() {
                messages.extend(found.iter().map(|finding| message(finding, self.content.format)));
                messages.push(format!("{{oldSchemaVersion: {}}}", old.number));
                messages.push(format!("{{oldSchema: '{}'}}", old.content().text));
                break;
            }
        }
        if !messages.is_empty() {
            let level = heck::AsShoutySnakeCase(format!("{:?}", self.level()));
            messages
                .push(format!("{{validateFields: '{validate_fields}', compatibility: '{level}'}}"));
        }
        Ok(messages)
    }
}

fn message(finding: &Incompatibility, format: Format) -> String {
    let (rule, path) = (finding.rule(), finding.path());
    match format {
        Format::Avro => {
            format!("{{errorType:'{rule}', description:'{finding}', additionalInfo:'{path}'}}")
        }
        _ => format!("{{errorType:\"{rule}\", description:\"{finding}\"}}"),
    }
}

/// `POST /compatibility/…`: the verdict, with nothing stored.
pub struct CompatibilityCheck {
    pub subject: Subject,
    pub submission: Submission,
    /// Without one, the subject's level picks the versions.
    pub version: Option<VersionSpec>,
    pub normalize: bool,
    /// Also looks for what `strict` only warns of.
    pub warns: bool,
}

impl CompatibilityCheck {
    pub fn run(&self, view: &View) -> Result<Arc<Verdict>> {
        let subject = view.resolve_alias(&self.subject);
        let against =
            match self.version.map(|spec| (spec, view.version(&subject, spec, Deleted::Hidden))) {
                Some((_, Ok(old))) => Against::Only(old.number),
                Some((spec @ VersionSpec::Number(_), Err(_))) => return Err(spec.not_found()),
                Some((VersionSpec::Latest, Err(_))) | None => Against::Level,
            };
        let config = view.config(&subject);
        let mut new =
            Parser::default().parse(view, subject.context(), self.submission.content()?)?;
        new.ensure_fit(view, subject.context(), &config)?;
        if self.normalize || config.normalize == Some(true) {
            new = new.normalized();
        }
        let mut judge = if self.warns { Judge::explaining(&[]) } else { Judge::default() };
        judge.verdict(view, &subject, &new, against)
    }
}
