//! Contexts, which appear with their first registration.

use super::{Error, PendingWrite, Result, View};
use crate::store::{Change, Context, Subject};

impl View {
    /// In order. The default context is always there.
    pub fn contexts(&self) -> Vec<Context> {
        let named = self.id_spaces().filter(|(context, space)| {
            !context.is_default() && !space.deleted && self.shows_context(context)
        });
        std::iter::once(Context::default())
            .chain(named.map(|(context, _)| context.clone()))
            .collect()
    }
}

pub fn delete_context(view: &View, context: &Context) -> Result<PendingWrite<()>> {
    let scope = Subject::whole(context.clone());
    if view.histories_from(scope.clone()).next().is_some() {
        return Err(Error::ContextNotEmpty(context.clone()));
    }
    let deletion = view.id_space(context).map(|space| Change::ContextSet {
        context: context.clone(),
        max_id: space.max_id,
        deleted: true,
    });
    Ok(PendingWrite::new("delete_context", &scope, deletion.into_iter().collect(), ()))
}
