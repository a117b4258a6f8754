//! The `compound` program: one file for each command.

mod access;
#[cfg(feature = "kafka")]
mod bridge;
mod check;
mod clean;
mod completions;
mod config;
mod consumers;
mod conversion_schema;
mod data_file;
mod database;
mod deprecations;
mod describe;
mod destination;
mod diff;
mod embedding;
mod environment;
mod eval;
mod export_mapping;
mod failure;
mod gate_options;
mod impact;
mod infer;
#[cfg(feature = "kafka")]
mod kafka_options;
mod libraries;
mod llm;
mod map;
mod mapper_options;
mod mapping_source;
mod mappings;
mod matching;
mod models;
mod project;
mod record_source;
mod record_writer;
mod register;
mod remote;
mod sampled;
mod schema_source;
mod search;
mod serve;
mod service;
mod skip_ids;
mod stl;
mod terminal;
mod train;
mod transfer;
mod transform;
mod trial;
mod webhooks;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// A schema registry that maps records across renames, unit changes and restructurings.
#[derive(Parser)]
#[command(name = "compound", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Serve(serve::Serve),
    Check(check::Check),
    Register(register::Register),
    Config(config::Config),
    Diff(diff::Diff),
    Mappings(mappings::MappingsCommand),
    Consumers(consumers::Consumers),
    Impact(impact::Impact),
    Deprecations(deprecations::Deprecations),
    Search(search::Search),
    Webhooks(webhooks::Webhooks),
    Libraries(libraries::Libraries),
    #[command(subcommand)]
    Stl(stl::Stl),
    Describe(describe::Describe),
    Map(map::Map),
    Transform(transform::Transform),
    Trial(trial::Trial),
    ExportMapping(export_mapping::ExportMapping),
    #[cfg(feature = "kafka")]
    Bridge(bridge::Bridge),
    Eval(eval::Eval),
    Tune(eval::Tune),
    Infer(infer::Infer),
    Clean(clean::Clean),
    Train(train::Train),
    #[command(subcommand)]
    Models(models::StoredModels),
    Match(matching::Match),
    #[command(subcommand)]
    Access(access::Access),
    Import(transfer::Import),
    Export(transfer::Export),
    SkipIds(skip_ids::SkipIds),
    Completions(completions::Completions),
}

/// Every command and option, from which the manual's reference is generated.
pub fn definition() -> clap::Command {
    <Cli as clap::CommandFactory>::command()
}

/// Runs the command on the command line.
pub fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Serve(command) => command.run(),
        Command::Check(command) => command.run(),
        Command::Register(command) => command.run(),
        Command::Config(command) => command.run(),
        Command::Diff(command) => command.run(),
        Command::Mappings(command) => command.run(),
        Command::Consumers(command) => command.run(),
        Command::Impact(command) => command.run(),
        Command::Deprecations(command) => command.run(),
        Command::Search(command) => command.run(),
        Command::Webhooks(command) => command.run(),
        Command::Libraries(command) => command.run(),
        Command::Stl(command) => command.run(),
        Command::Describe(command) => command.run(),
        Command::Map(command) => command.run(),
        Command::Transform(command) => command.run(),
        Command::Trial(command) => command.run(),
        Command::ExportMapping(command) => command.run(),
        #[cfg(feature = "kafka")]
        Command::Bridge(command) => command.run(),
        Command::Eval(command) => command.run(),
        Command::Tune(command) => command.run(),
        Command::Infer(command) => command.run(),
        Command::Clean(command) => command.run(),
        Command::Train(command) => command.run(),
        Command::Models(command) => command.run(),
        Command::Match(command) => command.run(),
        Command::Access(command) => command.run(),
        Command::Import(command) => command.run(),
        Command::Export(command) => command.run(),
        Command::SkipIds(command) => command.run(),
        Command::Completions(command) => command.run(),
    };
    outcome.unwrap_or_else(|error| failure::failure(&error))
}
