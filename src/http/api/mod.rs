//! Our own routes, under `/api/v1`.

mod audit;
mod bundle;
mod check;
mod consumers;
mod deprecations;
mod export;
mod fields;
mod impact;
pub(super) mod infer;
mod libraries;
mod llm;
mod map;
mod mappings;
mod matching;
mod models;
mod overview;
mod resolve;
mod schema_ref;
mod transform;
mod webhooks;

use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

pub use self::consumers::Consumer;
pub use self::deprecations::DeprecatedVersion;
pub use self::impact::ImpactBody;
pub use self::libraries::{Library, LibraryVersions};
use self::mappings::decisions;
pub use self::mappings::{MappingBody, MappingEvent, MappingSummary};
pub use self::models::ModelVersions;
pub use self::overview::{ConsumerKind, ConsumerOverview, ConsumerStatus};
pub(super) use self::schema_ref::SchemaRef;
pub use self::webhooks::{TestOutcome, Webhook, WebhookState};
use super::App;
use crate::store::timestamp;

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
        .routes(routes!(overview::list_all_consumers))
        .routes(routes!(impact::get_mapping_impact))
        .routes(routes!(impact::get_version_impact))
        .routes(routes!(deprecations::list_deprecations))
        .routes(routes!(deprecations::deprecate_version, deprecations::undeprecate_version))
        .routes(routes!(fields::search_fields))
        .routes(routes!(webhooks::list_webhooks))
        .routes(routes!(webhooks::set_webhook, webhooks::remove_webhook))
        .routes(routes!(webhooks::test_webhook))
        .routes(routes!(webhooks::resume_webhook))
        .routes(routes!(libraries::list_libraries))
        .routes(routes!(libraries::get_library))
        .routes(routes!(libraries::register_library))
        .routes(routes!(models::list_models, models::publish_model))
        .routes(routes!(models::get_model))
        .routes(routes!(audit::get_audit_trail))
}
