//! The part that every consumer embeds: it turns a message of any version into the one it reads.
//!
//! It runs only what a registry has approved, which reaches it as a bundle. It does no I/O, starts
//! no thread and takes no lock, so it survives `fork`. Its host makes the requests that it asks
//! for, hands over the replies, and repeats those in [`Bundles::held`] from time to time.
//!
//! ```
//! use compound_converter::{Bundles, Converter, Interruption, Settings};
//!
//! let bundles = Bundles::new(Settings::new("http://127.0.0.1:8081", ["trips@2"])?);
//! let (mut converter, mut out) = (Converter::new(bundles.clone()), Vec::new());
//!
//! let message = [0, 0, 0, 0, 7, 42];
//! let Err(Interruption::Needs(request)) = converter.convert(&message, None, &mut out) else {
//!     panic!("it has no bundle yet")
//! };
//! assert_eq!(request.path, "api/v1/bundle?writer=7&target=trips%402");
//!
//! let refusal = br#"{"error_code": 40461, "message": "it awaits approval"}"#;
//! bundles.accept(&request.path, 404, None, refusal);
//! let Err(Interruption::Failed(error)) = converter.convert(&message, None, &mut out) else {
//!     panic!("nothing is approved")
//! };
//! assert!(!error.is_bad_message());
//! # Ok::<(), compound_converter::ConvertError>(())
//! ```

mod bundles;
mod conversion;
mod converter;
mod error;
mod message_schema;
mod reporter;
mod settings;

pub use bundles::{Answer, BundleRequest, Bundles};
pub use compound_api::{Target, TargetReader};
pub use conversion::Conversion;
pub use converter::{Converter, Interruption};
pub use error::ConvertError;
pub use message_schema::MessageSchema;
pub use reporter::Reporter;
pub use settings::Settings;
