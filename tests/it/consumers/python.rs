//! The Python package, beside Confluent's own client. Each test starts its own registry.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use super::cases::shared_cases;
use crate::support::{Database, Run, Server, python, root};

/// A `PYTHONPATH` on which the package has the native library of this build.
pub fn package() -> &'static Path {
    static FOLDER: LazyLock<PathBuf> = LazyLock::new(|| {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("python");
        let (package, sources) = (folder.join("compound_registry"), "bindings/python/python");
        fs::remove_dir_all(&folder).ok();
        fs::create_dir_all(&package).unwrap();
        for file in fs::read_dir(root().join(sources).join("compound_registry")).unwrap() {
            let file = file.unwrap();
            std::os::unix::fs::symlink(file.path(), package.join(file.file_name())).unwrap();
        }
        let library = Path::new(env!("CARGO_BIN_EXE_compound"))
            .with_file_name(format!("{DLL_PREFIX}compound_python{DLL_SUFFIX}"));
        assert!(library.exists(), "the tests need the native library, which scripts/test builds");
        fs::copy(library, package.join("_native.abi3.so")).unwrap();
        folder
    });
    &FOLDER
}

/// Runs Python's modules of tests, which are in `folder` and may start registries of their own.
pub fn unit_tests(folder: impl AsRef<Path>, modules: &[&str]) -> Command {
    let shared = ["tests/it/consumers/python", "tests/it/resolve"].map(Path::new);
    let folders = std::env::join_paths([folder.as_ref()].into_iter().chain(shared));
    let mut command = python();
    command.env("PYTHONPATH", folders.unwrap()).env("no_proxy", "127.0.0.1");
    command.env("COMPOUND", env!("CARGO_BIN_EXE_compound"));
    command.args(["-B", "-m", "unittest"]).args(modules);
    command
}

fn suite(name: &str) -> Command {
    unit_tests(package(), &[name])
}

#[test]
fn it_returns_what_confluents_deserializers_return() {
    suite("test_objects").succeeds();
}

#[test]
fn it_follows_approvals_through_outages_forks_and_threads() {
    suite("test_approvals").succeeds();
}

#[test]
fn it_connects_with_confluents_settings() {
    suite("test_connection").succeeds();
}

#[test]
fn a_batch_is_an_arrow_table() {
    suite("test_tables").succeeds();
}

#[test]
fn it_converts_the_shared_cases_as_the_command_line_does() {
    let server = Server::on(&Database::sqlite());
    let cases = shared_cases(&server);
    suite("test_cases").env("CASES", cases.path()).env("REGISTRY", &server.url).succeeds();
}
