//! The web page: static files, and the few routes that only it needs.
//!
//! Those routes change with the page, so they are no part of the OpenAPI document.

mod caller;
mod compare;
mod files;
mod search;
mod settings;
mod workbench;

use axum::Router;
use axum::routing::{get, post};

use super::App;

pub fn router() -> Router<App> {
    Router::new()
        .route("/ui", get(files::index))
        .route("/ui/{*file}", get(files::asset))
        .route("/ui/api/caller", get(caller::caller))
        .route("/ui/api/config/{subject}", get(settings::origins).delete(settings::inherit))
        .route("/ui/api/findings", post(compare::findings))
        .route("/ui/api/lines", post(compare::lines))
        .route("/ui/api/search", get(search::search))
        .route("/ui/api/describe", post(workbench::describe))
        .route("/ui/api/revise", post(workbench::revise))
        .route("/ui/api/sample", post(workbench::sample))
}
