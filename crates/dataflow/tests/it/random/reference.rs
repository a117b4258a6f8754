//! Random mappings, each with a plain interpreter that shares no code with the product.

use fastrand::Rng;
use serde_json::{Value, json};

use super::types::Type;

/// `None` is an error of the record.
pub type Interpreter = Box<dyn Fn(&Value) -> Option<Value>>;

pub struct Author<'r> {
    pub random: &'r mut Rng,
    pub commands: Vec<String>,
}

impl Author<'_> {
    /// Maps the place `from` to the place `to`, whose type it makes up.
    pub fn map(&mut self, source: &Type, from: &str, to: &str) -> (Type, Interpreter) {
        match source {
            Type::Record(fields) => self.record(fields, from, to),
            Type::Array(item) => {
                let (ty, run) = self.map(item, &format!("{from}[]"), &format!("{to}[]"));
                (
                    Type::Array(ty.into()),
                    Box::new(move |items| items.as_array()?.iter().map(&run).collect()),
                )
            }
            Type::Map(item) => {
                let (ty, run) = self.map(item, &format!("{from}{{}}"), &format!("{to}{{}}"));
                let run = move |map: &Value| {
                    map.as_object()?.iter().map(|(key, it)| Some((key, run(it)?))).collect()
                };
                (Type::Map(ty.into()), Box::new(run))
            }
            Type::Optional(inner) => {
                let (ty, run) = self.map(inner, from, to);
                let (ty, otherwise) = match ty {
                    Type::Int | Type::Long if self.random.bool() => {
                        self.commands.push(format!("DEFAULT {to} TO 12"));
                        (ty, json!(12))
                    }
                    _ => (Type::Optional(ty.into()), Value::Null),
                };
                (
                    ty,
                    Box::new(
                        move |value| {
                            if value.is_null() { Some(otherwise.clone()) } else { run(value) }
                        },
                    ),
                )
            }
            scalar => {
                self.commands.push(format!("RENAME {from} TO {to}"));
                let (ty, commands, run) = self.change(scalar);
                self.commands.extend(commands.iter().map(|command| command.replace('@', to)));
                (ty, run)
            }
        }
    }

    fn record(&mut self, fields: &[(String, Type)], from: &str, to: &str) -> (Type, Interpreter) {
        let path = |record: &str, field: &str| {
            format!("{record}.{field}").trim_start_matches('.').to_owned()
        };
        let mut mapped: Vec<(String, Type, Interpreter)> = Vec::new();
        for (position, (name, ty)) in fields.iter().enumerate() {
            if position > 0 && self.random.u8(..5) == 0 {
                self.commands.push(format!("DELETE {}", path(from, name)));
                continue;
            }
            let (name, new_name) = (name.clone(), format!("g{position}"));
            let (ty, run) = self.map(ty, &path(from, &name), &path(to, &new_name));
            mapped.push((new_name, ty, Box::new(move |record| run(&record[&name]))));
        }
        if self.random.bool() {
            let added = path(to, "added");
            self.commands
                .extend([format!("ADD {added} TYPE string"), format!("DEFAULT {added} TO 'new'")]);
            mapped.push(("added".to_owned(), Type::Text, Box::new(|_| Some(json!("new")))));
        }
        self.random.shuffle(&mut mapped);
        let ty =
            Type::Record(mapped.iter().map(|(name, ty, _)| (name.clone(), ty.clone())).collect());
        (
            ty,
            Box::new(move |record| {
                mapped.iter().map(|(name, _, run)| Some((name, run(record)?))).collect()
            }),
        )
    }

    /// In the commands, `@` is the target field.
    fn change(&mut self, source: &Type) -> (Type, &'static [&'static str], Interpreter) {
        type Run = fn(&Value) -> Option<Value>;
        let (ty, commands, run): (_, &[&str], Run) = match (source, self.random.u8(..5)) {
            (Type::Int, 0) => (Type::Long, &[], |it| Some(it.clone())),
            (Type::Int | Type::Long, 1) => {
                (Type::Text, &["CAST @ TO string"], |it| Some(json!(it.to_string())))
            }
            (Type::Int | Type::Long, 2) => {
                (Type::Long, &["SHIFT @ BY 3", "SCALE @ BY 7/10", "CAST @ TO long"], |it| {
                    let tenths = (i128::from(it.as_i64()?) + 3) * 7;
                    Some(json!(i64::try_from((tenths.abs() + 5) / 10 * tenths.signum()).ok()?))
                })
            }
            (Type::Long, 3) => {
                (Type::Int, &["CAST @ TO int"], |it| Some(json!(i32::try_from(it.as_i64()?).ok()?)))
            }
            (Type::Float, 0) => (Type::Double, &[], |it| Some(it.clone())),
            (Type::Double, 0 | 1) => (Type::Double, &["SHIFT @ BY -32", "SCALE @ BY 5/9"], |it| {
                Some(json!((it.as_f64()? - 32.0) * 5.0 / 9.0))
            }),
            (Type::Enum(_), 0) => (Type::Text, &[], |it| Some(it.clone())),
            (Type::Enum(_), 1 | 2) => {
                (Type::Enum('B'), &["LINK @ ('A0' -> 'B2') ELSE 'B0'"], |it| {
                    Some(json!(if it == "A0" { "B2" } else { "B0" }))
                })
            }
            (Type::Boolean, 0) => (Type::Int, &["LINK @ (true -> 0, false -> -1)"], |it| {
                Some(json!(i32::from(it.as_bool()?) - 1))
            }),
            (Type::Text, 0) => {
                (Type::Text, &["APPLY upper TO @"], |it| Some(json!(it.as_str()?.to_uppercase())))
            }
            (Type::Text, 1) => {
                (Type::Boolean, &["LINK @ ('a' -> true) ELSE false"], |it| Some(json!(it == "a")))
            }
            _ => (source.clone(), &[], |it| Some(it.clone())),
        };
        (ty, commands, Box::new(run))
    }
}
