//! `pansa library`

use clap::{Args, Subcommand};

use super::{Exit, Options, Output};
use crate::batch::Event;
use crate::diagnostic::Result;
use crate::locate::{LibraryOrigin, ProblemLibrary};
use crate::report::list::{self as view, LibrarySummary};
use crate::report::{Page, json, style};
use crate::text::count;
use crate::workflow::library;

/// Add a collection of problems, which `check` then finds by number
#[derive(Args)]
#[command(after_help = "\
Examples:
  pansa library add https://github.com/testcase-ac/testcase-ac
  pansa library add course/problems --name course
  pansa library update")]
pub struct LibraryArgs {
    #[command(subcommand)]
    action: Option<LibraryAction>,
}

#[derive(Subcommand)]
enum LibraryAction {
    /// Clone a repository with git, or use a folder where it is
    Add {
        #[arg(value_name = "PATH_OR_GIT_URL")]
        source: String,
        /// What to call it [default: the last part of its address]
        #[arg(long)]
        name: Option<String>,
    },
    /// Show the libraries, in the order in which they are searched
    List,
    /// Fetch the newest state of cloned libraries
    Update {
        /// [default: all]
        names: Vec<String>,
    },
    /// Delete a clone, or stop using a folder
    Remove { name: String },
}

impl LibraryArgs {
    pub(super) fn run(&self, options: &Options, output: &Output) -> Result<Exit> {
        let known = options.libraries();
        match self.action.as_ref().unwrap_or(&LibraryAction::List) {
            LibraryAction::Add { source, name } => {
                output.progress.update(&Event::Working(&format!("adding {source}")));
                let added = library::add(source, name.as_deref(), &known)?;
                let problems = count(added.entries().len(), "problem");
                output.say(style::GOOD.bold(), &format!("added {}, with {problems}", added.name));
                output.say(style::PLAIN, "`pansa list WORDS` searches their titles, and `pansa check FILE` goes by the number in a file's name.");
            }
            LibraryAction::List => {
                let mut page = Page::new();
                view::libraries(&mut page, &summaries(&known));
                output.show(&mut page);
            }
            LibraryAction::Update { names } => update(names, &known, output)?,
            LibraryAction::Remove { name } => {
                library::remove(library::named(name, &known)?)?;
                output.say(style::GOOD.bold(), &format!("removed {name}"));
            }
        }
        output.export_json(|| json::libraries(&summaries(&options.libraries())))?;
        Ok(Exit::Accepted)
    }
}

fn update(names: &[String], known: &[ProblemLibrary], output: &Output) -> Result<()> {
    let mut chosen = names.iter().map(|name| library::named(name, known)).collect::<Result<Vec<_>>>()?;
    if names.is_empty() {
        chosen.extend(known);
    }
    if chosen.is_empty() {
        output.say(style::PLAIN, "there is no library to update");
    }
    for library in chosen {
        let name = &library.name;
        output.progress.update(&Event::Working(&format!("updating {name}")));
        if library.origin != LibraryOrigin::Cloned {
            output.say(style::PLAIN, &format!("{name} is a folder of your own, which pansa uses as it is"));
        } else if library::update(library)? {
            output.say(
                style::GOOD.bold(),
                &format!("updated {name}, which has {}", count(library.entries().len(), "problem")),
            );
        } else {
            output.say(style::PLAIN, &format!("{name} is up to date"));
        }
    }
    Ok(())
}

fn summaries(libraries: &[ProblemLibrary]) -> Vec<LibrarySummary> {
    let summary = |library: &ProblemLibrary| LibrarySummary {
        name: library.name.clone(),
        path: library.path.canonicalize().unwrap_or_else(|_| library.path.clone()),
        address: library::address_of(library),
        problems: library.entries().len(),
    };
    libraries.iter().map(summary).collect()
}
