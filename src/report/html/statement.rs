//! A problem's statement as one page, with its limits, its groups and its samples.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use math_core::{LatexToMathML, MathDisplay};
use maud::{Markup, PreEscaped, html};
use pulldown_cmark::{Event, Tag};

use super::document::document;
use crate::blob::Blob;
use crate::diagnostic::{IoResultExt, Result};
use crate::export::{Statement, StatementImage};
use crate::judge::Score;
use crate::problem::{Problem, Test};
use crate::report::labels;
use crate::text::{quote, visible};
use crate::units::{MIB, Size, Time};

/// Returns the page, and a sentence for each thing that is missing from it.
pub fn statement(problem: &Problem) -> Result<(String, Vec<String>)> {
    let statement = Statement::read(problem)?;
    let mut losses = statement.losses.clone();
    let text = statement_text(&statement, &mut losses);
    let samples = problem.tests.iter().filter(|test| test.is_sample()).map(|test| sample(problem, test));
    let samples = samples.collect::<Result<Vec<Markup>>>()?;
    let content = html! {
        div.statement {
            (limits(problem)) "\n"
            (text)
            (groups(problem))
            @for (index, sample) in samples.iter().enumerate() {
                h2 { "Sample " (index + 1) } (sample) "\n"
            }
        }
    };
    Ok((document(&statement.title, content).into_string() + "\n", losses))
}

/// The Markdown as HTML. It has no HTML of the setter's, and links only to the web.
fn statement_text(statement: &Statement, losses: &mut Vec<String>) -> Markup {
    let converter = LatexToMathML::default();
    let mut formula = |latex: &str, display: MathDisplay| match converter.convert_with_local_state(latex, display) {
        Ok(converted) => Event::InlineHtml(converted.mathml.into()),
        Err(_) => {
            losses.push(format!("the formula {} is shown as it is written", quote(latex)));
            Event::Code(latex.to_owned().into())
        }
    };
    let events = statement.events.iter().cloned().map(|event| match event {
        Event::InlineMath(latex) => formula(&latex, MathDisplay::Inline),
        Event::DisplayMath(latex) => formula(&latex, MathDisplay::Block),
        Event::Start(Tag::Image { link_type, dest_url, title, id }) => {
            let dest_url = statement.images.get(&*dest_url).map(data_address).unwrap_or_default().into();
            Event::Start(Tag::Image { link_type, dest_url, title, id })
        }
        Event::Start(Tag::Link { link_type, dest_url, title, id }) => {
            let is_on_the_web = ["https://", "http://"].iter().any(|start| dest_url.starts_with(start));
            Event::Start(Tag::Link {
                link_type,
                dest_url: if is_on_the_web { dest_url } else { "#".into() },
                title,
                id,
            })
        }
        other => other,
    });
    let mut text = String::new();
    pulldown_cmark::html::push_html(&mut text, events);
    PreEscaped(text)
}

fn data_address(image: &StatementImage) -> String {
    format!("data:{};base64,{}", image.media_type, BASE64_STANDARD.encode(&image.bytes))
}

fn limits(problem: &Problem) -> Markup {
    let text_for = |language: &str| {
        let limits = problem.limits.of(language);
        format!("{} of time and {} of memory", Time(limits.time), Size(limits.memory))
    };
    let files = &problem.io_files;
    html! {
        p.dim {
            "Each test allows " (text_for("")) "."
            @for language in problem.limits.languages.keys() { " In " (language) " it allows " (text_for(language)) "." }
            @if let Some(input) = &files.input { " The input is in the file " code { (input) } "." }
            @if let Some(output) = &files.output { " The output goes into the file " code { (output) } "." }
        }
    }
}

fn groups(problem: &Problem) -> Markup {
    let worth = Score::zero(problem).groups;
    html! {
        @if problem.groups.len() > 1 {
            h2 { "Scoring" }
            table {
                tr { th { "Group" } th { "Points" } th { "Further limits" } }
                @for (group, worth) in problem.groups.iter().zip(&worth) {
                    @let limits: Vec<String> = group.narrowings.iter().map(|narrowing| <[&str; 2]>::from(narrowing.as_pair()).join(": ")).collect();
                    tr {
                        td { (visible(&group.name)) }
                        td { (labels::points(Some(worth.max_score).filter(|points| points.is_finite()))) }
                        td { (visible(limits.join(", "))) }
                    } "\n"
                }
            }
        }
    }
}

fn sample(problem: &Problem, test: &Test) -> Result<Markup> {
    let format = problem.test_format();
    let text_of = |text: Blob| -> Result<String> {
        let bytes = text.slice(0, MIB as usize).cannot("read", &test.input)?;
        let lines: Vec<String> = String::from_utf8_lossy(&bytes).lines().map(visible).collect();
        let rest = if text.len() > MIB { "\n…" } else { "" };
        Ok(lines.join("\n") + rest)
    };
    let (input, answer) = (text_of(test.read_input(format)?.text)?, text_of(test.read_clean_answer(format)?)?);
    Ok(html! {
        @if !test.options.args.is_empty() { p { "Arguments: " code { (visible(test.options.args.join(" "))) } } }
        div.panels {
            // A browser drops a line break that comes first in a `pre`, so each gets one to drop.
            section { h3 { "Input" } pre { "\n" (input) } }
            section { h3 { "Output" } pre { "\n" (answer) } }
        }
    })
}
