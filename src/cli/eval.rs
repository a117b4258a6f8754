//! `eval` and `tune`, which both work on a folder of labelled cases.

use std::fs;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, ensure};
use compound_mapper::eval::{Counts, EvalCase, EvalScore, EvaluatedMapper, train};
use compound_mapper::llm::{Llm, Spent};

use super::llm::LlmSettings;
use super::mapper_options::MapperOptions;
use super::schema_source::read_text;

/// Score the mapper on a folder of labelled cases
#[derive(clap::Args)]
pub struct Eval {
    /// One JSON file for each pair of schemas, with the right answer
    folder: PathBuf,
    /// How many times to map each pair; the figures are the means
    #[arg(long, value_name = "N", default_value = "1")]
    runs: NonZeroUsize,
    /// List each field that came out wrong
    #[arg(long)]
    faults: bool,
    /// Score the LLM, in the mode that --llm-mode names; each run asks it again
    #[arg(long)]
    llm: bool,
    #[command(flatten)]
    mapper: MapperOptions,
    #[command(flatten)]
    llm_settings: LlmSettings,
}

/// Fit the mapper's weights to a folder of labelled cases
#[derive(clap::Args)]
pub struct Tune {
    /// One JSON file for each pair of schemas, with the right answer
    folder: PathBuf,
    /// Where to write the weights, for --weights
    #[arg(long, value_name = "FILE")]
    output: PathBuf,
    /// Score each of this many groups of domains with weights fitted to the others, and set the
    /// threshold for review by that; 0 for no score and no new threshold
    #[arg(long, value_name = "N", default_value_t = 5)]
    folds: usize,
    /// List each field that came out wrong
    #[arg(long)]
    faults: bool,
    #[command(flatten)]
    mapper: MapperOptions,
}

impl Eval {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let (mapper, cases) = (self.mapper.mapper()?, load(&self.folder)?);
        let llm = self.llm.then(|| self.llm_settings.uncached()).transpose()?;
        let mut evaluated = EvaluatedMapper::new(&mapper, llm.as_ref())?;

        let width = cases
            .iter()
            .map(|case| case.id.chars().count())
            .max()
            .unwrap_or(0)
            .max("overall".len());
        let mut out = io::stdout().lock();
        writeln!(out, "{:width$}  precision  recall     F1", "case")?;
        let (mut total, mut runs) =
            (EvalScore::default(), vec![Counts::default(); self.runs.get()]);
        for case in &cases {
            let scores: Result<Vec<EvalScore>, _> =
                runs.iter().map(|_| evaluated.score(case)).collect();
            let scores = scores.with_context(|| format!("{}: the LLM", case.id))?;
            writeln!(
                out,
                "{:width$}  {}",
                case.id,
                means(&Vec::from_iter(scores.iter().map(|score| score.counts)))
            )?;
            for (run, score) in runs.iter_mut().zip(scores) {
                *run += score.counts;
                total += score;
            }
        }
        writeln!(out, "{:width$}  {}\n", "overall", means(&runs))?;
        if let Some(Spent { calls, tokens }) = llm.as_ref().map(Llm::spent) {
            writeln!(
                out,
                "LLM: {calls} calls, {tokens} tokens, {} answers of no use",
                evaluated.useless_answers
            )?;
        }
        summarize(&mut out, &total, self.faults)?;
        Ok(ExitCode::SUCCESS)
    }
}

impl Tune {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let (mapper, cases) = (self.mapper.mapper()?, load(&self.folder)?);
        ensure!(
            self.folds != 1 && self.folds <= cases.len(),
            "--folds must be 0, or from 2 to the number of cases, {}",
            cases.len()
        );
        let (weights, score) = train(&mapper, &cases, self.folds);
        let json = serde_json::to_string_pretty(&weights)? + "\n";
        fs::write(&self.output, json).with_context(|| self.output.display().to_string())?;
        if self.folds > 0 {
            let (mut out, counts) = (io::stdout().lock(), score.counts);
            let (precision, recall, f1) = (counts.precision(), counts.recall(), counts.f1());
            writeln!(
                out,
                "cross-validated: precision {precision:.3}, recall {recall:.3}, F1 {f1:.3}"
            )?;
            summarize(&mut out, &score, self.faults)?;
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn load(folder: &Path) -> anyhow::Result<Vec<EvalCase>> {
    let entries =
        fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> = entries.with_context(|| folder.display().to_string())?;
    files.retain(|file| file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json")));
    files.sort();
    ensure!(!files.is_empty(), "{} has no .json files", folder.display());
    let case = |file: &PathBuf| Ok::<_, anyhow::Error>(serde_json::from_str(&read_text(file)?)?);
    files.iter().map(|file| case(file).with_context(|| file.display().to_string())).collect()
}

/// Schemas that don't match have no fields to score.
fn means(runs: &[Counts]) -> String {
    if runs.iter().all(|run| run.wanted == 0) {
        return format!("{:>9}  {:>6}  {:>5}", "-", "-", "-");
    }
    let mean = |figure: fn(Counts) -> f64| {
        runs.iter().copied().map(figure).sum::<f64>() / runs.len() as f64
    };
    format!(
        "{:9.3}  {:6.3}  {:5.3}",
        mean(Counts::precision),
        mean(Counts::recall),
        mean(Counts::f1)
    )
}

fn summarize(out: &mut impl Write, score: &EvalScore, with_faults: bool) -> io::Result<()> {
    let (passed, fields) = (score.unreviewed.len(), score.fields);
    let wrong = score.unreviewed.iter().filter(|(_, is_wrong)| *is_wrong).count();
    writeln!(out, "passed without review: {passed} of {fields} fields, {wrong} of them wrong")?;
    writeln!(out, "right about MATCH: {} of {}", score.right_verdicts, score.cases)?;
    score.faults.iter().filter(|_| with_faults).try_for_each(|fault| writeln!(out, "{fault}"))
}
