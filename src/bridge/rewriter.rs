//! Rewrites a record's key, or its value, into the schema of its target.

use std::sync::Arc;
use std::time::Duration;

use compound_client::{BundleFetcher, Client};
use compound_converter::{Bundles, Conversion, ConvertError, Converter, Interruption, Settings};
use compound_dataflow::{RecordFormat, SchemaId};
use foldhash::HashMap;

use super::wait::{Obstacle, Wait, WaitCause};

/// Tells why a conversion must not be used, if there is a reason.
type Objection = Box<dyn Fn(&Conversion) -> Option<String>>;

pub struct Rewriter {
    converter: Converter,
    fetcher: BundleFetcher,
    framing: Framing,
    objections: Vec<Objection>,
    /// By a conversion's address, which no other can get while it is kept here.
    routes: HashMap<usize, Route>,
    bytes: Vec<u8>,
}

#[derive(Clone, Copy, PartialEq)]
enum Framing {
    None,
    TargetId,
    Given(SchemaId),
}

struct Route {
    conversion: Arc<Conversion>,
    framing: Vec<u8>,
    mappings: String,
}

pub struct Rewritten<'a> {
    pub bytes: &'a [u8],
    pub target: &'a str,
    pub writer_version: i32,
    /// The stored mappings that made it, as `ID@REVISION` with commas between them.
    pub mappings: &'a str,
}

impl Rewriter {
    /// `target_id` takes the place of the target's own id in Confluent's framing.
    pub fn start(
        client: Client,
        settings: Settings,
        target_id: Option<SchemaId>,
        period: Duration,
    ) -> anyhow::Result<Self> {
        let framing = match settings.format {
            RecordFormat::Confluent => target_id.map_or(Framing::TargetId, Framing::Given),
            _ => Framing::None,
        };
        let bundles = Bundles::new(settings);
        Ok(Self {
            converter: Converter::new(bundles.clone()),
            fetcher: BundleFetcher::start(client, bundles, period)?,
            framing,
            objections: Vec::new(),
            routes: HashMap::default(),
            bytes: Vec::new(),
        })
    }

    pub fn objecting(mut self, to: impl Fn(&Conversion) -> Option<String> + 'static) -> Self {
        self.objections.push(Box::new(to));
        self
    }

    pub(super) fn is_framed(&self) -> bool {
        self.framing != Framing::None
    }

    /// `None` if the message passes unchanged. Waits no longer than `patience` for the registry.
    pub(super) fn rewrite(
        &mut self,
        message: &[u8],
        id_header: Option<&[u8]>,
        patience: Duration,
    ) -> Result<Option<Rewritten<'_>>, Obstacle> {
        self.bytes.clear();
        let conversion = loop {
            match self.converter.convert(message, id_header, &mut self.bytes) {
                Ok(conversion) => break conversion,
                Err(Interruption::Failed(error)) => return Err(obstacle(error)),
                Err(Interruption::Needs(request)) => {
                    let fetched = self.fetcher.fetch_within(*request, patience);
                    fetched
                        .ok_or_else(|| Obstacle::Wait(Wait::pending()))?
                        .map_err(|error| WaitCause::Registry.because(error))?;
                }
            }
        };
        let address = Arc::as_ptr(conversion).addr();
        if !self.routes.contains_key(&address) {
            if let Some(objection) = self.objections.iter().find_map(|it| it(conversion)) {
                return Err(WaitCause::Settings.because(objection));
            }
            self.routes.retain(|_, route| !route.conversion.is_withdrawn());
            self.routes.insert(address, Route::new(conversion, self.framing)?);
        }
        let Route { conversion, framing, mappings } = &self.routes[&address];
        match self.framing {
            _ if !conversion.passes() => {}
            // With no id in front, a reader would take it for one of the target's.
            Framing::None => {
                let cause = "it is of no target's subject, or only its rules can read it";
                return Err(Obstacle::Bad(cause.into()));
            }
            _ => return Ok(None),
        }
        self.bytes.splice(..0, framing.iter().copied());
        let target = conversion.target.as_deref().unwrap_or_default();
        let writer_version = conversion.writer_version.unwrap_or_default();
        Ok(Some(Rewritten { bytes: &self.bytes, target, writer_version, mappings }))
    }
}

impl Route {
    fn new(conversion: &Arc<Conversion>, framing: Framing) -> Result<Self, Obstacle> {
        let framing = match framing {
            _ if conversion.passes() => Vec::new(),
            Framing::None => Vec::new(),
            Framing::Given(id) => id.prefix(&conversion.reader.indexes()),
            Framing::TargetId => conversion.framing.clone().ok_or_else(|| {
                let target = conversion.target.as_deref().unwrap_or_default();
                WaitCause::Settings.because(format_args!(
                    "the schema of {target} is no version of its subject, so give --target-id"
                ))
            })?,
        };
        let mappings = conversion.mappings.iter().map(|it| format!("{}@{}", it.id, it.revision));
        let mappings = Vec::from_iter(mappings).join(",");
        Ok(Self { conversion: conversion.clone(), framing, mappings })
    }
}

fn obstacle(error: ConvertError) -> Obstacle {
    match error {
        ConvertError::NotApproved { reason, mappings } => {
            Obstacle::Wait(Wait { cause: WaitCause::Approval, reason, mappings })
        }
        _ if error.is_bad_message() => Obstacle::Bad(error.to_string()),
        _ => WaitCause::Settings.because(error),
    }
}
