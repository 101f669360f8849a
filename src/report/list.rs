//! `pansa list` on a terminal.

use super::{Page, failure, style};
use crate::judge::Preview;
use crate::problem::Problem;
use crate::text::{count, pad, width};
use crate::units::{Size, Time};

pub struct Sample {
    pub name: String,
    pub input: Preview,
    pub answer: Preview,
}

fn facts(problem: &Problem) -> String {
    let limits = problem.limits.of("");
    format!("{}, {}, {}", Time(limits.time), Size(limits.memory), count(problem.tests.len(), "test"))
}

pub fn table(page: &mut Page, problems: &[Problem]) {
    let title = |problem: &Problem| problem.title.clone().unwrap_or_default();
    let id_width = problems.iter().map(|problem| width(&problem.id)).max().unwrap_or(0);
    let title_width = problems.iter().map(|problem| width(&title(problem))).max().unwrap_or(0);
    for problem in problems {
        page.line(&[
            (style::BOLD, &pad(&problem.id, id_width + 2)),
            (style::PLAIN, &pad(&title(problem), title_width + 2)),
            (style::DIM, &facts(problem)),
        ]);
    }
}

pub fn statement(page: &mut Page, problem: &Problem, statement: Option<&str>, samples: &[Sample]) {
    page.line(&[(style::BOLD, &problem.id), (style::PLAIN, &format!("  {}", facts(problem)))]);
    problem.source.iter().for_each(|source| page.paragraph((style::PLAIN, ""), style::DIM, source));
    page.blank();
    for block in statement.unwrap_or_default().split("\n\n") {
        // Prose flows to the terminal's width; lists, tables and code keep their lines.
        let is_prose = block.lines().all(|line| {
            !line.starts_with([' ', '-', '|', '`', '#', '*'])
                && !line.starts_with(|it: char| it.is_ascii_digit() && line.contains(". "))
        });
        let text = if is_prose { block.trim_end().replace('\n', " ") } else { block.to_owned() };
        page.paragraph((style::PLAIN, ""), if block.starts_with('#') { style::BOLD } else { style::PLAIN }, &text);
        page.blank();
    }
    for sample in samples {
        failure::show_preview(page, &format!("{} input", sample.name), &sample.input);
        failure::show_preview(page, &format!("{} answer", sample.name), &sample.answer);
    }
}
