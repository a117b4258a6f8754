//! What a mapping may name besides its own functions and the built-in ones.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use serde_json::Value as Json;

use super::checked::TypeClass;
use super::syntax::{Definition, Pin, TypeName, parse_type};
use super::value::{Value, ValueError};
use super::{Mapping, StlError};
use compound_schema::Path;

/// The function libraries, Rust functions and trained models that a mapping may use.
#[derive(Clone, Debug, Default)]
pub struct Environment {
    pub(super) libraries: HashMap<Pin, Arc<[Definition]>>,
    pub(super) functions: HashMap<String, Arc<NativeFunction>>,
    pub(super) imputers: HashMap<Pin, Arc<dyn Imputer>>,
}

/// A trained model that estimates one target field from others.
pub trait Imputer: fmt::Debug + Send + Sync {
    /// The target fields that it looks at. It gets their values from before any IMPUTE on them.
    fn features(&self) -> &[Path];

    /// What it estimates. The checker casts that to the class of the field being filled.
    fn class(&self) -> TypeClass;

    /// Never null. `features` are in the order of [`Imputer::features`], and may be null.
    fn estimate(&self, features: &[Value<'_>]) -> Value<'static>;
}

type NativeBody = dyn Fn(&[Json]) -> Result<Json, String> + Send + Sync;

pub struct NativeFunction {
    pub name: String,
    pub(super) returns: TypeName,
    body: Box<NativeBody>,
}

impl Environment {
    /// Lets mappings call the functions of `library`, a file of GEN lines, as `name@version.function`.
    ///
    /// Fails if it holds another command, or a function that is wrong whatever its arguments.
    pub fn add_library(
        &mut self,
        name: &str,
        version: u32,
        library: &Mapping,
    ) -> Result<(), StlError> {
        let pin = Pin { name: name.to_owned(), version: Some(version) };
        self.libraries.insert(pin, super::check::library(library)?.into());
        Ok(())
    }

    /// Lets mappings call a Rust function, which must give equal results for equal arguments.
    ///
    /// Arguments arrive as JSON, with times in RFC 3339 and bytes in base64. The result is cast to
    /// the STL type `returns`, and an `Err` is an error of that record. Fails if `returns` is not a type.
    ///
    /// ```
    /// let mut environment = compound_stl::Environment::default();
    /// environment.add_function("word_count", "int", |arguments| match arguments {
    ///     [text] => Ok(text.as_str().map(|text| text.split_whitespace().count()).into()),
    ///     _ => Err("expected one argument".to_owned()),
    /// })?;
    /// # Ok::<(), compound_stl::StlError>(())
    /// ```
    pub fn add_function(
        &mut self,
        name: &str,
        returns: &str,
        body: impl Fn(&[Json]) -> Result<Json, String> + Send + Sync + 'static,
    ) -> Result<(), StlError> {
        let function = NativeFunction {
            name: name.to_owned(),
            returns: parse_type(returns)?,
            body: Box::new(body),
        };
        self.functions.insert(name.to_owned(), Arc::new(function));
        Ok(())
    }

    /// A mapping that names the model without a version gets the one added last.
    pub fn add_imputer(&mut self, name: &str, version: u32, imputer: Arc<dyn Imputer>) {
        for version in [Some(version), None] {
            self.imputers.insert(Pin { name: name.to_owned(), version }, imputer.clone());
        }
    }
}

impl NativeFunction {
    pub fn call(&self, arguments: &[Value<'_>]) -> Result<Value<'static>, ValueError> {
        let failed =
            |cause: &dyn fmt::Display| ValueError::new(format!("{} failed: {cause}", self.name));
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
