//! How a command that could not do its job ends.

use std::io;
use std::process::ExitCode;

use compound_stl::StlError;

/// The exit code of a command that ran and whose answer is "no", such as a refused schema.
pub const REFUSED: u8 = 1;
/// The exit code of a command that could not run. clap uses the same one for bad arguments.
pub const FAILED: u8 = 2;

pub fn failure(error: &anyhow::Error) -> ExitCode {
    // `compound … | head` is not a failure.
    let reader_left = error
        .chain()
        .filter_map(|cause| cause.downcast_ref::<io::Error>())
        .any(|cause| cause.kind() == io::ErrorKind::BrokenPipe);
    if reader_left {
        return ExitCode::SUCCESS;
    }
    match error.downcast_ref::<StlError>() {
        Some(mistakes) => mistakes.reports().for_each(|report| eprintln!("{report:?}")),
        None => eprintln!("error: {error:#}"),
    }
    ExitCode::from(FAILED)
}
