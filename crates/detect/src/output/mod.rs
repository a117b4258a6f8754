//! All that `compound infer` can print.

mod avro;
mod bigquery;
mod dictionary;
mod json_schema;
mod protobuf;
mod sql;

use compound_schema::Format;
pub(super) use json_schema::raw_schema;

use super::inferred_type::InferredType;
use super::{DataFileError, Inference};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum InferFormat {
    /// Each field's type and statistics, as JSON
    #[default]
    Profile,
    Avro,
    JsonSchema,
    Protobuf,
    /// BigQuery's JSON schema
    Bigquery,
    /// CREATE TABLE, for PostgreSQL and DuckDB
    Sql,
    /// A data dictionary in Markdown
    Dictionary,
    /// A data dictionary in CSV
    DictionaryCsv,
    /// The mapping that cleans the file, from raw-schema to json-schema
    Stl,
    /// The JSON Schema of the file as it is, before cleaning
    RawSchema,
}

/// What the schemas call things.
#[derive(Clone, Debug, Default)]
pub struct SchemaNames {
    /// The name of the record or table [default: the file's]
    pub name: Option<String>,
    /// Make each field's name an identifier in every format, as Avro, Protobuf and BigQuery demand
    pub plain_names: bool,
}

impl Inference {
    pub fn print(
        &self,
        output: InferFormat,
        naming: &SchemaNames,
    ) -> Result<String, DataFileError> {
        let name = self.record_name(naming);
        let shape = self.shape_for(Format::Json, naming);
        let schema = |format| schema_text(&self.shape_for(format, naming), format, name);
        match output {
            InferFormat::Profile => Ok(pretty(&self.profile()?)),
            InferFormat::Avro => schema(Format::Avro),
            InferFormat::JsonSchema => schema(Format::Json),
            InferFormat::Protobuf => schema(Format::Protobuf),
            InferFormat::Bigquery => Ok(pretty(&bigquery::schema(tabular(shape)?))),
            InferFormat::Sql => Ok(sql::create_table(name, tabular(shape)?.fields())),
            InferFormat::Dictionary => Ok(dictionary::markdown(name, &self.profile()?)),
            InferFormat::DictionaryCsv => dictionary::csv(&self.profile()?),
            InferFormat::Stl => {
                self.ensure_unambiguous()?;
                Ok(self.saved_cleaning(naming)?.mapping.to_string())
            }
            InferFormat::RawSchema => {
                Ok(pretty(&raw_schema(&shape, name, !self.scope.columns.is_empty())))
            }
        }
    }

    pub(super) fn record_name<'a>(&'a self, naming: &'a SchemaNames) -> &'a str {
        naming.name.as_deref().unwrap_or(self.input.stem())
    }

    pub(super) fn shape_for(&self, format: Format, naming: &SchemaNames) -> InferredType {
        let mut shape = self.shape.clone().adapted_to(format);
        if naming.plain_names {
            shape.make_names_plain();
        }
        shape
    }
}

/// `shape` is adapted to `format`.
pub(super) fn schema_text(
    shape: &InferredType,
    format: Format,
    name: &str,
) -> Result<String, DataFileError> {
    Ok(match format {
        Format::Avro => pretty(&avro::schema(shape, name)),
        Format::Json => pretty(&json_schema::schema(shape, name)),
        Format::Protobuf => protobuf::file(tabular(shape.clone())?.fields(), name),
    })
}

fn tabular(shape: InferredType) -> Result<InferredType, DataFileError> {
    if shape.fields().is_empty() {
        return Err(DataFileError::new(
            "this output needs fields, and the records are maps; pick keys with --columns",
        ));
    }
    Ok(shape)
}

fn pretty(value: &impl serde::Serialize) -> String {
    serde_json::to_string_pretty(value).expect("every key is text") + "\n"
}
