//! What a consumer says of itself with each request, so that the registry knows who runs what.

use std::time::Duration;

/// Where the report starts in a query. No escaped value holds an `&`.
const START: &str = "&client=";

#[derive(Clone, Debug)]
pub struct Reporter {
    /// What people know the consumer by. All its instances share it.
    pub name: String,
    /// The host, such as `python`.
    pub library: &'static str,
    /// How often it revalidates, from which the registry tells when it has stopped.
    pub period: Duration,
}

impl Reporter {
    /// What follows a bundle's own query.
    pub(crate) fn query(&self) -> String {
        let name = String::from_iter(form_urlencoded::byte_serialize(self.name.as_bytes()));
        let (library, seconds) = (self.library, self.period.as_secs());
        format!("{START}{name}&library={library}%2F{}&every={seconds}", env!("CARGO_PKG_VERSION"))
    }
}

/// The part of a request's path that says which bundle it asks for.
pub(crate) fn without_report(path: &str) -> &str {
    path.split_once(START).map_or(path, |(bundle, _)| bundle)
}
