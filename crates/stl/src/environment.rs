//! What a mapping may name besides its own functions and the built-in ones.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;

use compound_schema::Path;
use serde_json::Value as Json;

use super::StlError;
use super::syntax::{Definition, Pin, parse_type};
use super::value::Value;
use crate::functions::NativeFunction;
use crate::types::TypeClass;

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

impl Environment {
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
