//! `/api/v1/infer`: the profile or the schema of the file in a request.

use std::io::Cursor;

use axum::body::Bytes;
use axum::extract::RawQuery;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use clap::Parser;
use compound_api::error_code;
use compound_detect::{DataFileError, FileInput, InferFormat, Inference};

use crate::data_flags::{FormulaFlags, NameFlags, ReadFlags, ScopeFlags, infer_format};
use crate::http::error::{ApiError, ApiResult};
use crate::http::extract::RawBody;
use crate::work::RequestWork;

/// A small compressed body can unpack to any size.
const MAX_UNPACKED_BYTES: u64 = 64 << 20;

/// The query's parameters are the options of `compound infer`, so the two cannot drift apart.
#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
pub struct InferQuery {
    #[arg(long, default_value = "profile", value_parser = infer_format())]
    output: InferFormat,
    #[command(flatten)]
    scope: ScopeFlags,
    #[command(flatten)]
    naming: NameFlags,
    #[command(flatten)]
    reading: ReadFlags,
    #[command(flatten)]
    formulas: FormulaFlags,
}

/// Detect the schema and statistics of a data file.
///
/// The body is CSV, TSV, JSON, JSON Lines, Avro, Parquet or .xlsx, and may be compressed. Every
/// option of `compound infer` is a parameter of the same name, such as `date-order=dmy`.
#[utoipa::path(post, path = "/infer", tag = "Data files",
    request_body(content = String, content_type = "application/octet-stream"),
    params(
        ("output" = Option<String>, Query, description = "profile (the default), avro, json-schema, protobuf, bigquery, sql, dictionary, dictionary-csv, stl or raw-schema"),
        ("limit" = Option<u64>, Query, description = "Read only this many records"),
        ("columns" = Option<String>, Query, description = "Keep only these, separated by commas"),
        ("nulls" = Option<String>, Query, description = "The values that mean null, separated by commas"),
        ("name" = Option<String>, Query, description = "The name of the record or table")),
    responses((status = 200, body = Object, description = "The profile, or the text of another output"),
        (status = 422, body = ApiError, description = "42209 (body too large), 42270 (unreadable file), 42271 (invalid option)")))]
pub async fn infer(RawQuery(query): RawQuery, RawBody(body): RawBody) -> ApiResult<Response> {
    let options = InferQuery::of(query.as_deref())?;
    let content_type = match options.output {
        InferFormat::Protobuf | InferFormat::Sql | InferFormat::Stl | InferFormat::Dictionary => {
            "text/plain; charset=utf-8"
        }
        InferFormat::DictionaryCsv => "text/csv; charset=utf-8",
        _ => "application/json",
    };
    let guard = (options.output == InferFormat::DictionaryCsv).then(|| options.formulas.guard());
    let text =
        options.read(body, |inference, it| inference.print(it.output, &it.naming.get())).await?;
    let text = guard.map(|mut it| it.guard(text.as_bytes()).to_vec()).unwrap_or(text.into_bytes());
    Ok(([(header::CONTENT_TYPE, content_type), (header::X_CONTENT_TYPE_OPTIONS, "nosniff")], text)
        .into_response())
}

impl InferQuery {
    pub fn of(query: Option<&str>) -> ApiResult<Self> {
        let query = query.unwrap_or_default();
        let flags =
            url::form_urlencoded::parse(query.as_bytes()).filter_map(|(name, value)| {
                match (name.replace('_', "-"), &*value) {
                    (name, "false") if is_switch(&name) => None,
                    (name, "true" | "") if is_switch(&name) => Some(format!("--{name}")),
                    (name, value) => Some(format!("--{name}={value}")),
                }
            });
        Self::try_parse_from(flags).map_err(|error| {
            let message = error.to_string();
            let cause =
                message.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
            ApiError::new(error_code::INVALID_OPTION, format!("Invalid option: {cause}"))
        })
    }

    /// Reads `file` off the async workers, and gives what `then` makes of it.
    pub async fn read<T: Send + 'static>(
        self,
        file: Bytes,
        then: fn(&Inference, &Self) -> Result<T, DataFileError>,
    ) -> ApiResult<T> {
        let work = RequestWork::current().run(move || {
            let input =
                FileInput::unpacked_copy_of("record", Cursor::new(file), MAX_UNPACKED_BYTES)?;
            then(&Inference::of(input, &self.reading.get(), &self.scope.get())?, &self)
        });
        let outcome = work.await?;
        outcome.map_err(|file_error| {
            ApiError::new(error_code::UNREADABLE_FILE, format!("Unreadable file: {file_error}"))
        })
    }
}

fn is_switch(name: &str) -> bool {
    matches!(name, "no-enums" | "plain-names")
}
