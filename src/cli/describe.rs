//! `pansa completions`, `pansa man` and `pansa schema`: pansa described for other programs.

use std::io::{self, Write};

use clap::{Args, CommandFactory};

use super::{Arguments, Exit};
use crate::diagnostic::{IoResultExt, Result};
use crate::report::schema::Document;

/// Print a script that makes a shell complete pansa's commands
#[derive(Args)]
#[command(after_help = "\
Examples:
  pansa completions bash > ~/.local/share/bash-completion/completions/pansa
  pansa completions zsh > ~/.zfunc/_pansa
  pansa completions fish > ~/.config/fish/completions/pansa.fish")]
pub struct CompletionsArgs {
    shell: clap_complete::Shell,
}

/// Print the manual page
#[derive(Args)]
#[command(after_help = "\
Examples:
  pansa man > ~/.local/share/man/man1/pansa.1")]
pub struct ManArgs {}

/// Print the JSON Schema of problem.toml, or of a command's JSON
#[derive(Args)]
#[command(after_help = "\
Examples:
  pansa schema problem
  pansa schema check")]
pub struct SchemaArgs {
    document: Document,
}

fn print(fill: impl FnOnce(&mut Vec<u8>) -> io::Result<()>) -> Result<Exit> {
    let mut text = Vec::new();
    match fill(&mut text).and_then(|()| io::stdout().write_all(&text)) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error).cannot("write", "stdout".as_ref()),
        _ => Ok(Exit::Accepted),
    }
}

impl CompletionsArgs {
    pub(super) fn run(&self) -> Result<Exit> {
        print(|text| {
            clap_complete::generate(self.shell, &mut Arguments::command(), "pansa", text);
            Ok(())
        })
    }
}

impl ManArgs {
    /// One page, with a section for each command.
    pub(super) fn run(&self) -> Result<Exit> {
        print(|text| {
            let whole = Arguments::command();
            let page = clap_mangen::Man::new(whole.clone());
            [
                clap_mangen::Man::render_title,
                clap_mangen::Man::render_name_section,
                clap_mangen::Man::render_synopsis_section,
                clap_mangen::Man::render_options_section,
            ]
            .iter()
            .try_for_each(|section| section(&page, text))?;
            for command in [&whole].into_iter().chain(whole.get_subcommands()) {
                let is_whole = command.get_name() == whole.get_name();
                let name = if is_whole { "pansa".to_owned() } else { format!("pansa {}", command.get_name()) };
                let help = match is_whole {
                    true => command.get_after_help().cloned().unwrap_or_default(),
                    false => command.clone().bin_name(&name).term_width(72).render_long_help(),
                };
                writeln!(text, ".SH \"{}\"\n.nf", if is_whole { "OVERVIEW".into() } else { name.to_uppercase() })?;
                for line in help.to_string().lines() {
                    writeln!(
                        text,
                        "\\&{}",
                        line.replace('\\', "\\e").replace('-', "\\-").replace('\'', "\\(aq").replace('…', "...")
                    )?;
                }
                writeln!(text, ".fi")?;
            }
            Ok(())
        })
    }
}

impl SchemaArgs {
    pub(super) fn run(&self) -> Result<Exit> {
        print(|text| writeln!(text, "{:#}", self.document.schema().as_value()))
    }
}
