//! The caps on calls and tokens, which hold for one process and start over each day.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::llm::LlmError;

const DAY: Duration = Duration::from_hours(24);

pub(super) struct SpendingBudget {
    most: Spent,
    today: Mutex<(Instant, Spent)>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Spent {
    pub calls: u64,
    pub tokens: u64,
}

/// The most that a call under way may cost. Unless it is settled, all of that counts as spent.
pub(super) struct Reservation<'b> {
    budget: &'b SpendingBudget,
    day: Instant,
    tokens: u64,
}

impl SpendingBudget {
    pub fn new(most: Spent) -> Self {
        Self { most, today: Mutex::new((Instant::now(), Spent::default())) }
    }

    /// Comes before the call, so that calls made at once cannot pass the cap together.
    pub fn reserve(&self, tokens: u64) -> Result<Reservation<'_>, LlmError> {
        let (day, spent) = &mut *self.today();
        if day.elapsed() >= DAY {
            (*day, *spent) = (Instant::now(), Spent::default());
        }
        if spent.calls >= self.most.calls {
            return Err(LlmError::CallsSpent(self.most.calls));
        }
        if tokens > self.most.tokens.saturating_sub(spent.tokens) {
            return Err(LlmError::TokensSpent(self.most.tokens));
        }
        spent.calls += 1;
        spent.tokens += tokens;
        Ok(Reservation { budget: self, day: *day, tokens })
    }

    pub fn spent(&self) -> Spent {
        self.today().1
    }

    fn today(&self) -> MutexGuard<'_, (Instant, Spent)> {
        self.today.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Reservation<'_> {
    pub fn settle(self, used: u64) {
        let (day, spent) = &mut *self.budget.today();
        if *day == self.day {
            spent.tokens = (spent.tokens - self.tokens).saturating_add(used);
        }
    }
}
