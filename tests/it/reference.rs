//! The pages of the manual that are generated from the code. `UPDATE_GENERATED=1` rewrites them.

use std::fs;

use compound::compat::Rule;
use compound::schema::Format;
use compound::stl::MistakeKind;

use crate::support::root;

#[track_caller]
fn assert_is_current(page: &str, body: &str) {
    let text = format!("<!-- Generated from the code by tests/it/reference.rs. -->\n\n{body}");
    if std::env::var_os("UPDATE_GENERATED").is_some() {
        fs::write(root().join(page), &text).unwrap();
    }
    let committed = fs::read_to_string(root().join(page)).unwrap();
    assert!(committed == text, "{page} is out of date: run the tests with UPDATE_GENERATED=1");
}

fn table<'a>(heading: &str, rows: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    let rows = String::from_iter(rows.map(|(name, text)| format!("| `{name}` | {text} |\n")));
    format!("| {heading} |\n|---|---|\n{rows}")
}

#[test]
fn the_page_of_rules_has_every_rule_and_every_mistake() {
    let mut page = String::from(
        "# Rules and error codes\n\n\
         A [compatibility check](schemas.md) asks whether a **reader** schema can read the records of a **writer** schema. Each\n\
         refusal names one of the rules below and the path of the place. Under BACKWARD the new version is the reader, and under\n\
         FORWARD the old one is.\n",
    );
    let sections = [
        ("Any format", None),
        ("Avro", Some(Format::Avro)),
        ("Protobuf", Some(Format::Protobuf)),
        ("JSON Schema", Some(Format::Json)),
    ];
    for (title, format) in sections {
        let rules = Rule::ALL.iter().filter(|rule| rule.format() == format);
        let rows = table("Rule | Refused when", rules.map(|it| (it.name(), it.description())));
        page += &format!("\n## {title}\n\n{rows}");
    }
    page += "\n## Mistakes in STL\n\nThe [checker](stl.md#what-the-checker-enforces) gives each mistake in a mapping one of these codes.\n\n";
    page +=
        &table("Code | Meaning", MistakeKind::ALL.iter().map(|it| (it.code(), it.description())));
    assert_is_current("docs/rules.md", &page);
}

/// Only this build has every command.
#[cfg(feature = "kafka")]
mod commands {
    use clap::{Arg, Command};

    #[test]
    fn the_reference_has_every_command_and_option() {
        let mut program = compound::cli::definition().disable_help_subcommand(true);
        program.build();
        let (mut index, mut sections) = (String::new(), String::new());
        for command in runnable(&program) {
            let (name, about) =
                (command.get_bin_name().unwrap(), cell(command.get_about().unwrap()));
            index += &format!("| [`{name}`](#{}) | {about} |\n", name.replace(' ', "-"));
            sections += &section(name, command);
        }
        let page = format!(
            "# Commands\n\n`compound COMMAND --help` prints the same. An option wins over its environment variable.\n\n\
             | Command | Does |\n|---|---|\n{index}{sections}"
        );
        super::assert_is_current("docs/commands.md", &page);
    }

    fn runnable(command: &Command) -> Vec<&Command> {
        if command.has_subcommands() {
            command.get_subcommands().flat_map(runnable).collect()
        } else {
            vec![command]
        }
    }

    fn section(name: &str, command: &Command) -> String {
        let about = command.get_long_about().or(command.get_about()).unwrap();
        let usage = command.clone().render_usage().to_string();
        let arguments =
            command.get_arguments().filter(|it| !it.is_hide_set() && it.get_id() != "help");
        let rows = String::from_iter(arguments.map(row));
        let usage = usage.trim_start_matches("Usage: ");
        format!(
            "\n## {name}\n\n{about}\n\n```text\n{usage}\n```\n\n| Argument | Meaning |\n|---|---|\n{rows}"
        )
    }

    fn row(argument: &Arg) -> String {
        let code = |text: &str| format!("`{text}`");
        let help = argument.get_help().map(|it| format!("{}.", cell(it).trim_end_matches('.')));
        let mut sentences = Vec::from_iter(help);
        if argument.get_action().takes_values() {
            let values =
                Vec::from_iter(argument.get_possible_values().iter().map(|it| code(it.get_name())));
            if !values.is_empty() && !argument.is_hide_possible_values_set() {
                sentences.push(format!("One of {}.", values.join(", ")));
            }
            let default = argument.get_default_values().first();
            sentences.extend(
                default.map(|it| format!("The default is {}.", code(&it.to_string_lossy()))),
            );
        }
        sentences
            .extend(argument.get_env().map(|it| format!("Also {}.", code(&it.to_string_lossy()))));
        let short = argument.get_short().filter(|_| argument.get_long().is_some());
        let short = short.map(|it| format!("`-{it}`, ")).unwrap_or_default();
        format!("| {short}`{}` | {} |\n", cell(argument), sentences.join(" "))
    }

    fn cell(text: impl ToString) -> String {
        text.to_string().replace('|', "\\|")
    }
}
