//! A mapping's own GEN functions.

use std::collections::HashSet;

use compound_schema::model::{Encoding, Kind, Type};

use super::constant::constant;
use super::typing::ExprChecker;
use super::{MistakeResult, WorkBudget};
use crate::syntax::{Command, Definition, Literal};
use crate::{Environment, Mapping, Mistake, MistakeKind};

pub(super) struct Definitions<'m> {
    own: Vec<Definition>,
    pub environment: &'m Environment,
    pub budget: WorkBudget,
}

impl<'m> Definitions<'m> {
    pub fn of(
        mapping: &Mapping,
        environment: &'m Environment,
        mistakes: &mut Vec<Mistake>,
    ) -> Self {
        let mut definitions = Self { own: Vec::new(), environment, budget: WorkBudget::new() };
        for line in &mapping.lines {
            if let Some(Command::Gen(definition)) = &line.command {
                mistakes
                    .extend(definitions.check(definition).err().map(|mistake| line.blame(mistake)));
                definitions.own.push(definition.clone());
            }
        }
        definitions
    }

    /// Types expressions whose value is for a field of type `target`.
    pub fn typer<'t>(&'t self, target: &'t Type) -> ExprChecker<'t> {
        ExprChecker::new(&self.own, self.environment, &self.budget, target)
    }

    /// Finds what is wrong whatever the arguments. Their types are checked where it is applied.
    fn check(&self, definition: &Definition) -> MistakeResult<()> {
        let Definition { name, parameters, .. } = definition;
        if self.own.iter().any(|earlier| earlier.name == *name) {
            let mistake = Mistake::new(
                MistakeKind::DefinedTwice,
                format!("the function `{name}` is already defined"),
            );
            return Err(mistake.suggest("give one of the two another name").about(name));
        }
        let mut seen = HashSet::new();
        if let Some(repeated) = parameters.iter().find(|parameter| !seen.insert(*parameter)) {
            let mistake = Mistake::new(
                MistakeKind::DefinedTwice,
                format!("two parameters are named `{repeated}`"),
            );
            return Err(mistake.suggest("give one of the two another name"));
        }
        let nulls = parameters.iter().map(|_| constant(&Literal::Null)).collect();
        self.typer(&Type::new(Kind::Any, Encoding::Json))
            .inline(definition, &self.own, nulls)
            .map(drop)
    }
}
