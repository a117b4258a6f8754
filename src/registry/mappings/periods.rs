//! From when to when each revision of a mapping was in force.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::registry::StoredMapping;
use crate::store::{MappingAction, RevisionNumber, timestamp};

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Period {
    pub revision: RevisionNumber,
    #[schema(value_type = String)]
    pub from: Timestamp,
    pub approved_by: String,
    /// When it was revoked, or another revision took its place.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<String>)]
    pub until: Option<Timestamp>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ended_by: Option<String>,
    pub waiver: bool,
    pub revoked: bool,
    /// It approved itself under release 0.1, and has not been served since the upgrade.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub suspended: bool,
}

impl StoredMapping {
    /// Oldest first.
    pub fn periods(&self) -> Vec<Period> {
        use MappingAction::{Approve, Revoke, SelfApprove, Waive};
        let mut periods = Vec::<Period>::new();
        let decisions = self.events.iter();
        for event in
            decisions.filter(|it| matches!(it.action, Approve | SelfApprove | Waive | Revoke))
        {
            if let Some(open) = periods.last_mut().filter(|it| it.until.is_none()) {
                open.until = Some(timestamp(event.at_ms));
                open.ended_by = Some(event.actor.clone());
                open.revoked = event.action == Revoke;
            }
            if event.action != Revoke {
                periods.push(Period {
                    revision: event.revision,
                    from: timestamp(event.at_ms),
                    approved_by: event.actor.clone(),
                    until: None,
                    ended_by: None,
                    waiver: self.revision(event.revision).is_ok_and(|it| it.is_waiver()),
                    revoked: false,
                    suspended: false,
                });
            }
        }
        if let Some(open) = periods.last_mut().filter(|it| it.until.is_none()) {
            open.suspended = self.in_force().is_none();
        }
        periods
    }
}
