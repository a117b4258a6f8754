//! What is being scored: the mapper alone, or an LLM in one of its modes.

use tokio::runtime::Runtime;

use super::{EvalCase, EvalScore};
use crate::Mapper;
use crate::llm::{Llm, LlmError, LlmMode};

pub struct EvaluatedMapper<'c> {
    mapper: &'c Mapper,
    llm: Option<(&'c Llm, Runtime)>,
    /// How often the LLM refused, was cut short or said nothing valid.
    pub useless_answers: usize,
}

impl<'c> EvaluatedMapper<'c> {
    pub fn new(mapper: &'c Mapper, llm: Option<&'c Llm>) -> std::io::Result<Self> {
        let llm = llm.map(|llm| Runtime::new().map(|runtime| (llm, runtime))).transpose()?;
        Ok(Self { mapper, llm, useless_answers: 0 })
    }

    /// Fails if the LLM could not be asked, since any score would then be about something else.
    pub fn score(&mut self, case: &EvalCase) -> Result<EvalScore, LlmError> {
        let request = case.request();
        let proposal = self.mapper.propose(&request).map(|proposal| proposal.report());
        let mut proposal = proposal.map_err(|error| error.to_string());
        if let (Some((llm, runtime)), Ok(built_in)) = (&self.llm, &proposal) {
            match runtime.block_on(llm.consult(self.mapper, &request, built_in)) {
                Ok(advised) => proposal = Ok(advised),
                Err(error) if error.is_bad_answer() => {
                    self.useless_answers += 1;
                    // A model that was to work alone gets no credit for the mapper's result.
                    if llm.mode() != LlmMode::Assist {
                        proposal = Err(error.to_string());
                    }
                }
                Err(error) => return Err(error),
            }
        }
        Ok(EvalScore::of(case, proposal.as_ref().map_err(String::clone)))
    }
}
