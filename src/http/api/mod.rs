//! Our own routes, under `/api/v1`.

mod audit;
mod bundle;
mod check;
mod consumers;
mod export;
pub(super) mod infer;
mod libraries;
mod llm;
mod map;
mod mappings;
mod matching;
mod models;
mod resolve;
mod schema_ref;
mod transform;

use jiff::Timestamp;
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub use self::consumers::Consumer;
pub use self::libraries::{Library, LibraryVersions};
use self::mappings::decisions;
pub use self::mappings::{MappingBody, MappingEvent, MappingSummary};
pub use self::models::ModelVersions;
pub(super) use self::schema_ref::SchemaRef;
use super::App;

pub fn router() -> OpenApiRouter<App> {
    OpenApiRouter::new()
        .routes(routes!(map::map))
        .routes(routes!(transform::transform))
        .routes(routes!(export::export_mapping))
        .routes(routes!(infer::infer))
        .routes(routes!(matching::match_tables))
        .routes(routes!(check::check))
        .routes(routes!(check::diff))
        .routes(routes!(mappings::list_mappings, mappings::create_mapping))
        .routes(routes!(mappings::get_mapping, mappings::edit_mapping))
        .routes(routes!(mappings::ask_llm::ask_llm))
        .routes(routes!(mappings::trials::get_revision_bundle))
        .routes(routes!(mappings::trials::attach_trial))
        .routes(routes!(decisions::approve_mapping))
        .routes(routes!(decisions::reject_mapping))
        .routes(routes!(decisions::revoke_mapping))
        .routes(routes!(decisions::waive_mapping))
        .routes(routes!(resolve::get_mapping_between))
        .routes(routes!(resolve::get_consumer_mapping))
        .routes(routes!(resolve::resolve))
        .routes(routes!(bundle::get_bundle))
        .routes(routes!(consumers::list_consumers))
        .routes(routes!(
            consumers::get_consumer,
            consumers::declare_consumer,
            consumers::remove_consumer
        ))
        .routes(routes!(libraries::list_libraries))
        .routes(routes!(libraries::get_library))
        .routes(routes!(libraries::register_library))
        .routes(routes!(models::list_models, models::publish_model))
        .routes(routes!(models::get_model))
        .routes(routes!(audit::get_audit_trail))
}

fn timestamp(ms: i64) -> Timestamp {
    Timestamp::from_millisecond(ms).unwrap_or(Timestamp::MAX)
}
