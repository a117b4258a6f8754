//! Trained models. They belong to no context, and a version never changes or goes.

use std::sync::Arc;

use compound_api::StoredModel;
use compound_dataflow::TrainedModel;
use compound_stl::syntax::Pin;
use compound_stl::{Environment, Mapping};
use serde_json::value::RawValue;

use super::{Error, PendingWrite, Result, VersionSpec, View};
use crate::store::{Actor, Change, Context, ModelRow, Subject, now_ms, timestamp};

impl View {
    pub fn trained_model(&self, name: &str, spec: VersionSpec) -> Result<&Arc<ModelRow>> {
        let mut versions = self.trained_models().filter(|model| model.name == name);
        let (found, pin) = match spec {
            VersionSpec::Latest => (versions.next_back(), name.to_owned()),
            VersionSpec::Number(number) => {
                (versions.find(|model| model.version == number), format!("{name}@{number}"))
            }
        };
        found.ok_or(Error::ModelNotFound(pin))
    }

    /// A pin must have a version, or what was approved would change with the next model.
    pub fn pinned_model(&self, pin: &Pin) -> Result<&Arc<ModelRow>> {
        let Some(version) = pin.version else {
            return Err(Error::InvalidRequest(format!(
                "Model {pin} needs a version, as in {pin}@1"
            )));
        };
        let number = version.try_into().map_err(|_| Error::ModelNotFound(pin.to_string()))?;
        self.trained_model(&pin.name, VersionSpec::Number(number))
    }

    pub(super) fn add_models(
        &self,
        mapping: &Mapping,
        environment: &mut Environment,
    ) -> Result<()> {
        for pin in mapping.models() {
            let model = TrainedModel::parse(&self.pinned_model(pin)?.content);
            model
                .map_err(|error| Error::Internal(format!("the model {pin}: {error}")))?
                .add_to(environment);
        }
        Ok(())
    }
}

/// Stores a model under the name and version in its file, unless it is there already.
pub fn publish_model(view: &View, actor: &Actor, file: &str) -> Result<PendingWrite<ModelRow>> {
    let invalid =
        |cause: &dyn std::fmt::Display| Error::InvalidRequest(format!("Invalid model: {cause}"));
    let file = TrainedModel::parse(file).map_err(|error| invalid(&error))?.file;
    let version = i32::try_from(file.version).map_err(|_| invalid(&"its version is too high"))?;
    let (content, name) =
        (serde_json::to_string(&file).map_err(|error| invalid(&error))?, file.name);
    match view.trained_model(&name, VersionSpec::Number(version)) {
        Ok(known) if known.content == content => {
            return Ok(PendingWrite::done(ModelRow::clone(known)));
        }
        Ok(_) => {
            let next = i64::from(view.trained_model(&name, VersionSpec::Latest)?.version) + 1;
            return Err(Error::ModelExists { pin: format!("{name}@{version}"), next });
        }
        Err(_) => {}
    }
    let everywhere = Subject::whole(Context::default());
    view.ensure_writable(&everywhere)?;
    let row = ModelRow { name, version, content, actor: actor.to_string(), at_ms: now_ms() };
    Ok(PendingWrite::new("publish_model", &everywhere, vec![Change::ModelAdded(row.clone())], row))
}

pub fn stored_model(row: &ModelRow) -> Result<StoredModel> {
    let model = RawValue::from_string(row.content.clone());
    Ok(StoredModel {
        name: row.name.clone(),
        version: row.version,
        model: model.map_err(|error| Error::Internal(error.to_string()))?,
        created_at: timestamp(row.at_ms),
        created_by: row.actor.clone(),
    })
}
