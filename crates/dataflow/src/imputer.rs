//! Trained models as files, and running them for IMPUTE.

use std::sync::Arc;

use compound_schema::Path;
use compound_stl::checked::TypeClass;
use compound_stl::syntax::Pin;
use compound_stl::value::Value;
use compound_stl::{Environment, Imputer};
use serde::{Deserialize, Serialize};

const MAX_NAME_BYTES: usize = 255;

/// A decision tree that estimates one field from others. `compound train` writes it as JSON.
#[derive(Clone, Debug)]
pub struct TrainedModel {
    pub file: ModelFile,
    features: Vec<Path>,
    class: TypeClass,
}

/// Why a text is not a model that this version can run.
#[derive(Clone, Debug, thiserror::Error)]
#[error("it is not a valid model: {0}")]
pub struct ModelError(String);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ModelFile {
    pub format: u32,
    pub name: String,
    pub version: u32,
    /// The column that it was trained to estimate.
    pub target: String,
    /// The paths that it reads.
    pub features: Vec<String>,
    pub score: ModelScore,
    /// The root comes first, and each node before its children.
    pub nodes: Vec<TreeNode>,
}

/// How the model did on rows that it was not fitted on, beside always giving one answer.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ModelScore {
    pub measure: ScoreMetric,
    pub model: f64,
    pub baseline: f64,
    /// By more than two standard errors.
    pub beats_baseline: bool,
    pub held_out_rows: usize,
    pub rows: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ScoreMetric {
    Accuracy,
    MeanAbsoluteError,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TreeNode {
    Split {
        feature: usize,
        test: SplitTest,
        /// What the test gives for a null.
        if_null: bool,
        yes: usize,
        no: usize,
    },
    Leaf {
        estimate: Estimate,
        rows: usize,
        /// For a classifier, how many of the `rows` had the estimate: its confidence.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        agreeing: Option<usize>,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SplitTest {
    AtMost(f64),
    /// The value as text.
    Equals(String),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Estimate {
    Boolean(bool),
    Integer(i64),
    Number(f64),
    Text(String),
}

impl TrainedModel {
    pub const FORMAT: u32 = 1;

    /// Fails for a later format, and for a tree that could not answer every record.
    pub fn parse(json: &str) -> Result<Self, ModelError> {
        #[derive(Deserialize)]
        struct ModelHeader {
            format: u32,
        }
        let json = json.strip_prefix('\u{feff}').unwrap_or(json);
        let invalid = |error: serde_json::Error| ModelError(error.to_string());
        match serde_json::from_str::<ModelHeader>(json).map_err(invalid)?.format {
            Self::FORMAT => Self::new(serde_json::from_str(json).map_err(invalid)?),
            other => Err(ModelError(format!(
                "its format is {other}, and this program reads {}",
                Self::FORMAT
            ))),
        }
    }

    pub fn new(file: ModelFile) -> Result<Self, ModelError> {
        let is_word = file.name.len() <= MAX_NAME_BYTES
            && file.name.starts_with(|first: char| first.is_ascii_alphabetic())
            && file.name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        if !is_word || file.version == 0 {
            return Err(ModelError(format!(
                "its name must be a letter, then letters, digits or `_`, at most {MAX_NAME_BYTES} in all, and its version 1 or more"
            )));
        }
        let path = |text: &String| {
            compound_stl::parse_path(text)
                .map_err(|_| ModelError(format!("the feature {text:?} is not a path")))
        };
        let features: Vec<Path> = file.features.iter().map(path).collect::<Result<_, _>>()?;

        let mut class = None;
        for (at, node) in file.nodes.iter().enumerate() {
            let is_sound = match node {
                TreeNode::Split { feature, yes, no, .. } => {
                    *feature < features.len()
                        && [yes, no].iter().all(|child| (at + 1..file.nodes.len()).contains(child))
                }
                TreeNode::Leaf { estimate, .. } => {
                    class = class.unwrap_or(TypeClass::Null).join(&estimate.class());
                    class.as_ref().is_some_and(|class| *class != TypeClass::Any)
                }
            };
            if !is_sound {
                return Err(ModelError(format!("node {at} does not fit the tree")));
            }
        }
        let class = class.ok_or_else(|| ModelError("its tree is empty".to_owned()))?;
        Ok(Self { file, features, class })
    }

    /// Lets mappings that are checked in `environment` say `IMPUTE … WITH name@version`.
    pub fn add_to(self, environment: &mut Environment) {
        let (name, version) = (self.file.name.clone(), self.file.version);
        environment.add_imputer(&name, version, Arc::new(self));
    }

    /// The same model, reading each feature where `locate` finds it.
    pub fn relocated(mut self, locate: impl Fn(&Path) -> Option<Path>) -> Self {
        for feature in &mut self.features {
            *feature = locate(feature).unwrap_or_else(|| feature.clone());
        }
        self
    }

    pub fn pin(&self) -> Pin {
        Pin { name: self.file.name.clone(), version: Some(self.file.version) }
    }
}

impl Imputer for TrainedModel {
    fn features(&self) -> &[Path] {
        &self.features
    }

    fn class(&self) -> TypeClass {
        self.class.clone()
    }

    fn estimate(&self, features: &[Value<'_>]) -> Value<'static> {
        let mut at = 0;
        loop {
            match &self.file.nodes[at] {
                TreeNode::Leaf { estimate, .. } => return estimate.value(),
                TreeNode::Split { feature, test, if_null, yes, no } => {
                    let passes = features.get(*feature).and_then(|value| test.apply(value));
                    at = if passes.unwrap_or(*if_null) { *yes } else { *no };
                }
            }
        }
    }
}

impl SplitTest {
    fn apply(&self, value: &Value<'_>) -> Option<bool> {
        match self {
            _ if value.is_null() => None,
            Self::AtMost(bound) => value.to_double().ok().map(|number| number <= *bound),
            Self::Equals(text) => value.borrowed().into_text().ok().map(|value| value == *text),
        }
    }
}

impl Estimate {
    fn class(&self) -> TypeClass {
        match self {
            Self::Boolean(_) => TypeClass::Boolean,
            Self::Integer(_) => TypeClass::LONG,
            Self::Number(_) => TypeClass::Double,
            Self::Text(_) => TypeClass::Text,
        }
    }

    fn value(&self) -> Value<'static> {
        match self {
            Self::Boolean(truth) => Value::Boolean(*truth),
            Self::Integer(integer) => Value::Integer(*integer),
            Self::Number(number) => Value::Double(*number),
            Self::Text(text) => text.clone().into(),
        }
    }
}
