//! Infers the schema of the data file that an argument names.

use std::path::Path;

use anyhow::Context;
use compound_detect::{FileInput, Inference, InferenceScope, ReadOptions};

/// A file can have as many warnings as columns.
const SHOWN_WARNINGS: usize = 20;

/// Prints the warnings on standard error.
pub fn infer(
    path: &Path,
    options: &ReadOptions,
    scope: &InferenceScope,
) -> anyhow::Result<Inference> {
    let input = FileInput::open(path).with_context(|| path.display().to_string())?;
    let name = input.name.clone();
    let inference = Inference::of(input, options, scope).context(name.clone())?;
    inference.warnings().take(SHOWN_WARNINGS).for_each(|warning| warn(&name, warning));
    if let more @ 1.. = inference.warnings().skip(SHOWN_WARNINGS).count() {
        warn(&name, &format!("there are {more} more warnings, which the profile lists"));
    }
    Ok(inference)
}

pub fn warn(file: &str, warning: &str) {
    eprintln!("warning: {file}: {warning}");
}
