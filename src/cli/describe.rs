//! `pansa completions`, `pansa man` and `pansa schema`: pansa described for other programs.

use std::io::{self, Write};

use clap::{Args, Command};

use super::Exit;
use super::output::unless_reader_left;
use crate::diagnostic::{IoResultExt, Result};
use crate::report::schema::SchemaKind;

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
    document: SchemaKind,
}

fn print(text: &[u8]) -> Result<Exit> {
    unless_reader_left(io::stdout().write_all(text))?;
    Ok(Exit::Accepted)
}

impl CompletionsArgs {
    pub(super) fn run(&self, mut pansa: Command) -> Result<Exit> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut pansa, "pansa", &mut script);
        print(&script)
    }
}

impl ManArgs {
    pub(super) fn run(&self, pansa: &Command) -> Result<Exit> {
        print(&manual_page(pansa).failed_to("make the manual page")?)
    }
}

/// One page, with a section for each command.
fn manual_page(pansa: &Command) -> io::Result<Vec<u8>> {
    let mut roff = Vec::new();
    let page = clap_mangen::Man::new(pansa.clone());
    page.render_title(&mut roff)?;
    page.render_name_section(&mut roff)?;
    page.render_synopsis_section(&mut roff)?;
    page.render_options_section(&mut roff)?;
    let overview = pansa.get_after_help().cloned().unwrap_or_default();
    write_section(&mut roff, "OVERVIEW", &overview.to_string())?;
    for command in pansa.get_subcommands() {
        let name = format!("pansa {}", command.get_name());
        let help = command.clone().bin_name(&name).term_width(72).render_long_help();
        write_section(&mut roff, &name.to_uppercase(), &help.to_string())?;
    }
    Ok(roff)
}

/// Writes a section whose lines appear exactly as they are.
fn write_section(roff: &mut Vec<u8>, title: &str, text: &str) -> io::Result<()> {
    writeln!(roff, ".SH \"{title}\"\n.nf")?;
    for line in text.lines() {
        let escaped = line.replace('\\', "\\e").replace('-', "\\-").replace('\'', "\\(aq").replace('…', "...");
        // `\&` keeps a line that begins with a dot from being read as a request.
        writeln!(roff, "\\&{escaped}")?;
    }
    writeln!(roff, ".fi")
}

impl SchemaArgs {
    pub(super) fn run(&self) -> Result<Exit> {
        print(format!("{:#}\n", self.document.schema().as_value()).as_bytes())
    }
}
