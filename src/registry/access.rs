//! Who is asking, and the grants that are stored for them.

use std::sync::Arc;

use rpds::{HashTrieMapSync, RedBlackTreeMapSync};

use super::{Error, PendingWrite, Result, View};
use crate::store::{
    Actor, Change, Context, Grant, Principal, PrincipalRow, Right, Subject, hash_secret, now_ms,
};

/// The default one is anonymous and may do anything, as on a server without authentication.
#[derive(Clone, Default)]
pub struct Caller(Option<(Actor, Arc<[Grant]>)>);

impl Caller {
    pub fn actor(&self) -> Actor {
        self.0.as_ref().map_or_else(Actor::anonymous, |(actor, _)| actor.clone())
    }

    pub fn may(&self, right: Right, subject: &Subject) -> bool {
        self.has(|grant| grant.allows(right, subject))
    }

    pub fn may_in(&self, right: Right, context: &Context) -> bool {
        self.has(|grant| grant.allows_in(right, context))
    }

    pub fn may_everywhere(&self, right: Right) -> bool {
        self.has(|grant| grant.allows_everywhere(right))
    }

    pub fn ensure(&self, right: Right, subject: &Subject) -> Result<()> {
        self.demand(self.may(right, subject), right, || {
            if subject.is_whole_context() {
                format!("all of context '{}'", subject.context())
            } else {
                format!("subject '{subject}'")
            }
        })
    }

    pub fn ensure_somewhere(&self, right: Right) -> Result<()> {
        let allowed = self.has(|grant| grant.allows_somewhere(right));
        self.demand(allowed, right, || "any subject".to_owned())
    }

    pub fn ensure_everywhere(&self, right: Right) -> Result<()> {
        self.demand(self.may_everywhere(right), right, || "the whole registry".to_owned())
    }

    pub(super) fn refusal(&self, right: Right, place: &str) -> Error {
        Error::Forbidden(format!("{} lacks the right `{right}` on {place}", self.actor()))
    }

    fn demand(&self, allowed: bool, right: Right, place: impl FnOnce() -> String) -> Result<()> {
        if allowed { Ok(()) } else { Err(self.refusal(right, &place())) }
    }

    fn has(&self, test: impl Fn(&Grant) -> bool) -> bool {
        self.0.as_ref().is_none_or(|(_, grants)| grants.iter().any(test))
    }
}

#[derive(Clone, Default)]
pub struct Principals {
    by_name: RedBlackTreeMapSync<Principal, PrincipalRow>,
    by_secret: HashTrieMapSync<String, Caller>,
}

impl Principals {
    pub fn all(&self) -> impl Iterator<Item = &PrincipalRow> {
        self.by_name.values()
    }

    pub fn get(&self, name: &Principal) -> Option<&PrincipalRow> {
        self.by_name.get(name)
    }

    /// The holder of an API key.
    pub fn with_secret(&self, secret: &str) -> Option<Caller> {
        self.by_secret.get(&hash_secret(secret)).cloned()
    }

    /// Someone whom an identity provider vouches for, with their own grants and their groups'.
    pub fn user(&self, sub: &str, groups: &[String]) -> Caller {
        let user = Principal::user(sub);
        let names = groups.iter().map(|name| Principal::group(name)).chain([user.clone()]);
        let rows = names.filter_map(|name| self.by_name.get(&name));
        let grants = rows.flat_map(|row| row.grants.iter().cloned()).collect();
        Caller(Some((Actor::from(&user), grants)))
    }

    pub(super) fn set(&mut self, row: PrincipalRow) {
        self.remove(&row.name);
        if let Some(hash) = row.secret_sha256.clone() {
            let caller = Caller(Some((Actor::from(&row.name), row.grants.clone())));
            self.by_secret.insert_mut(hash, caller);
        }
        self.by_name.insert_mut(row.name.clone(), row);
    }

    pub(super) fn remove(&mut self, name: &Principal) {
        if let Some(hash) = self.by_name.get(name).and_then(|row| row.secret_sha256.as_ref()) {
            self.by_secret.remove_mut(hash);
        }
        self.by_name.remove_mut(name);
    }
}

/// Replaces the grants of `name`. A new key gets `secret`, and the answer is whether it did.
pub fn grant(view: &View, name: &Principal, grants: &[Grant], secret: &str) -> PendingWrite<bool> {
    let known = view.principals().get(name).and_then(|row| row.secret_sha256.clone());
    let is_new_key = name.is_key() && known.is_none();
    let row = PrincipalRow {
        name: name.clone(),
        grants: grants.into(),
        secret_sha256: known.or_else(|| is_new_key.then(|| hash_secret(secret))),
        updated_at_ms: now_ms(),
    };
    PendingWrite::new("grant", &everything(), vec![Change::PrincipalSet(row)], is_new_key)
}

pub fn revoke(view: &View, name: &Principal) -> Result<PendingWrite<()>> {
    if view.principals().get(name).is_none() {
        return Err(Error::NotPermitted(format!("{name} has no grants")));
    }
    let removal = Change::PrincipalRemoved { name: name.clone() };
    Ok(PendingWrite::new("revoke_access", &everything(), vec![removal], ()))
}

fn everything() -> Subject {
    Subject::whole(Context::default())
}
