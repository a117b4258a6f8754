//! Finds source values by their paths.

use compound_schema::model::{Encoding, IntegerType, Kind, Place, Presence, ProtoType, Type};
use compound_schema::{Path, PathSegment};

use super::is_nested;
use crate::code::{Code, EngineTemplate};
use crate::context::{Block, ExportContext};
use crate::formula::{FROM_BASE64, Form, Repr, Typed};
use crate::{Engine, ExportedCode, JsonEncoding};

const JSONATA_KEYWORDS: [&str; 7] = ["and", "or", "in", "true", "false", "null", "function"];

impl<'m> ExportContext<'m> {
    pub fn source(&self, path: &Path) -> ExportedCode<Place<'m>> {
        let place = self.mapping.source.place(path);
        place.ok_or_else(|| self.refusal(format_args!("the path {path}")))
    }

    /// The innermost record or current item that a path passes through.
    fn scope(&self, path: &Path) -> ExportedCode<&(Path, Code)> {
        let around = self.scopes.iter().filter(|(prefix, _)| path.starts_with(prefix));
        let scope = around.max_by_key(|(prefix, _)| prefix.steps().len());
        scope.ok_or_else(|| self.refusal(format_args!("{path} outside the record that repeats")))
    }

    /// The path up to its first `[]` or `{}` that is not current.
    pub fn open_loop(&self, path: &Path) -> Option<Path> {
        let current = self.scope(path).map_or(0, |(prefix, _)| prefix.steps().len());
        path.loops().find(|over| over.steps().len() > current)
    }

    pub fn gathers(&self, path: &Path) -> bool {
        self.open_loop(path).is_some()
    }

    /// One value as it is stored. In JSONata, it may be JSON's null.
    pub fn stored(&self, path: &Path) -> ExportedCode<Code> {
        let (prefix, start) = self.scope(path)?;
        let place = self.source(path)?;
        let Some(parent) = path.parent().filter(|_| path != prefix) else {
            return Ok(start.clone().nullable(start.nullable && !self.knows(path)));
        };
        let outer = self.stored(&parent)?;
        let code = match path.steps().last() {
            Some(PathSegment::Branch(_)) if self.is_jsonata() => self.branch(&outer, &place)?,
            Some(PathSegment::Field(name) | PathSegment::Branch(name)) => {
                self.member(&outer, name, &place)?
            }
            _ => return self.refuse(format_args!("{path}, with many values where one is needed")),
        };
        if place.own_field().is_some_and(|field| field.presence == Presence::Implicit) {
            let code = self.without_null(&code.nullable(true));
            let or_zero = self.coalesce(&code, &self.zero(&place)?);
            return Ok(match self.presence(&parent)? {
                Some(is_present) => self.when(is_present, or_zero),
                None => or_zero,
            });
        }
        Ok(code.nullable((outer.nullable || place.is_optional()) && !self.knows(path)))
    }

    /// Whether a place holds a value, or `None` if it always does.
    pub fn presence(&self, path: &Path) -> ExportedCode<Option<Code>> {
        if self.gathers(path) {
            return Ok(None);
        }
        let code = self.stored(path)?;
        let test = || {
            self.raw(EngineTemplate::sql("#0 IS NOT NULL", "$has(#0)"), &[&code]).nullable(false)
        };
        Ok(code.nullable.then(test))
    }

    fn member(&self, record: &Code, name: &str, place: &Place<'_>) -> ExportedCode<Code> {
        if self.is_jsonata() {
            let name = self.spelled(name);
            let is_plain = name.starts_with(|it: char| it.is_ascii_alphabetic())
                && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_')
                && !JSONATA_KEYWORDS.contains(&&*name);
            return Ok(match (is_plain, record.text == "$$") {
                (true, true) => Code::atom(name),
                (true, false) => Code::fill("#0.#1", &[record, &Code::atom(name)]),
                _ => Code::fill("$lookup(#0, #1)", &[record, &self.text(&name)]),
            });
        }
        if !self.is_in_json(&place.path) {
            let column = Code::fill("#0.#1", &[record, &self.name(name)?]);
            return Ok(if place.ty.kind == Kind::Any {
                self.unless_json_null(column, place.ty)
            } else {
                column
            });
        }
        let template = if is_nested(place.ty) { "#0 -> #1" } else { "#0 ->> #1" };
        let code = Code::fill(template, &[record, &self.given_text(name)?]);
        let may_be_null = place.is_optional() || matches!(place.ty.encoding, Encoding::Protobuf(_));
        Ok(if may_be_null { self.unless_json_null(code, place.ty) } else { code })
    }

    /// To PostgreSQL, a null within `jsonb` is a value.
    pub(super) fn unless_json_null(&self, code: Code, ty: &Type) -> Code {
        match self.engine == Engine::Postgres && is_nested(ty) {
            true => Code::fill("nullif(#0, 'null')", &[&code]),
            false => code,
        }
    }

    /// JSON does not name a value's branch, so its JSON type has to tell.
    fn branch(&self, union: &Code, branch: &Place<'_>) -> ExportedCode<Code> {
        let json_type = |ty: &Type| match (&ty.kind, self.moment_form(ty, &branch.path)) {
            (Kind::Any | Kind::Union(_), _) => None,
            (Kind::Boolean, _) => Some("boolean"),
            (Kind::Array(_), _) => Some("array"),
            (Kind::Map(_) | Kind::Record(_), _) => Some("object"),
            (Kind::Integer(_) | Kind::Float | Kind::Double | Kind::Decimal { .. }, _)
            | (_, Some((_, Form::Count(_)))) => Some("number"),
            _ => Some("string"),
        };
        let parent = self.source(&branch.path.parent().unwrap_or_default())?;
        let own = json_type(branch.ty);
        let alike = self.mapping.source.children(&parent).into_iter().map(|it| json_type(it.ty));
        match (own, alike.filter(|other| other.is_none() || *other == own).count()) {
            (Some(own), 1) => {
                Ok(self.raw(EngineTemplate::all("$type(#0) = #1 ? #0"), &[union, &self.text(own)]))
            }
            _ => self.refuse(format_args!(
                "the union {}, whose branches look alike in JSON",
                parent.path
            )),
        }
    }

    /// What Protobuf means by leaving a field out, as it would be stored.
    fn zero(&self, place: &Place<'_>) -> ExportedCode<Code> {
        let is_text = self.engine == Engine::Postgres && self.is_in_json(&place.path);
        let plain = |text: &str| if is_text { self.text(text) } else { Code::atom(text) };
        Ok(match &place.ty.kind {
            Kind::Boolean => plain("false"),
            Kind::String => self.text(""),
            Kind::Bytes if is_text => self.text(""),
            Kind::Bytes => self.raw(FROM_BASE64, &[&self.text("")]),
            Kind::Enum(symbols) => self.given_text(symbols.names().next().unwrap_or_default())?,
            Kind::Array(_) => {
                Code::atom(EngineTemplate::new("[]", "'[]'", "array()", "[]").of(self.engine))
            }
            Kind::Map(_) => {
                Code::atom(EngineTemplate::new("map()", "'{}'", "map()", "{}").of(self.engine))
            }
            _ => plain("0"),
        })
    }

    /// The input of a formula.
    pub fn input(&self, path: &Path) -> ExportedCode<Typed> {
        let place = self.source(path)?;
        let (over, path) = match (self.open_loop(path), &place.ty.kind) {
            (Some(over), _) => (over, path.clone()),
            (None, Kind::Array(_)) => {
                (path.join(PathSegment::Element), path.join(PathSegment::Element))
            }
            (None, Kind::Union(_)) => return self.branches(path, &Ok),
            (None, _) => return self.decoded(&self.without_null(&self.stored(path)?), &place),
        };
        let mut repr = Repr::Null;
        let list = self.for_each(&over, |inner| {
            let item = inner.input(&path)?;
            repr = self.list_of(item.repr)?;
            Ok(item.code)
        })?;
        Ok(repr.of(list))
    }

    /// A value, converted in each of its branches if it is a union.
    pub fn branches(
        &self,
        path: &Path,
        convert: &dyn Fn(Typed) -> ExportedCode<Typed>,
    ) -> ExportedCode<Typed> {
        let place = self.source(path)?;
        if !matches!(place.ty.kind, Kind::Union(_)) {
            return convert(self.input(path)?);
        }
        let branches = self.mapping.source.children(&place);
        let values = branches.iter().map(|branch| convert(self.input(&branch.path)?));
        let (codes, repr) = self.unified(values.collect::<ExportedCode<_>>()?)?;
        Ok(repr.of(self.first_of(&codes).nullable(self.stored(path)?.nullable)))
    }

    fn decoded(&self, code: &Code, place: &Place<'_>) -> ExportedCode<Typed> {
        let is_text = self.engine == Engine::Postgres && self.is_in_json(&place.path);
        let parsed = |ty: &str| if is_text { code.cast(ty) } else { code.clone() };
        self.check_spelling(place.ty)?;
        if let Some((sort, form)) = self.moment_form(place.ty, &place.path) {
            let code = if form == Form::Text { code.clone() } else { parsed("bigint") };
            return Ok(Repr::Moment(sort, form).of(code));
        }
        Ok(match &place.ty.kind {
            Kind::Null => Repr::Null.of(self.null()),
            Kind::Any => Repr::Json.of(code.clone()),
            Kind::Boolean => Repr::Boolean.of(parsed("boolean")),
            Kind::Integer(IntegerType::I64 | IntegerType::U64)
                if self.spelling == JsonEncoding::Protobuf =>
            {
                Repr::integer().of(self.raw(EngineTemplate::all("$exact($number(#0))"), &[code]))
            }
            Kind::Integer(_) => Repr::integer().of(Code { is_wide: is_text, ..parsed("numeric") }),
            // A plan too reads a float in JSON as a double.
            Kind::Float if !self.is_jsonata() => Repr::Float.of(parsed("float4")),
            Kind::Float | Kind::Double => Repr::Double.of(parsed("float8")),
            Kind::Decimal { scale, .. } => Repr::Decimal(*scale).of(parsed("numeric")),
            Kind::Bytes if is_text => Repr::Bytes.of(self.raw(FROM_BASE64, &[code])),
            Kind::Bytes => Repr::Bytes.of(code.clone()),
            Kind::Record(_) | Kind::Map(_) | Kind::Array(_) | Kind::Union(_) => {
                return self.refuse(format_args!("a formula over all of {}", place.path));
            }
            _ => Repr::Text.of(code.clone()),
        })
    }

    /// Protobuf's JSON writes these as the messages that they are.
    pub(super) fn check_spelling(&self, ty: &Type) -> ExportedCode<()> {
        match (self.spelling, &ty.encoding) {
            (
                JsonEncoding::Protobuf,
                Encoding::Protobuf(ProtoType::Date | ProtoType::TimeOfDay | ProtoType::Decimal),
            ) => self.refuse(format_args!("a change to a Protobuf {}", ty.kind)),
            _ => Ok(()),
        }
    }

    /// An array that is null in each place where the array at `path` has a null.
    pub fn present_items(&self, path: &Path) -> ExportedCode<Code> {
        let path = if self.gathers(path) { path.clone() } else { path.join(PathSegment::Element) };
        self.for_each(&self.open_loop(&path).unwrap_or_default(), |inner| {
            let holder = inner.open_loop(&path).and_then(|over| over.parent());
            Ok(match inner.presence(holder.as_ref().unwrap_or(&path))? {
                Some(is_present) => self.when(is_present, Code::integer(1)),
                None => Code::integer(1),
            })
        })
    }

    pub fn map_parts(&self, map: &Path, are_keys: bool) -> ExportedCode<Typed> {
        if !are_keys {
            return self.input(&map.join(PathSegment::Entry));
        }
        let keys = EngineTemplate::new(
            "map_keys(#0)",
            EngineTemplate::NONE,
            "map_keys(#0)",
            "[$keys(#0)]",
        );
        if !self.has(keys) {
            return self.refuse("the order of a map's entries");
        }
        let keys = self.call(keys, &[&self.without_null(&self.stored(map)?)]);
        Ok(Repr::List(Repr::Text.into()).of(keys))
    }

    pub fn map_entry(&self, map: &Path, key: &Code) -> ExportedCode<Typed> {
        let (over, mut block) = (map.join(PathSegment::Entry), Block::new(self));
        let place = self.source(&over)?;
        let postgres = if is_nested(place.ty) { "#0 -> #1" } else { "#0 ->> #1" };
        let lookup = EngineTemplate::new(
            "map_extract_value(#0, #1)",
            postgres,
            "try_element_at(#0, #1)",
            "$lookup(#0, #1)",
        );
        let entry = self.call(lookup, &[&self.without_null(&self.stored(map)?), key]);
        let entry = block.share(&self.unless_json_null(entry, place.ty).nullable(true));
        let value = self.within(&over, entry).input(&over)?;
        Ok(value.with(block.end(value.code.clone())))
    }
}
