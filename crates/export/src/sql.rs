//! A mapping as one SELECT over a table whose columns are the source's fields.

use std::collections::HashSet;

use compound_schema::model::{IntegerType, Kind, RecordId, Type};
use compound_schema::{Model, Path, PathSegment};
use compound_stl::Checked;
use compound_stl::checked::Node;

use super::code::{Code, EngineTemplate, indented};
use super::context::ExportContext;
use super::formula::{Form, Sort};
use super::{Engine, ExportedCode};

const ROW: &str = "s";
const MAX_PRECISION: u32 = 38;
const TEXT: EngineTemplate = EngineTemplate::new("VARCHAR", "text", "STRING", EngineTemplate::NONE);
const JSON: EngineTemplate = EngineTemplate::new("JSON", "jsonb", "STRING", EngineTemplate::NONE);

pub(super) fn query(mapping: &Checked, engine: Engine, table: &str) -> ExportedCode<String> {
    let cx = ExportContext::new(mapping, engine, Code::atom(ROW));
    if let Node::Unless { refused, .. } = &mapping.root
        && let Some(refused) = refused.first()
    {
        return cx.refuse(format_args!("a REFUSE of {refused}, beside which nothing is read"));
    }
    let (Node::Record(record), Kind::Record(source)) = (&mapping.root, &mapping.source.root.kind)
    else {
        return cx.refuse("a schema that is not a record");
    };
    let table = table.split('.').map(|part| Ok(cx.name(part)?.text));
    let table = table.collect::<ExportedCode<Vec<_>>>()?.join(".");
    let fields = &cx.declared(&mapping.target.root)?.fields;
    if fields.is_empty() {
        return cx.refuse("a record with no fields");
    }
    let names = cx.distinct_names(fields.iter().map(|field| field.name.as_str()))?;
    let selected = cx.fields(record, fields)?.into_iter().zip(names);
    let selected = Vec::from_iter(selected.map(|(code, name)| format!("{} AS {name}", code.text)));
    let columns = cx.members(&mapping.source, *source, &Path::root(), &mut Vec::new())?;
    let columns = Vec::from_iter(columns.iter().map(|(name, ty)| format!("--   {name} {ty}")));
    Ok(format!(
        "-- Exported by compound for {engine}. It reads a table like this:\n\
         -- CREATE TABLE {table} (\n{}\n-- );\nSELECT\n{}\nFROM {table} AS {ROW}\n",
        columns.join(",\n"),
        indented(&selected.join(",\n")),
    ))
}

impl ExportContext<'_> {
    /// Casts to the type of the target place that is being written.
    pub(super) fn typed(&self, code: &Code, ty: &Type) -> ExportedCode<Code> {
        let ty = self.column_type(&self.mapping.target, ty, &self.path, &mut Vec::new())?;
        Ok(code.cast(&ty))
    }

    /// `within` has the records around the place. One inside itself has no type but JSON.
    fn column_type(
        &self,
        model: &Model,
        ty: &Type,
        path: &Path,
        within: &mut Vec<RecordId>,
    ) -> ExportedCode<String> {
        let sql = |duckdb, postgres, spark| {
            EngineTemplate::new(duckdb, postgres, spark, EngineTemplate::NONE)
        };
        let name = match (&ty.kind, self.moment_form(ty, path)) {
            (_, Some((Sort::Date, Form::Native(_)))) => EngineTemplate::all("DATE"),
            (_, Some((Sort::Time, Form::Native(_)))) => EngineTemplate::all("TIME"),
            (_, Some((Sort::Timestamp { local }, Form::Native(_)))) => match local {
                true => sql("TIMESTAMP", "timestamp", "TIMESTAMP_NTZ"),
                false => sql("TIMESTAMPTZ", "timestamptz", "TIMESTAMP"),
            },
            (_, Some((_, Form::Count(_)))) => EngineTemplate::all("BIGINT"),
            (Kind::Boolean, _) => EngineTemplate::all("BOOLEAN"),
            (Kind::Integer(IntegerType::I32), _) => EngineTemplate::all("INTEGER"),
            (Kind::Integer(IntegerType::U64), _) => sql("UBIGINT", "numeric(20)", "DECIMAL(20, 0)"),
            (Kind::Integer(_), _) => EngineTemplate::all("BIGINT"),
            (Kind::Float, _) => sql("FLOAT", "float4", "FLOAT"),
            (Kind::Double, _) => sql("DOUBLE", "float8", "DOUBLE"),
            (&Kind::Decimal { precision: precision @ ..=MAX_PRECISION, scale }, _) => {
                return Ok(format!("DECIMAL({precision}, {scale})"));
            }
            (Kind::Decimal { .. }, _) => return self.refuse(&ty.kind),
            (Kind::Bytes, _) if self.engine == Engine::Postgres && path.steps().len() > 1 => TEXT,
            (Kind::Bytes, _) => sql("BLOB", "bytea", "BINARY"),
            (Kind::Any, _) => JSON,
            (Kind::Record(id), _) if within.contains(id) || model.record(*id).fields.is_empty() => {
                JSON
            }
            (Kind::Array(_) | Kind::Map(_) | Kind::Record(_) | Kind::Union(_), _) => {
                return self.nested_type(model, ty, path, within);
            }
            _ => TEXT,
        };
        Ok(name.of(self.engine).to_owned())
    }

    fn nested_type(
        &self,
        model: &Model,
        ty: &Type,
        path: &Path,
        within: &mut Vec<RecordId>,
    ) -> ExportedCode<String> {
        let is_spark = self.engine == Engine::Spark;
        let members = match &ty.kind {
            _ if self.engine == Engine::Postgres => return Ok(JSON.of(self.engine).to_owned()),
            Kind::Array(item) => {
                let item =
                    self.column_type(model, item, &path.join(PathSegment::Element), within)?;
                return Ok(if is_spark { format!("ARRAY<{item}>") } else { format!("{item}[]") });
            }
            Kind::Map(item) => {
                let item = self.column_type(model, item, &path.join(PathSegment::Entry), within)?;
                return Ok(if is_spark {
                    format!("MAP<STRING, {item}>")
                } else {
                    format!("MAP(VARCHAR, {item})")
                });
            }
            Kind::Union(branches) => {
                let names = self.distinct_names(branches.iter().map(|it| it.name.as_str()))?;
                let types = branches.iter().map(|it| self.column_type(model, &it.ty, path, within));
                names.into_iter().zip(types.collect::<ExportedCode<Vec<_>>>()?).collect()
            }
            Kind::Record(id) => self.members(model, *id, path, within)?,
            _ => Vec::new(),
        };
        let members =
            Vec::from_iter(members.iter().map(|(name, ty)| format!("{name} {ty}"))).join(", ");
        Ok(if is_spark { format!("STRUCT<{members}>") } else { format!("STRUCT({members})") })
    }

    /// The name and type of each field.
    fn members(
        &self,
        model: &Model,
        record: RecordId,
        path: &Path,
        within: &mut Vec<RecordId>,
    ) -> ExportedCode<Vec<(String, String)>> {
        let fields = &model.record(record).fields;
        let names = self.distinct_names(fields.iter().map(|field| field.name.as_str()))?;
        within.push(record);
        let types =
            fields.iter().map(|it| self.column_type(model, &it.ty, &path.field(&it.name), within));
        let types = types.collect::<ExportedCode<Vec<_>>>()?;
        within.pop();
        Ok(names.into_iter().zip(types).collect())
    }

    /// DuckDB and Spark ignore the case of a name, quoted or not.
    pub(super) fn distinct_names<'n>(
        &self,
        names: impl Iterator<Item = &'n str>,
    ) -> ExportedCode<Vec<String>> {
        let mut seen = HashSet::new();
        let quoted = |name: &str| match seen.insert(name.to_lowercase())
            || self.engine == Engine::Postgres
        {
            true => Ok(self.name(name)?.text),
            false => self.refuse(format_args!("two names that differ from {name:?} only in case")),
        };
        names.map(quoted).collect()
    }
}
