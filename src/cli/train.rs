use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use compound_dataflow::imputer::{ModelFile, ScoreMetric};
use compound_detect::{InferenceScope, TrainOptions, identifier};

use super::data_file;
use crate::data_flags::{ReadFlags, ScopeFlags};

/// Fit a model that fills a column's nulls from the other columns, and print it
#[derive(clap::Args)]
pub struct Train {
    /// The data file that has the nulls
    file: PathBuf,
    /// The column to estimate
    #[arg(long, value_name = "COLUMN")]
    target: String,
    /// Learn from this file's rows instead, by the columns that both files have
    #[arg(long, value_name = "FILE")]
    reference: Option<PathBuf>,
    /// What mappings call the model [default: the column's name]
    #[arg(long)]
    name: Option<String>,
    /// The version that mappings pin
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    version: u32,
    #[command(flatten)]
    scope: ScopeFlags,
    #[command(flatten)]
    reading: ReadFlags,
}

impl Train {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let mut with_target = self.scope.get();
        if !with_target.columns.is_empty() {
            with_target.columns.push(self.target.clone());
        }
        let infer = |file: &PathBuf, scope: &InferenceScope| {
            data_file::infer(file, &self.reading.get(), scope)
        };
        let teacher = infer(self.reference.as_ref().unwrap_or(&self.file), &with_target)?;
        let pupil =
            self.reference.is_some().then(|| infer(&self.file, &self.scope.get())).transpose()?;
        let name =
            self.name.unwrap_or_else(|| identifier(self.target.trim_start_matches('_'), "model"));
        let train_options = TrainOptions {
            name: &name,
            version: self.version,
            target: &self.target,
            for_file: pupil.as_ref(),
        };

        let model = teacher.train(&train_options).context(teacher.file_name().to_owned())?;
        writeln!(io::stdout(), "{}", serde_json::to_string(&model.file)?)?;
        eprintln!("{}", summary(&model.file));
        Ok(ExitCode::SUCCESS)
    }
}

fn summary(ModelFile { name, version, features, score, .. }: &ModelFile) -> String {
    let (model, baseline) = (score.model, score.baseline);
    let result = match score.measure {
        ScoreMetric::Accuracy => {
            let [model, baseline] = [model * 100.0, baseline * 100.0];
            format!("accuracy {model:.1}%, against {baseline:.1}% for the commonest value")
        }
        ScoreMetric::MeanAbsoluteError => {
            format!("mean absolute error {model:.4}, against {baseline:.4} for the median")
        }
    };
    let reads = if features.is_empty() { "no column".to_owned() } else { features.join(", ") };
    let advice = if score.beats_baseline {
        ""
    } else {
        "\nwarning: that is not clearly better than a DEFAULT"
    };
    let (held_out, rows) = (score.held_out_rows, score.rows);
    format!(
        "{name}@{version} reads {reads}\non {held_out} held-out rows of {rows}: {result}{advice}"
    )
}
