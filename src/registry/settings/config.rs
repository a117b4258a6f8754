//! Confluent's config, and our own keys beside it.

use std::collections::BTreeMap;

use compound_api::Evolution;
use compound_export::RuleClient;
use compound_schema::compat::{Level, Policy};
use serde_json::{Map, Value};

use super::{is_top_level, parse_name, scopes_around, validate_scope};
use crate::registry::inherit::validate_rules;
use crate::registry::{Error, PendingWrite, Result, View};
use crate::store::{Change, Config, Context, Setting, Subject};

/// What `/config` shows. Our own keys are there only where someone set them.
pub struct ScopeConfig {
    pub config: Config,
    pub evolution: Option<Evolution>,
    pub migration_rules: Option<bool>,
    pub migration_clients: Option<Vec<RuleClient>>,
    pub require_trial: Option<bool>,
}

impl View {
    /// The config that applies to a subject or a context. Its level is always set.
    pub fn config(&self, scope: &Subject) -> Config {
        let mut config = self.nearest_config(scope);
        if self.own_config(scope).is_some() && !scope.is_whole_context() {
            let top = self.nearest_config(&Subject::whole(Context::default()));
            config.normalize = config.normalize.or(top.normalize);
            config.validate_fields = config.validate_fields.or(top.validate_fields);
            config.validate_new_schemas = config.validate_new_schemas.or(top.validate_new_schemas);
            config.validate_rules = config.validate_rules.or(top.validate_rules);
            config.compatibility_policy = config.compatibility_policy.or(top.compatibility_policy);
            config.compatibility_group = config.compatibility_group.or(top.compatibility_group);
        }
        config
    }

    /// The `evolution` that applies, if any scope sets one.
    pub fn evolution(&self, scope: &Subject) -> Option<Evolution> {
        self.inherited(scope, |settings| settings.evolution)
    }

    /// The `migrationRules` that applies, if any scope sets it.
    pub fn serves_rules(&self, scope: &Subject) -> Option<bool> {
        self.inherited(scope, |settings| settings.migration_rules)
    }

    /// The `migrationClients` that apply, if any scope names them.
    pub fn migration_clients(&self, scope: &Subject) -> Option<Vec<RuleClient>> {
        self.inherited(scope, |settings| settings.migration_clients.clone())
    }

    /// The `requireTrial` that applies, if any scope sets it.
    pub fn requires_trial(&self, scope: &Subject) -> Option<bool> {
        self.inherited(scope, |settings| settings.require_trial)
    }

    /// What is set on the scope itself or, with `inherit`, all that applies to it.
    pub fn scope_config(&self, scope: &Subject, inherit: bool) -> Result<ScopeConfig> {
        if inherit || is_top_level(scope) {
            return Ok(ScopeConfig {
                config: self.as_shown(scope, self.config(scope)),
                evolution: self.evolution(scope),
                migration_rules: self.serves_rules(scope),
                migration_clients: self.migration_clients(scope),
                require_trial: self.requires_trial(scope),
            });
        }
        let own = self.settings(scope).filter(|own| {
            own.config.is_some()
                || own.evolution.is_some()
                || own.migration_rules.is_some()
                || own.migration_clients.is_some()
                || own.require_trial.is_some()
        });
        let own = own.ok_or_else(|| Error::NoConfig(scope.clone()))?;
        let config = match own.config {
            Some(_) => self.as_shown(scope, self.nearest_config(scope)),
            None => Config { compatibility: self.config(scope).compatibility, ..Config::default() },
        };
        Ok(ScopeConfig {
            config,
            evolution: own.evolution,
            migration_rules: own.migration_rules,
            migration_clients: own.migration_clients.clone(),
            require_trial: own.require_trial,
        })
    }

    /// The subject that requests for `subject` go to. An alias of an alias is not followed, nor
    /// one to a subject that the caller may not read.
    pub fn resolve_alias(&self, subject: &Subject) -> Subject {
        let alias = self.own_config(subject).and_then(|config| config.alias.as_deref());
        let target =
            alias.filter(|it| !it.is_empty()).map(|it| Subject::parse(it, subject.context()));
        target.filter(|target| self.shows(target)).unwrap_or_else(|| subject.clone())
    }

    /// Each subject that has aliases, with them.
    pub fn aliases(&self) -> BTreeMap<Subject, Vec<Subject>> {
        let mut aliases: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (scope, _) in self.all_settings() {
            let target = self.resolve_alias(scope);
            if target != *scope && self.shows(scope) {
                aliases.entry(target).or_default().push(scope.clone());
            }
        }
        aliases
    }

    /// Sensitive values are for callers who may read all of the scope on which they are set.
    fn as_shown(&self, scope: &Subject, config: Config) -> Config {
        let origin = scopes_around(scope).find(|it| self.own_config(it).is_some());
        if origin.is_none_or(|it| self.shows(&it)) {
            config
        } else {
            config.without_sensitive_values()
        }
    }

    fn own_config(&self, scope: &Subject) -> Option<&Config> {
        self.settings(scope)?.config.as_deref()
    }

    /// A config that sets no level has the server's default, not that of the scope around it.
    fn nearest_config(&self, scope: &Subject) -> Config {
        let nearest = self.inherited(scope, |settings| settings.config.as_deref());
        let mut config = nearest.cloned().unwrap_or_default();
        config.compatibility.get_or_insert_default();
        config
    }
}

/// A change to a config: a field that is absent stays, and null clears it.
pub struct ConfigPatch {
    fields: Map<String, Value>,
    evolution: Option<Option<Evolution>>,
    migration_rules: Option<Option<bool>>,
    migration_clients: Option<Option<Vec<RuleClient>>>,
    require_trial: Option<Option<bool>>,
}

impl ConfigPatch {
    pub fn new(mut fields: Map<String, Value>) -> Result<Self> {
        spell::<Level>(
            &mut fields,
            "compatibility",
            "none, backward, forward, full, backward_transitive, forward_transitive or full_transitive",
        )?;
        spell::<Policy>(&mut fields, "compatibilityPolicy", "strict or lenient")?;
        let evolution = fields.remove("evolution").map(|value| {
            let lowercase = value.as_str().map_or(value.clone(), |name| name.to_lowercase().into());
            serde_json::from_value(lowercase)
                .map_err(|_| unknown("evolution", &value, "strict or mapped"))
        });
        let [migration_rules, require_trial] = ["migrationRules", "requireTrial"].map(|name| {
            let value = fields.remove(name)?;
            let flag = serde_json::from_value(value.clone());
            Some(flag.map_err(|_| unknown(name, &value, "true or false")))
        });
        let migration_clients = fields.remove("migrationClients").map(|value| {
            let clients = serde_json::from_value(value.clone()).ok();
            let choices = "a list of one or more of java, python, javascript and go";
            (clients.filter(|it| *it != Some(Vec::new())))
                .ok_or_else(|| unknown("migrationClients", &value, choices))
        });
        Ok(Self {
            migration_clients: migration_clients.transpose()?,
            evolution: evolution.transpose()?,
            migration_rules: migration_rules.transpose()?,
            require_trial: require_trial.transpose()?,
            fields,
        })
    }

    fn apply(&self, config: Option<&Config>) -> serde_json::Result<Config> {
        let mut fields: Map<_, _> =
            serde_json::from_value(serde_json::to_value(config.cloned().unwrap_or_default())?)?;
        fields.extend(self.fields.clone());
        serde_json::from_value(fields.into())
    }
}

/// Checks that a field names a `T`, and puts it in capitals.
fn spell<T: serde::de::DeserializeOwned>(
    fields: &mut Map<String, Value>,
    field: &str,
    choices: &str,
) -> Result<()> {
    let Some(value) = fields.get_mut(field).filter(|value| !value.is_null()) else { return Ok(()) };
    let name = value.as_str().filter(|name| parse_name::<T>(name).is_some());
    *value = name.ok_or_else(|| unknown(field, value, choices))?.to_ascii_uppercase().into();
    Ok(())
}

fn unknown(field: &str, value: &Value, choices: &str) -> Error {
    Error::InvalidConfig(format!("`{field}` is {value}, and must be {choices}"))
}

/// Answers with what is then set on the scope.
pub fn update_config(
    view: &View,
    scope: &Subject,
    patch: &ConfigPatch,
) -> Result<PendingWrite<ScopeConfig>> {
    validate_scope(scope)?;
    let own = view.own_config(scope);
    let config = patch.apply(own).map_err(|error| Error::InvalidConfig(error.to_string()))?;
    for rule_set in config.default_rule_set.iter().chain(&config.override_rule_set) {
        validate_rules(rule_set)?;
    }
    let require_trial = patch.require_trial.unwrap_or_else(|| view.settings(scope)?.require_trial);
    if let Some(real) = config.alias.as_deref().filter(|it| !it.is_empty())
        && require_trial == Some(true)
    {
        let cause = format!("{scope} is an alias, so require a trial on {real}");
        return Err(Error::InvalidConfig(cause));
    }
    view.ensure_writable(scope)?;
    let ours = [
        patch.evolution.map(Setting::Evolution),
        patch.migration_rules.map(Setting::MigrationRules),
        patch.migration_clients.clone().map(Setting::MigrationClients),
        patch.require_trial.map(Setting::RequireTrial),
    ];
    // Even an empty config hides the inherited level, which setting a key of ours must not do.
    let only_ours =
        ours.iter().any(Option::is_some) && own.is_none() && config == Config::default();
    let new_config = (!only_ours).then(|| Setting::Config(Some(Box::new(config.clone()))));
    let settings = new_config.into_iter().chain(ours.into_iter().flatten());
    let changes = settings.map(|setting| Change::SettingSet { scope: scope.clone(), setting });
    let evolution = patch.evolution.unwrap_or_else(|| view.settings(scope)?.evolution);
    let migration_rules =
        patch.migration_rules.unwrap_or_else(|| view.settings(scope)?.migration_rules);
    let migration_clients = (patch.migration_clients.clone())
        .unwrap_or_else(|| view.settings(scope)?.migration_clients.clone());
    Ok(PendingWrite::new(
        "set_config",
        scope,
        changes.collect(),
        ScopeConfig { config, evolution, migration_rules, migration_clients, require_trial },
    ))
}

/// Answers with what was set.
pub fn clear_config(view: &View, scope: &Subject) -> Result<PendingWrite<ScopeConfig>> {
    let previous =
        view.scope_config(scope, false).map_err(|_| Error::SubjectNotFound(scope.clone()))?;
    view.ensure_writable(scope)?;
    let cleared = [
        Setting::Config(None),
        Setting::Evolution(None),
        Setting::MigrationRules(None),
        Setting::MigrationClients(None),
        Setting::RequireTrial(None),
    ];
    let changes = cleared.map(|setting| Change::SettingSet { scope: scope.clone(), setting });
    Ok(PendingWrite::new("clear_config", scope, changes.into(), previous))
}
