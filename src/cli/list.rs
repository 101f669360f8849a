//! `pansa list`

use std::path::PathBuf;

use clap::Args;

use super::{Exit, Options, Output};
use crate::blob::Blob;
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::exec::Isolation;
use crate::judge::Preview;
use crate::problem::{Problem, Test};
use crate::report::list::{self as view, SamplePreview};
use crate::report::{Page, json};
use crate::text::{Ending, TextFormat, quote};
use crate::workflow::list;
use crate::workflow::package::ProgramsNeeded;

/// List or search the problems at hand, or show one with its samples
#[derive(Args)]
#[command(after_help = "\
Examples:
  pansa list
  pansa list 2342
  pansa list dance revolution")]
pub struct ListArgs {
    /// An id or a problem's folder; or words that a title must have
    #[arg(value_name = "ID_OR_WORDS")]
    words: Vec<PathBuf>,
}

impl ListArgs {
    pub(super) fn run(&self, options: &Options, output: &Output) -> Result<Exit> {
        let toolchains = options.toolchains(Isolation::Auto)?;
        let finder = options.finder(&toolchains);
        let mut unknown_id = None;
        if let [named] = &self.words[..] {
            unknown_id = if named.exists() { None } else { finder.catalogue.require(&named.to_string_lossy()).err() };
            if unknown_id.is_none() {
                let found = finder.find(Some(named), None)?;
                let problem = options.make_ready(&toolchains, output, found, ProgramsNeeded::WithoutMadeTests)?;
                return show_one(&problem, output);
            }
        }

        let words: Vec<String> = self.words.iter().map(|word| word.to_string_lossy().into_owned()).collect();
        let listing = list::search(&finder, &words.join(" "), options.jobs())?;
        for warning in &listing.warnings {
            output.warn(warning);
        }
        if listing.problems.is_empty() {
            let no_title = || Error::input(format!("no title has the words {}", quote(words.join(" "))));
            return Err(unknown_id.unwrap_or_else(no_title));
        }
        let mut page = Page::new();
        view::table(&mut page, &listing.problems);
        output.show(&mut page);
        output.export_json(|| json::list(&listing.problems))?;
        Ok(Exit::Accepted)
    }
}

fn show_one(problem: &Problem, output: &Output) -> Result<Exit> {
    let statement = problem.statement()?;
    let answered_samples = problem.tests.iter().filter(|test| test.is_sample() && test.answer.is_some());
    let samples = answered_samples.map(|test| sample(test, problem)).collect::<Result<Vec<_>>>()?;
    let mut page = Page::new();
    view::statement(&mut page, problem, statement.as_deref(), &samples);
    output.show(&mut page);
    output.export_json(|| json::statement(problem, statement.as_deref(), &samples))?;
    Ok(Exit::Accepted)
}

fn sample(test: &Test, problem: &Problem) -> Result<SamplePreview> {
    let format = TextFormat { ending: Ending::Keep, ..problem.test_format() };
    let preview = |text: Blob| Preview::in_full(&text).cannot("read", &test.input);
    let answer = test.read_clean_answer(format)?;
    Ok(SamplePreview {
        name: test.name.clone(),
        input: preview(test.read_input(format)?.text)?,
        answer: preview(answer)?,
    })
}
