//! Builds the target's records and unions.

use compound_schema::model::{Field, Kind, Presence, Record, Type};
use compound_schema::{Format, Path, PathSegment};
use compound_stl::checked::{ExistsWhen, Node, RecordNode};

use crate::code::{Code, EngineTemplate};
use crate::context::{Block, ExportContext};
use crate::{Engine, ExportedCode};

/// A function of PostgreSQL's takes at most 100 arguments.
const POSTGRES_PAIRS: usize = 50;
/// Drops the nulls of the object `#0`, but for the keys `#1`.
const WITHOUT_NULLS: &str = "(SELECT coalesce(jsonb_object_agg(key, value), '{}') FROM jsonb_each(#0) \
    WHERE value <> 'null' OR key = ANY(#1))";

impl<'m> ExportContext<'m> {
    /// The value for this place, which is null where there is none.
    pub fn node(&self, node: &Node, ty: &Type) -> ExportedCode<Code> {
        if let Some(from) = self.unchanged(node, ty) {
            let value = self.stored(&from)?;
            let is_null_a_value = self.has_null_value(self.source(&from)?.ty);
            return Ok(if is_null_a_value { value } else { self.without_null(&value) });
        }
        self.or_other_type(node, self.built(node, ty)?, ty)
    }

    fn built(&self, node: &Node, ty: &Type) -> ExportedCode<Code> {
        match node {
            Node::Null | Node::Absent => self.no_value(ty),
            Node::AsIs(from) if self.is_jsonata() => Ok(self.without_null(&self.stored(from)?)),
            Node::AsIs(_) => self.refuse("a value that is taken as it is"),
            Node::Unless { refused, then } => {
                refused.iter().try_fold(self.node(then, ty)?, |value, refused| {
                    let has_value = self.presence(refused)?.unwrap_or(Code::atom("true"));
                    let passes = self
                        .raw(EngineTemplate::sql("NOT #0", "$not(#0)"), &[&has_value])
                        .nullable(false);
                    Ok(self.provided(passes, value, &format!("there is no place for {refused}")))
                })
            }
            Node::Missing => self.refuse("a field that is MISSING"),
            Node::Value(formula) => self.leaf(&formula.term, &formula.inputs, ty),
            Node::Record(record) => {
                let ExistsWhen::WhenAny(paths) = &record.exists else {
                    return self.record(record, ty);
                };
                let tests = paths.iter().map(|path| self.presence(path));
                let tests = tests.collect::<ExportedCode<Option<Vec<_>>>>()?;
                let code = match &paths[..] {
                    [only] => self.knowing(only).record(record, ty)?,
                    _ => self.record(record, ty)?,
                };
                Ok(match tests {
                    Some(tests) => self.when(self.any(tests).unwrap_or(Code::atom("false")), code),
                    None => code,
                })
            }
            Node::Each { over, item } => self.each_of(over, ty, |inner, ty| inner.node(item, ty)),
            Node::Items(items) => {
                let (step, item_ty) = self.item_of(ty)?;
                let items = items.iter().map(|item| self.at(step.clone()).node(item, item_ty));
                self.listed(&items.collect::<ExportedCode<Vec<_>>>()?, ty)
            }
            Node::Entries(entries) => {
                let (step, item_ty) = self.item_of(ty)?;
                let inner = self.at(step);
                let entries = (entries.iter()).map(|(key, item)| {
                    Ok((&**key, inner.filled(&inner.node(item, item_ty)?, item_ty)))
                });
                self.entries(entries.collect::<ExportedCode<_>>()?, ty)
            }
            Node::Union(arms) => self.union(ty, |position, inner, ty| {
                let own = arms.iter().filter(|(own, _)| *own == position);
                let own =
                    own.map(|(_, node)| inner.node(node, ty)).collect::<ExportedCode<Vec<_>>>()?;
                Ok((!own.is_empty()).then(|| inner.first_of(&own)))
            }),
            Node::Or { first, otherwise } => {
                Ok(self.coalesce(&self.node(first, ty)?, &self.node(otherwise, ty)?))
            }
            Node::Repeat { .. } if !self.is_jsonata() => {
                self.refuse("a record that contains itself")
            }
            Node::Repeat { from, routine } => {
                let (name, from) = (Code::atom(format!("$record{routine}")), self.stored(from)?);
                Ok(self.strict(EngineTemplate::all("#0(#1)"), &[&name, &self.without_null(&from)]))
            }
        }
    }

    /// A value for a place that cannot be left out.
    pub fn filled(&self, code: &Code, ty: &Type) -> Code {
        match ty.nullable {
            _ if self.needs_go_nil(ty) => self.coalesce(code, &Code::atom("$lookup({}, \"\")")),
            true => self.or_null(&self.labelled(code, ty)),
            false => self.labelled(&self.required(code), ty),
        }
    }

    pub(super) fn no_value(&self, ty: &Type) -> ExportedCode<Code> {
        if self.is_jsonata() { Ok(self.null()) } else { self.typed(&self.null(), ty) }
    }

    pub fn declared(&self, ty: &Type) -> ExportedCode<&'m Record> {
        match ty.kind {
            Kind::Record(id) => Ok(self.mapping.target.record(id)),
            _ => self.refuse(format_args!("a record as {}", ty.kind)),
        }
    }

    /// The value of each field, with the checks of any `oneof` in the first of its members.
    pub fn fields(&self, record: &RecordNode, declared: &[Field]) -> ExportedCode<Vec<Code>> {
        let each = record.fields.iter().zip(declared);
        let each = each.map(|(node, field)| {
            self.at(PathSegment::Field(field.name.clone())).field(node, field)
        });
        let mut codes = each.collect::<ExportedCode<Vec<_>>>()?;
        for (position, field) in declared.iter().enumerate().filter(|(_, it)| it.oneof.is_some()) {
            let members =
                Vec::from_iter((0..declared.len()).filter(|&it| declared[it].oneof == field.oneof));
            if members[0] == position {
                let values = Vec::from_iter(members.iter().map(|&member| codes[member].clone()));
                codes[position] = self.at_most_one(&values, codes[position].clone());
            }
        }
        Ok(codes)
    }

    fn field(&self, node: &Node, field: &Field) -> ExportedCode<Code> {
        let ty = &field.ty;
        let is_optional = field.presence != Presence::Required;
        if self.is_jsonata() && ty.nullable {
            match node {
                Node::Absent if is_optional => return Ok(self.null()),
                Node::Null => return Ok(self.filled(&self.null(), ty)),
                Node::Value(formula) if is_optional && formula.origin.is_some() => {
                    let copy = self.copy(&formula.term, &formula.inputs, ty)?;
                    if let Some(copy) =
                        copy.filter(|_| self.null_parents(&formula.inputs[0]).is_empty())
                    {
                        return Ok(copy);
                    }
                }
                _ => {}
            }
        }
        let code = self.node(node, ty)?;
        if !is_optional {
            return Ok(self.filled(&code, ty));
        }
        if !(self.is_jsonata() && ty.nullable && code.nullable) {
            return Ok(code);
        }
        // An optional property is null where its source is, and absent where that is absent.
        let Some(origins) = origins(node) else { return Ok(self.or_null(&code)) };
        let mut tests = Vec::new();
        for origin in origins {
            let origin = self.open_loop(&origin).and_then(|over| over.parent()).unwrap_or(origin);
            tests.push(Code::fill("$exists(#0)", &[&self.stored(&origin)?]));
            for parent in self.null_parents(&origin) {
                tests.push(Code::fill("$is(#0, \"null\")", &[&self.stored(&parent)?]));
            }
        }
        let null = self.any(tests).map(|is_stated| self.when(is_stated, Code::atom("null")));
        Ok(self.coalesce(&code, &null.unwrap_or_else(|| self.null())))
    }

    /// The places above a source value that may be null here.
    fn null_parents(&self, path: &Path) -> Vec<Path> {
        let parents = std::iter::successors(path.parent(), Path::parent);
        let may_be_null = |parent: &Path| {
            self.source(parent).is_ok_and(|it| it.ty.nullable)
                && self.stored(parent).is_ok_and(|it| it.nullable)
        };
        let item = path.loops().next_back().unwrap_or_default();
        parents.take_while(|parent| parent.starts_with(&item)).filter(may_be_null).collect()
    }

    pub fn record(&self, record: &RecordNode, ty: &Type) -> ExportedCode<Code> {
        self.check_shows_fields(&self.mapping.target, ty)?;
        let declared = &self.declared(ty)?.fields;
        let codes = self.fields(record, declared)?;
        let is_left_out = |(field, code): (&Field, &Code)| code.nullable && !field.ty.nullable;
        let drops_nulls =
            self.engine == Engine::Postgres && declared.iter().zip(&codes).any(is_left_out);
        let mut members = Vec::from_iter(declared.iter().map(|field| self.key(field)).zip(codes));
        for from in record.kept.iter().filter(|_| self.is_jsonata()) {
            members.push((
                from.names().next_back().unwrap_or_default().to_owned(),
                self.stored(from)?,
            ));
        }
        let object = self.object(
            members
                .into_iter()
                .filter(|(_, code)| !self.is_jsonata() || *code != self.null())
                .collect(),
        )?;
        let names = |fields: &mut dyn Iterator<Item = &Field>| {
            Ok(self.array_of(
                &fields.map(|it| self.given_text(&it.name)).collect::<ExportedCode<Vec<_>>>()?,
            ))
        };
        match &record.carries {
            Some(from) if self.is_jsonata() && self.mapping.target.format == Format::Json => {
                let fields = declared.iter().zip(&record.fields);
                let mut filled =
                    fields.filter(|(_, node)| !node.sources().is_empty()).map(|it| it.0);
                let (source, own) = (self.source_names(from)?, names(&mut filled)?);
                let operands = [&object, &self.stored(from)?, &source, &own];
                Ok(Code::fill("$carry(#0, #1, #2, #3)", &operands).nullable(false))
            }
            _ if drops_nulls => {
                let kept = names(&mut declared.iter().filter(|field| field.ty.nullable))?;
                Ok(Code::fill(WITHOUT_NULLS, &[&object, &kept]))
            }
            _ => Ok(object),
        }
    }

    /// The names that a source record declares, as an array.
    pub fn source_names(&self, record: &Path) -> ExportedCode<Code> {
        let fields = self.mapping.source.children(&self.source(record)?);
        let names = fields.iter().filter_map(|it| it.own_field()).map(|it| self.text(&it.name));
        Ok(self.array_of(&Vec::from_iter(names)))
    }

    pub(super) fn object(&self, members: Vec<(String, Code)>) -> ExportedCode<Code> {
        let pair = |(name, value): (String, Code)| {
            let key = if self.engine == Engine::Duckdb {
                self.name(&name)
            } else {
                self.given_text(&name)
            };
            Ok(Code::fill(
                EngineTemplate::new("#0: #1", "#0, #1", "#0, #1", "#0: #1").of(self.engine),
                &[&key?, &value],
            ))
        };
        let pairs = members.into_iter().map(pair).collect::<ExportedCode<Vec<_>>>()?;
        let idiom =
            EngineTemplate::new("{#0}", "jsonb_build_object(#0)", "named_struct(#0)", "{#0}");
        let object = |pairs: &[Code]| self.raw(idiom, &[&Code::list(pairs)]);
        match self.engine {
            Engine::Duckdb | Engine::Spark if pairs.is_empty() => {
                self.refuse("a record with no fields")
            }
            Engine::Postgres => {
                let parts = pairs.chunks(POSTGRES_PAIRS).map(object);
                Ok(Code::joined(parts, " || ").unwrap_or_else(|| object(&[])))
            }
            _ => Ok(object(&pairs)),
        }
    }

    /// `arm` gives the value of the branch at a position, if anything supplies it.
    pub(super) fn union(
        &self,
        ty: &Type,
        arm: impl Fn(usize, &Self, &Type) -> ExportedCode<Option<Code>>,
    ) -> ExportedCode<Code> {
        let Kind::Union(branches) = &ty.kind else {
            return self.refuse(format_args!("a union as {}", ty.kind));
        };
        self.check_branches(ty)?;
        let (mut block, mut members, mut values) = (Block::new(self), Vec::new(), Vec::new());
        for (position, branch) in branches.iter().enumerate() {
            let inner = self.at(PathSegment::Branch(branch.name.clone()));
            let value = arm(position, &inner, &branch.ty)?;
            let value = value.map(|code| block.share(&self.as_branch(&code, &branch.ty, ty)));
            values.extend(value.clone());
            members
                .push((branch.name.clone(), value.map_or_else(|| inner.no_value(&branch.ty), Ok)?));
        }
        let union = match self.any(values.iter().map(|value| self.is_not_null(value))) {
            None => return self.no_value(ty),
            _ if self.is_jsonata() => self.first_of(&values),
            Some(has_value) => self.when(has_value, self.object(members)?),
        };
        Ok(block.end(self.at_most_one(&values, union)))
    }

    fn at_most_one(&self, values: &[Code], result: Code) -> Code {
        let count = EngineTemplate::sql("CAST(#0 AS INTEGER)", "#0 ? 1 : 0");
        let given = values.iter().filter(|it| **it != self.null());
        let counts = given.map(|it| self.raw(count, &[&self.is_not_null(it)]));
        match (values.len(), Code::joined(counts, " + ")) {
            (2.., Some(total)) => self.provided(
                Code::fill("#0 < 2", &[&total]),
                result,
                "only one branch may have a value",
            ),
            _ => result,
        }
    }
}

/// The source places whose absence, if all are absent, makes a node's value absent too.
fn origins(node: &Node) -> Option<Vec<Path>> {
    match node {
        Node::Value(formula) => Some(vec![formula.inputs[formula.origin?].clone()]),
        Node::Record(RecordNode { exists: ExistsWhen::WhenAny(paths), .. }) => Some(paths.clone()),
        Node::Each { over, .. } => Some(vec![over.parent()?]),
        Node::AsIs(from) | Node::Repeat { from, .. } => Some(vec![from.clone()]),
        Node::Unless { then, .. } => origins(then),
        Node::Union(arms) => {
            Some(arms.iter().map(|(_, arm)| origins(arm)).collect::<Option<Vec<_>>>()?.concat())
        }
        _ => None,
    }
}
