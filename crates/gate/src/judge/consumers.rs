//! What a new version does to a declared consumer.

use compound_api::{AffectedConsumer, NeededMapping};
use compound_schema::Path;

use super::needs::DraftBasis;
use super::{DeclaredConsumer, VerdictBuilder};
use crate::{Hop, HopMapping, MappingState, RecordSchema};

impl VerdictBuilder<'_> {
    /// A consumer that the latest version cannot serve either is not the new one's to answer for.
    pub(super) fn protect(&mut self, consumer: &DeclaredConsumer, latest: usize) {
        let (reader, old) = (&consumer.shape, self.route_finder().read_by(latest, &consumer.shape));
        let new =
            old.shape.counterpart(self.case.new).unwrap_or_else(|| RecordSchema::of(self.case.new));
        let before = self.route_finder().reaching(&old, reader);
        let after = self.route_finder().reaching(&self.at_new(new.clone()), reader);
        let is_closed = |hop: &Hop| {
            hop.is_gap() || matches!(hop.hop_mapping, HopMapping::Stored(MappingState::Waived))
        };
        let is_cut_off = !before.iter().any(is_closed)
            && after.iter().any(|hop| is_closed(hop) || hop.is_unsafe() && hop.source.id == new.id);
        let fields = if reader.id == new.id {
            Vec::new()
        } else {
            self.fields_at_risk(&before, [&old.shape, &new])
        };
        if is_cut_off && self.is_mapped() {
            // A mapping that looks routine would skip what someone wrote for a step on the way,
            // or bring back a field that one dropped.
            let is_skipping = after.iter().any(|hop| hop.is_reviewed() && hop.stl().is_some())
                || !self.gate.losses(&after, self.case.environments).is_empty();
            self.need(
                &new,
                reader,
                if is_skipping { DraftBasis::Route(after) } else { DraftBasis::Plain },
            );
        }
        let is_unmet =
            |need: &NeededMapping| need.target.id() == reader.id && !need.status.is_met();
        let is_bridged =
            self.is_mapped() && !self.gate_decision.verdict.mappings.iter().any(is_unmet);
        if !fields.is_empty() || is_cut_off && !is_bridged {
            self.gate_decision
                .verdict
                .consumers
                .push(AffectedConsumer { name: consumer.name.clone(), fields });
        }
    }

    /// The fields at the end of `route`, from `old`, whose sources `new` takes away or alters.
    fn fields_at_risk(&self, route: &[Hop], [old, new]: [&RecordSchema; 2]) -> Vec<String> {
        let Ok(back) = self.gate.resolution(new, old) else { return Vec::new() };
        let harmed = Vec::from_iter(
            back.findings.iter().filter(|it| !it.outcome.is_harmless()).map(|it| &it.to),
        );
        let is_harmed = |source: &Path| {
            harmed.iter().any(|it| it.starts_with(source) || source.starts_with(it))
        };
        let origins = if harmed.is_empty() {
            Vec::new()
        } else {
            self.gate.origins(route, self.case.environments)
        };
        origins
            .iter()
            .filter(|it| it.sources.iter().any(is_harmed))
            .map(|it| it.field.to_string())
            .collect()
    }
}
