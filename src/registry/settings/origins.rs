//! Where a subject's settings come from, and the way back to the inherited config.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::scopes_around;
use crate::registry::{PendingWrite, Result, View};
use crate::store::{Change, Setting, Subject};

impl View {
    /// The scope that sets each key which applies. `config` stands for Confluent's as a whole.
    pub fn setting_origins(&self, subject: &Subject) -> BTreeMap<String, Subject> {
        let mut origins = BTreeMap::new();
        for scope in scopes_around(subject) {
            let Some(own) = self.settings(&scope) else { continue };
            let config = own.config.as_deref().filter(|_| !origins.contains_key("config"));
            let separate = json!({
                "config": config.map(|_| true),
                "evolution": own.evolution,
                "migrationRules": own.migration_rules,
                "migrationClients": own.migration_clients,
                "requireTrial": own.require_trial,
                "mode": own.mode,
            });
            for (key, value) in
                [json!(config), separate].iter().flat_map(Value::as_object).flatten()
            {
                if !value.is_null() {
                    origins.entry(key.clone()).or_insert_with(|| scope.clone());
                }
            }
        }
        origins
    }
}

/// Clears Confluent's config, and leaves the settings that are inherited separately.
pub fn inherit_config(view: &View, scope: &Subject) -> Result<PendingWrite<()>> {
    view.ensure_writable(scope)?;
    let own = view.settings(scope).and_then(|own| own.config.as_ref());
    let clear =
        own.map(|_| Change::SettingSet { scope: scope.clone(), setting: Setting::Config(None) });
    Ok(PendingWrite::new("clear_config", scope, Vec::from_iter(clear), ()))
}
