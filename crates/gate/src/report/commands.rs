//! A mapping's commands, by the target place that they name.

use std::collections::{BTreeMap, BTreeSet};

use compound_schema::Path;
use compound_stl::syntax::{Command, Expr};
use foldhash::HashMap;

pub struct CommandsByTarget<'m> {
    all: Vec<&'m Command>,
    by_target: BTreeMap<&'m Path, Vec<usize>>,
    definitions: HashMap<&'m str, usize>,
}

impl<'m> CommandsByTarget<'m> {
    pub fn of(commands: impl IntoIterator<Item = &'m Command>) -> Self {
        let all = Vec::from_iter(commands);
        let (mut by_target, mut definitions) = (BTreeMap::<_, Vec<_>>::new(), HashMap::default());
        for (at, &command) in all.iter().enumerate() {
            if let Command::Gen(definition) = command {
                definitions.insert(definition.name.as_str(), at);
            }
            command.targets().into_iter().for_each(|to| by_target.entry(to).or_default().push(at));
        }
        Self { all, by_target, definitions }
    }

    /// Those on `path` or on a place in it, in their order.
    pub fn within(&self, path: &Path) -> Vec<&'m Command> {
        self.positions_within(path).into_iter().map(|at| self.all[at]).collect()
    }

    /// Those on `path` itself, in their order.
    pub fn on(&self, path: &Path) -> impl Iterator<Item = &'m Command> + use<'_, 'm> {
        self.by_target.get(path).into_iter().flatten().map(|&at| self.all[at])
    }

    /// The GENs that `commands` need, in their order.
    pub fn definitions_for<'c>(
        &self,
        commands: impl IntoIterator<Item = &'c Command>,
    ) -> Vec<&'m Command> {
        let mut needed = BTreeSet::new();
        let mut pending = Vec::from_iter(commands.into_iter().flat_map(own_functions));
        while let Some(name) = pending.pop() {
            if let Some(&at) = self.definitions.get(name.as_str())
                && needed.insert(at)
            {
                pending.extend(own_functions(self.all[at]));
            }
        }
        needed.into_iter().map(|at| self.all[at]).collect()
    }

    fn positions_within(&self, path: &Path) -> BTreeSet<usize> {
        let inside =
            self.by_target.range::<Path, _>(path..).take_while(|(to, _)| to.starts_with(path));
        inside.flat_map(|(_, positions)| positions).copied().collect()
    }

    /// A leaf with no command of its own has those of the nearest place around it.
    pub fn lines_for(&self, leaf: &Path) -> Vec<String> {
        let mut commands = self.within(leaf);
        if commands.is_empty() {
            let mut around = std::iter::successors(leaf.parent(), Path::parent);
            let nearest = around.find_map(|outer| self.by_target.get(&outer));
            commands.extend(nearest.into_iter().flatten().map(|&at| self.all[at]));
        }
        let definitions = self.definitions_for(commands.iter().copied());
        definitions.into_iter().chain(commands).map(Command::to_string).collect()
    }
}

/// The functions that `command` calls, but for those of libraries.
fn own_functions(command: &Command) -> Vec<String> {
    let called = match command {
        Command::Apply { function, .. } => vec![function],
        Command::Gen(definition) => {
            Vec::from_iter(definition.body.walk().filter_map(|expr| match expr {
                Expr::Call(function, _) => Some(function),
                _ => None,
            }))
        }
        _ => Vec::new(),
    };
    called.into_iter().filter(|it| it.library.is_none()).map(|it| it.name.clone()).collect()
}
