//! A function that the embedding program wrote in Rust.

use std::fmt;

use serde_json::Value as Json;

use crate::syntax::TypeName;
use crate::value::{Value, ValueError};

type NativeBody = dyn Fn(&[Json]) -> Result<Json, String> + Send + Sync;

pub struct NativeFunction {
    pub name: String,
    pub(crate) returns: TypeName,
    pub(crate) body: Box<NativeBody>,
}

impl NativeFunction {
    pub fn call(&self, arguments: &[Value<'_>]) -> Result<Value<'static>, ValueError> {
        let failed = |cause: &dyn fmt::Display| {
            let reason = format_args!("{} failed", self.name);
            ValueError::detailed(reason, format_args!("{reason}: {cause}"))
        };
        let arguments = arguments.iter().map(|value| serde_json::from_str(&value.to_json_text()));
        let arguments: Vec<Json> =
            arguments.collect::<Result<_, _>>().map_err(|error| failed(&error))?;
        (self.body)(&arguments).map(Value::from_json).map_err(|cause| failed(&cause))
    }
}

impl fmt::Debug for NativeFunction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}
