//! The mappings that come with a check.

use compound_api::{GivenMapping, GivenOutcome, GivenState, MappingTextError, RecordSchemaId};

use super::{MappingDraft, VerdictBuilder};
use crate::document::WithLine;
use crate::{MappingDocument, MappingState, RecordSchema};

type GivenMappingError = (GivenState, Vec<MappingTextError>);

impl VerdictBuilder<'_> {
    /// Records each valid one as approved, unless that very text has been rejected.
    pub(super) fn take_given(&mut self) {
        for (position, given) in self.case.given.iter().enumerate() {
            let (state, flaws) = match self.take(given) {
                Ok(draft) => {
                    self.gate_decision.given.push((position, draft));
                    (GivenState::Valid, Vec::new())
                }
                Err(refusal) => refusal,
            };
            let name = given.name.clone();
            self.gate_decision.verdict.given.push(GivenOutcome {
                name,
                state,
                flaws,
                stored: None,
            });
        }
    }

    fn take(&mut self, given: &GivenMapping) -> Result<MappingDraft, GivenMappingError> {
        let invalid = |flaws| (GivenState::Invalid, flaws);
        let document = MappingDocument::parse(&given.stl).map_err(invalid)?;
        let source = self.pinned(document.source.as_ref(), "source");
        let (source, target) = match (source, self.pinned(document.target.as_ref(), "target")) {
            (Err((GivenState::Stale, one)), Err((state, other))) => {
                return Err((state, [one, other].concat()));
            }
            (source, target) => (source?, target?),
        };
        let is_same =
            |draft: &MappingDraft| draft.source.id == source.id && draft.target.id == target.id;
        if let Some((first, _)) = self.gate_decision.given.iter().find(|(_, draft)| is_same(draft))
        {
            let message = format!("{} maps the same two schemas", self.case.given[*first].name);
            return Err(invalid(vec![MappingTextError::new("duplicate_mapping", 1, message)]));
        }
        let report =
            document.verify(&source, &target, self.case.environments, None).map_err(invalid)?;
        let gaps = document.gaps();
        if !gaps.is_empty() {
            return Err(invalid(gaps));
        }
        let is_decided = matches!(
            self.mapping_states.get(&source.id, &target.id),
            Some(MappingState::Approved { stl, .. } | MappingState::Rejected { stl } | MappingState::Revoked { stl })
                if **stl == report.stl
        );
        if !is_decided {
            let mapping_state = match document.is_waiver {
                true => MappingState::Waived,
                false => MappingState::Approved { stl: report.stl.as_str().into(), reviewed: true },
            };
            self.mapping_states.set(&source.id, &target.id, mapping_state);
        }
        Ok(MappingDraft::for_review(source, target, report))
    }

    fn pinned(
        &self,
        pin: Option<&WithLine<RecordSchemaId>>,
        side: &str,
    ) -> Result<RecordSchema, GivenMappingError> {
        let Some(WithLine { line, value: id }) = pin else {
            let message = format!("it has no `-- @{side} FINGERPRINT` line to tie it to a schema");
            return Err((
                GivenState::Invalid,
                vec![MappingTextError::new("missing_pin", 1, message)],
            ));
        };
        let versions = self.history.iter().map(|earlier| &earlier.schema);
        let mut known = versions.chain(self.case.consumers.iter().map(|it| &it.shape.schema));
        let Some(schema) = known.find(|schema| id.is_in(schema)) else {
            let message = format!("its {side} is neither the new schema nor a known one");
            return Err((
                GivenState::Stale,
                vec![MappingTextError::new("stale_pin", *line, message)],
            ));
        };
        RecordSchema::new(schema, id.message.as_deref()).map_err(|cause| {
            (GivenState::Invalid, vec![MappingTextError::new("invalid_directive", *line, cause)])
        })
    }
}
