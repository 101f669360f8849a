//! The page of `pansa --help`, which groups the commands by what the user has come to do.

use std::fmt::Write;

use clap::Command;

/// Each heading, and its commands in the order in which one meets them.
const JOBS: [(&str, &[&str]); 4] = [
    ("Check your solution", &["check", "stress", "run", "add", "receive", "list", "library"]),
    ("Set a problem", &["new", "gen", "verify", "harden", "import", "export"]),
    ("Grade a class", &["grade", "merge", "setup"]),
    ("Set up pansa", &["doctor", "completions", "man", "schema"]),
];

/// clap has only one list of commands, so the groups go into the page's template.
pub fn with_commands_by_job(pansa: Command) -> Command {
    let heading = *pansa.get_styles().get_header();
    let literal = *pansa.get_styles().get_literal();
    let name_width = pansa.get_subcommands().map(|command| command.get_name().len()).max().unwrap_or(0);
    let mut template = String::from("{about}\n\n{usage-heading} {usage}\n\n");
    for (job, names) in JOBS {
        let _ = writeln!(template, "{heading}{job}:{heading:#}");
        for command in names.iter().filter_map(|name| pansa.find_subcommand(name)) {
            let name = command.get_name();
            let about = command.get_about().cloned().unwrap_or_default();
            let _ = writeln!(template, "  {literal}{name:name_width$}{literal:#}  {about}");
        }
        template.push('\n');
    }
    template
        .push_str("`pansa COMMAND --help` shows a command's options, and those that all commands share.{after-help}");
    pansa.help_template(template)
}
