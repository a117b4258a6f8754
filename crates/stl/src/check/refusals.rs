//! Finds the node at which each REFUSE is tested, and the record that carries each KEEP.

use compound_schema::{Path, PathSegment};

use super::Checker;
use super::scope::SourceScope;
use crate::checked::Node;
use crate::{Mistake, MistakeKind};

impl Checker<'_> {
    /// `node`, behind the REFUSEs that it `concerns` and meets exactly as often as they occur. The
    /// innermost node takes each, so one in a record that contains itself holds at every depth.
    pub(super) fn refusing(
        &mut self,
        node: Node,
        scope: &SourceScope,
        concerns: impl Fn(&Path) -> bool,
    ) -> Node {
        let met = Vec::from_iter(
            self.refused.keys().copied().filter(|path| concerns(path) && scope.always_meets(path)),
        );
        let refused = Vec::from_iter(met.into_iter().cloned());
        refused.iter().for_each(|path| _ = self.refused.remove(path));
        if refused.is_empty() { node } else { Node::Unless { refused, then: node.into() } }
    }

    /// The KEEPs of the fields of `record`.
    pub(super) fn take_kept(
        &mut self,
        record: &Path,
        is_declared: impl Fn(&str) -> bool,
    ) -> Vec<Path> {
        let is_own = |path: &&Path| match path.steps().strip_prefix(record.steps()) {
            Some([PathSegment::Field(name)]) => !is_declared(name),
            _ => false,
        };
        let own = self.kept.extract_if(.., |path, _| is_own(path));
        own.map(|(path, _)| path.clone()).collect()
    }

    pub(super) fn report_untaken(&mut self) {
        for (path, line) in &self.kept {
            let message = format!(
                "no open JSON object of the target carries `{path}` as an undeclared property"
            );
            let mistake = Mistake::new(MistakeKind::MisplacedCommand, message)
                .suggest("COPY, RENAME or DELETE it instead");
            self.mistakes.push(line.blame(mistake.about(path)));
        }
        for (path, line) in &self.refused {
            let message =
                format!("`{path}` is in an array or a map that nothing in the target iterates");
            let mistake =
                Mistake::new(MistakeKind::MisplacedCommand, message).suggest("DELETE it instead");
            self.mistakes.push(line.blame(mistake.about(path)));
        }
    }
}
