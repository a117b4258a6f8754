//! Proposes a mapping between two schemas, with the evidence for each field.
//!
//! A proposal is a guess, and decides nothing until a person approves it. It always passes the STL
//! checker, and the same input always gives the same proposal.
//!
//! Between two versions the mapper starts from what [`compound_gate::resolve`] settles. It profiles
//! the other fields, gives each likely pair a probability, and chooses the best assignment. Then
//! generators write candidates for each target field, each is tried on records, and one fitted ranker
//! chooses among them and "no source".
//!
//! ```
//! use compound_mapper::{Mapper, MapperRequest};
//! use compound_schema::{Format, Schema};
//!
//! let model = |field: &str| {
//!     let text = format!(r#"{{"type": "record", "name": "Reading", "fields": [
//!         {{"name": "{field}", "type": "double"}}]}}"#);
//!     Schema::parse(Format::Avro, &text)?.model()
//! };
//! let (source, target) = (model("temp_f")?, model("temp_c")?);
//! let proposal = Mapper::default().propose(&MapperRequest::new(&source, &target))?;
//! assert!(proposal.report().stl.contains("SHIFT temp_c BY -32\nSCALE temp_c BY 5/9"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod assemble;
pub mod catalog;
mod change_events;
mod choice;
mod decide;
pub mod eval;
mod generate;
mod lexicon;
pub mod llm;
mod pairing;
mod precedent;
pub(crate) mod profile;
mod proposal;
mod rank;
mod repeated_types;
mod resolved_fields;
mod rules;
pub(crate) mod score;
mod synthetic_records;
mod test_run;
mod verify;

use std::sync::Arc;

pub use choice::FieldChoice;
use compound_schema::Model;
use compound_stl::Environment;
pub use lexicon::Glossary;
pub use precedent::{ApprovedChange, Precedents};
pub use proposal::Proposal;
pub(crate) use proposal::{Effect, FieldCandidate, FieldDecision};
pub use score::{NameSimilarity, Weights};
use serde_json::Value as Json;
pub use synthetic_records::synthetic_records;

use self::generate::Candidate;
use self::lexicon::WordSplitter;
use self::pairing::Pairing;
use self::profile::{Columns, TableProfile};
use self::resolved_fields::ResolvedFields;
use self::rules::RuleContext;
use self::score::PairFeatures;

/// The most leaves that either schema may have.
pub(crate) const MAX_FIELDS: usize = 10_000;

/// Pairs that are less likely than this do not compete for fields.
const ASSIGNED: f32 = 0.15;

/// The default one has the built-in glossary and weights, and is cheap to make and to clone.
#[derive(Clone)]
pub struct Mapper {
    pub glossary: Arc<Glossary>,
    pub weights: Arc<score::Weights>,
    pub similarity: Option<Arc<dyn NameSimilarity>>,
}

#[derive(Clone, Copy)]
pub struct MapperRequest<'a> {
    pub source: MapperSchema<'a>,
    pub target: MapperSchema<'a>,
    /// Whether these are two versions of one subject, and so presumed to describe one entity.
    pub same_subject: bool,
    pub precedents: Option<&'a Precedents>,
}

#[derive(Clone, Copy)]
pub struct MapperSchema<'a> {
    pub model: &'a Arc<Model>,
    /// Records as plain JSON.
    pub samples: &'a [Json],
}

#[derive(Debug, thiserror::Error)]
pub enum MapError {
    #[error(
        "the {0} schema has more than {MAX_FIELDS} fields, which is the most that can be mapped"
    )]
    TooManyFields(&'static str),
    #[error("no valid mapping was found: {0}")]
    Unmappable(String),
}

impl<'a> MapperRequest<'a> {
    /// For two schemas with no samples and no history.
    pub fn new(source: &'a Arc<Model>, target: &'a Arc<Model>) -> Self {
        let side = |model| MapperSchema { model, samples: &[] };
        Self { source: side(source), target: side(target), same_subject: false, precedents: None }
    }
}

impl Default for Mapper {
    fn default() -> Self {
        Self {
            glossary: Glossary::built_in(),
            weights: score::Weights::built_in(),
            similarity: None,
        }
    }
}

impl Mapper {
    /// Takes CPU time, up to seconds for thousands of fields: call it off the async workers.
    pub fn propose(&self, request: &MapperRequest<'_>) -> Result<Proposal, MapError> {
        self.propose_with(request, &[])
    }

    /// Between versions, a record whose type has an `approved` change is mapped just as that says.
    pub fn propose_with(
        &self,
        request: &MapperRequest<'_>,
        approved: &[ApprovedChange],
    ) -> Result<Proposal, MapError> {
        let way_back = || {
            let (source, target) = (request.target, request.source);
            let back =
                request.same_subject.then_some(MapperRequest { source, target, ..*request })?;
            let mapping = self.one_way(&back, &[], || None).ok()?.mapping;
            mapping.check(source.model, target.model, &Environment::default()).ok()
        };
        self.one_way(request, approved, way_back)
    }

    fn one_way(
        &self,
        request: &MapperRequest<'_>,
        approved: &[ApprovedChange],
        way_back: impl FnOnce() -> Option<compound_stl::Checked>,
    ) -> Result<Proposal, MapError> {
        let columns = request.columns()?;
        let settled = ResolvedFields::between(request, approved);
        let decided = self.with_candidates(request, columns, &settled, |pairing, candidates| {
            decide::fields(pairing, request.target.model, &self.weights, candidates)
        });
        let Some(mut fields) = decided else {
            return Proposal::mismatch("too few of their telling fields correspond");
        };
        settled.repeated.repeat_decisions(&mut fields);
        let mut proposal = Proposal::of(request, fields, &settled.shared, way_back)?;
        proposal.warnings.extend(settled.warnings);
        Ok(Proposal { changes: settled.changes, ..proposal })
    }

    /// Pairs the fields, and hands on the verified candidates of each target field. `None` if the
    /// schemas describe different things.
    fn with_candidates<T>(
        &self,
        request: &MapperRequest<'_>,
        columns: [Columns; 2],
        settled: &ResolvedFields,
        next: impl FnOnce(&Pairing<'_>, Vec<Vec<Candidate>>) -> T,
    ) -> Option<T> {
        let reader = WordSplitter::new(&self.glossary, columns.iter().flat_map(Columns::names));
        let [source, target] = columns.map(|columns| TableProfile::new(columns, &reader));
        let mut known = request.precedents.map(|it| it.pairs(&source, &target)).unwrap_or_default();
        known.extend(score::declared(&source, &target, request.same_subject));
        known.extend(settled.pairs(&source, &target));
        let mut pairs = PairFeatures::new(&source, &target, &known, self.similarity.as_deref())
            .score(&self.weights);
        pairs.retain(|it| {
            let [from, to] = [&source.fields[it.source].column, &target.fields[it.target].column];
            settled.allows(&from.path, &to.path) && !from.is_second_part() && !to.is_second_part()
        });
        let assigned = score::assign(&pairs, ASSIGNED);
        if !request.same_subject && !score::compare_entities(&source, &target, &assigned).is_match()
        {
            return None;
        }

        let context =
            RuleContext::new([&source, &target], &reader, request.same_subject, &assigned);
        let pairing = Pairing::new(&context, settled, &pairs, &assigned);
        let candidates = target.fields.iter().map(|field| generate::candidates(&pairing, field));
        let mut candidates = Vec::from_iter(candidates);
        verify::measure(request, &pairing, &mut candidates);
        Some(next(&pairing, candidates))
    }
}

impl MapperRequest<'_> {
    fn columns(&self) -> Result<[Columns; 2], MapError> {
        let (mut source, mut target) =
            (self.source.columns("source")?, self.target.columns("target")?);
        source.join_structs(self.source.model, self.target.model);
        source.join_number_parts();
        target.join_number_parts();
        Ok([source, target])
    }
}

impl MapperSchema<'_> {
    fn columns(&self, side: &'static str) -> Result<Columns, MapError> {
        if self.model.leaves().len() > MAX_FIELDS {
            return Err(MapError::TooManyFields(side));
        }
        Ok(Columns::of(self.model, self.samples))
    }
}
