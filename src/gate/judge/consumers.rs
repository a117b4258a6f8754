//! What a new version does to a declared consumer.

use super::needs::Basis;
use super::{Consumer, Hearing};
use crate::gate::{Hop, Impact, Need, Shape, Standing, Way};
use crate::schema::Path;

impl Hearing<'_> {
    /// A consumer that the latest version cannot serve either is not the new one's to answer for.
    pub(super) fn protect(&mut self, consumer: &Consumer, latest: usize) {
        let (reader, old) = (&consumer.shape, self.lineage().read_by(latest, &consumer.shape));
        let new = old.shape.counterpart(self.case.new).unwrap_or_else(|| Shape::of(self.case.new));
        let before = self.lineage().reaching(&old, reader);
        let after = self.lineage().reaching(&self.at_new(new.clone()), reader);
        let is_closed =
            |hop: &Hop| hop.is_gap() || matches!(hop.way, Way::Stored(Standing::Waived));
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
            self.need(&new, reader, if is_skipping { Basis::Route(after) } else { Basis::Plain });
        }
        let is_unmet = |need: &Need| need.target.id() == reader.id && !need.status.is_met();
        let is_bridged = self.is_mapped() && !self.ruling.verdict.mappings.iter().any(is_unmet);
        if !fields.is_empty() || is_cut_off && !is_bridged {
            self.ruling.verdict.consumers.push(Impact { name: consumer.name.clone(), fields });
        }
    }

    /// The fields at the end of `route`, from `old`, whose sources `new` takes away or alters.
    fn fields_at_risk(&self, route: &[Hop], [old, new]: [&Shape; 2]) -> Vec<String> {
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
