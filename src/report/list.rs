//! `pansa list` on a terminal.

use super::{Page, failure, style};
use crate::judge::Preview;
use crate::problem::Problem;
use crate::text::{count, pad, width};
use crate::units::{Size, Time};

/// A sample test, as it is shown under a problem's statement.
pub struct SamplePreview {
    pub name: String,
    pub input: Preview,
    pub answer: Preview,
}

/// Shows a line for each problem, with its id, its title and its limits.
pub fn table(page: &mut Page, problems: &[Problem]) {
    let id_width = problems.iter().map(|problem| width(&problem.id)).max().unwrap_or(0);
    let title_width = problems.iter().map(|problem| width(title(problem))).max().unwrap_or(0);
    for problem in problems {
        page.line(&[
            (style::BOLD, &pad(&problem.id, id_width + 2)),
            (style::PLAIN, &pad(title(problem), title_width + 2)),
            (style::DIM, &limits_and_test_count(problem)),
        ]);
    }
}

/// Shows one problem in full: its limits, where it comes from, its statement in Markdown, and its samples.
pub fn statement(page: &mut Page, problem: &Problem, statement: Option<&str>, samples: &[SamplePreview]) {
    page.line(&[(style::BOLD, &problem.id), (style::PLAIN, &format!("  {}", limits_and_test_count(problem)))]);
    if let Some(source) = &problem.published_at {
        page.paragraph((style::PLAIN, ""), style::DIM, source);
    }
    page.blank();
    for block in statement.unwrap_or_default().split("\n\n") {
        show_markdown_block(page, block);
        page.blank();
    }
    for sample in samples {
        failure::show_preview(page, &format!("{} input", sample.name), &sample.input);
        failure::show_preview(page, &format!("{} answer", sample.name), &sample.answer);
    }
}

fn title(problem: &Problem) -> &str {
    problem.title.as_deref().unwrap_or_default()
}

/// Writes a text like `2 s, 256 MiB, 10 tests`, with the limits for a language that has none of its own.
fn limits_and_test_count(problem: &Problem) -> String {
    let limits = problem.limits.of("");
    format!("{}, {}, {}", Time(limits.time), Size(limits.memory), count(problem.tests.len(), "test"))
}

/// Prose flows to the terminal's width, while headings, lists, tables and code keep their lines.
fn show_markdown_block(page: &mut Page, block: &str) {
    let text = if block.lines().all(is_prose) { block.trim_end().replace('\n', " ") } else { block.to_owned() };
    let is_heading = block.starts_with('#');
    let text_style = if is_heading { style::BOLD } else { style::PLAIN };
    page.paragraph((style::PLAIN, ""), text_style, &text);
}

fn is_prose(line: &str) -> bool {
    let starts_with_markup = line.starts_with([' ', '-', '|', '`', '#', '*']);
    let is_numbered_item = line.starts_with(|letter: char| letter.is_ascii_digit()) && line.contains(". ");
    !starts_with_markup && !is_numbered_item
}
