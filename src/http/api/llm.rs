//! What the routes that call the LLM share.

use std::sync::Arc;

use compound_api::error_code;
use compound_mapper::llm::Llm;
use tokio::runtime::Handle;
use tokio::sync::oneshot;

use crate::http::error::{ApiError, ApiResult};
use crate::work::{RequestWork, WorkError};

pub fn configured(llm: Option<Arc<Llm>>) -> ApiResult<Arc<Llm>> {
    let message = "This server has no LLM; start it with --llm-url and --llm-model";
    llm.ok_or_else(|| ApiError::new(error_code::NO_LLM, message))
}

/// Runs `ask` on a thread that may block, until it ends or the client leaves.
pub async fn wait_for<T: Send + 'static>(
    ask: impl AsyncFnOnce() -> T + Send + 'static,
) -> ApiResult<T> {
    let (_presence, departure) = oneshot::channel::<()>();
    let wait = move || {
        Handle::current().block_on(async {
            tokio::select! {
                answer = ask() => Some(answer),
                _ = departure => None,
            }
        })
    };
    Ok(RequestWork::current().run_untimed(wait).await?.ok_or(WorkError::Abandoned)?)
}
