//! The mappings that come with a check.

use super::{Draft, Given, Hearing};
use crate::gate::document::Marked;
use crate::gate::verdict::{GivenOutcome, GivenState};
use crate::gate::{Document, Flaw, Shape, ShapeId, Standing};

type Refusal = (GivenState, Vec<Flaw>);

impl Hearing<'_> {
    /// Shelves each valid one as approved, unless that very text has been rejected.
    pub(super) fn take_given(&mut self) {
        for (position, given) in self.case.given.iter().enumerate() {
            let (state, flaws) = match self.take(given) {
                Ok(draft) => {
                    self.ruling.given.push((position, draft));
                    (GivenState::Valid, Vec::new())
                }
                Err(refusal) => refusal,
            };
            let name = given.name.clone();
            self.ruling.verdict.given.push(GivenOutcome { name, state, flaws, stored: None });
        }
    }

    fn take(&mut self, given: &Given) -> Result<Draft, Refusal> {
        let invalid = |flaws| (GivenState::Invalid, flaws);
        let document = Document::parse(&given.stl).map_err(invalid)?;
        let source = self.pinned(document.source.as_ref(), "source");
        let (source, target) = match (source, self.pinned(document.target.as_ref(), "target")) {
            (Err((GivenState::Stale, one)), Err((state, other))) => {
                return Err((state, [one, other].concat()));
            }
            (source, target) => (source?, target?),
        };
        let is_same = |draft: &Draft| draft.source.id == source.id && draft.target.id == target.id;
        if let Some((first, _)) = self.ruling.given.iter().find(|(_, draft)| is_same(draft)) {
            let message = format!("{} maps the same two schemas", self.case.given[*first].name);
            return Err(invalid(vec![Flaw::new("duplicate_mapping", 1, message)]));
        }
        let report =
            document.verify(&source, &target, self.case.environments, None).map_err(invalid)?;
        let gaps = document.gaps();
        if !gaps.is_empty() {
            return Err(invalid(gaps));
        }
        let is_decided = matches!(
            self.shelf.get(&source.id, &target.id),
            Some(Standing::Approved { stl, .. } | Standing::Rejected { stl } | Standing::Revoked { stl })
                if **stl == report.stl
        );
        if !is_decided {
            let standing = match document.is_waiver {
                true => Standing::Waived,
                false => Standing::Approved { stl: report.stl.as_str().into(), reviewed: true },
            };
            self.shelf.set(&source.id, &target.id, standing);
        }
        Ok(Draft::for_review(source, target, report))
    }

    fn pinned(&self, pin: Option<&Marked<ShapeId>>, side: &str) -> Result<Shape, Refusal> {
        let Some(Marked { line, value: id }) = pin else {
            let message = format!("it has no `-- @{side} FINGERPRINT` line to tie it to a schema");
            return Err((GivenState::Invalid, vec![Flaw::new("missing_pin", 1, message)]));
        };
        let versions = self.history.iter().map(|earlier| &earlier.schema);
        let mut known = versions.chain(self.case.consumers.iter().map(|it| &it.shape.schema));
        let Some(schema) = known.find(|schema| id.is_in(schema)) else {
            let message = format!("its {side} is neither the new schema nor a known one");
            return Err((GivenState::Stale, vec![Flaw::new("stale_pin", *line, message)]));
        };
        Shape::new(schema, id.message.as_deref()).map_err(|cause| {
            (GivenState::Invalid, vec![Flaw::new("invalid_directive", *line, cause)])
        })
    }
}
