//! What keeps a record from the output.

pub enum Obstacle {
    /// The fault is in the record, which becomes a dead letter.
    Bad(String),
    Wait(Wait),
}

/// Why a partition stands at a record that may be sound.
#[derive(Clone, PartialEq)]
pub struct Wait {
    pub cause: WaitCause,
    pub reason: String,
    /// The stored mappings that are not approved. One that nobody has proposed has no id.
    pub mappings: Vec<i32>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum WaitCause {
    Approval,
    Registry,
    Settings,
    KeyOrder,
}

impl Wait {
    /// For a request that is under way, which says nothing new about the record.
    pub fn pending() -> Self {
        let reason = "the registry has not answered yet".to_owned();
        Self { cause: WaitCause::Registry, reason, mappings: Vec::new() }
    }
}

impl WaitCause {
    pub fn because(self, reason: impl ToString) -> Obstacle {
        Obstacle::Wait(Wait { cause: self, reason: reason.to_string(), mappings: Vec::new() })
    }

    pub fn label(self) -> &'static str {
        match self {
            Self::Approval => "approval",
            Self::Registry => "registry",
            Self::Settings => "settings",
            Self::KeyOrder => "key_order",
        }
    }
}
