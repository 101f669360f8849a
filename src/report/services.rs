//! One solution's result for other services: Markdown, GitHub, GitHub Classroom and Gradescope.

use base64::Engine;
use serde_json::{Value, json};

use super::{Page, check, failure, json};
use crate::batch::Report;
use crate::diagnostic::Error;
use crate::judge::TestResult;
use crate::text::{clip, visible};
use crate::verdict::Verdict;

/// GitHub drops a summary above 1 MiB, and a variable cannot hold much more than 128 KiB.
const MOST_LINES: usize = 1000;
const MOST_CLASSROOM_TESTS: usize = 200;

/// A result, or why there is none.
pub type Outcome<'a> = Result<&'a Report, &'a Error>;

pub fn page(outcome: Outcome<'_>) -> Page {
    let mut page = Page::of_width(100);
    match outcome {
        Ok(report) => check::whole(&mut page, report, true),
        Err(error) => super::error::show(&mut page, error),
    }
    page
}

pub fn title(outcome: Outcome<'_>) -> String {
    let Ok(report) = outcome else { return "Nothing could be judged".into() };
    let score = report.points().map_or("no score".into(), |points| check::fraction(points, report.score.max));
    format!("{}: {} ({}), {score}", report.problem, report.verdict, report.verdict.meaning())
}

pub fn markdown(outcome: Outcome<'_>) -> String {
    let escaped =
        |letter: char| if "\\`*_[]<>&#|~$@".contains(letter) { format!("&#{};", letter as u32) } else { letter.into() };
    let title: String = visible(title(outcome)).chars().map(escaped).collect();
    let text = page(outcome).plain();
    let lines: Vec<&str> = text.lines().collect();
    let body = lines[lines.len().saturating_sub(MOST_LINES)..].join("\n");
    // Longer than any run of backticks inside, so that nothing can end the block.
    let fence = "`".repeat(body.split(|letter| letter != '`').map(str::len).max().unwrap_or(0).max(2) + 1);
    format!("### {title}\n\n{fence}diff\n{body}\n{fence}\n")
}

/// The one workflow command that pansa prints.
pub fn annotation(outcome: Outcome<'_>) -> String {
    let data = |text: &str| crate::text::defuse_commands(&visible(text), "(").replace('%', "%25");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let (level, place, reason) = match outcome {
        Ok(report) if report.verdict == Verdict::Ac => ("notice", String::new(), "Every test passed.".into()),
        Ok(report) if report.solution.is_empty() => ("error", String::new(), report.reason()),
        Ok(report) => {
            ("error", format!("file={},", property(report.solution.trim_start_matches("./"))), report.reason())
        }
        Err(error) => ("error", String::new(), error.to_string()),
    };
    format!("::{level} {place}title={}::{}\n", property(&title(outcome)), data(&clip(&reason, 1000)))
}

fn status(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Ac => "pass",
        Verdict::Je | Verdict::Ambiguous => "error",
        _ => "fail",
    }
}

/// Base64 JSON for Classroom's reporter, which adds up the tests' scores: the last entry has them all.
pub fn classroom(outcome: Outcome<'_>) -> String {
    let entry = |name: &str, verdict, score: f64, message: &str| {
        let safe = |text: &str| crate::text::defuse_commands(&clip(&visible(text), 200), "(").into_owned();
        json!({"name": safe(name), "status": status(verdict), "score": score, "message": safe(message), "line_no": 0})
    };
    let (verdict, score, max) =
        outcome.map_or((Verdict::Je, None, 0.0), |report| (report.verdict, report.points(), report.score.max));
    let tests = outcome.iter().flat_map(|report| &report.tests).take(MOST_CLASSROOM_TESTS);
    let tests = tests.map(|test| entry(&test.name, test.verdict, 0.0, &format!("{} {}", test.verdict, test.message)));
    let whole =
        entry(&title(outcome), verdict, score.unwrap_or(0.0), &outcome.map_or_else(Error::to_string, Report::reason));
    let document = json!({"version": 1, "status": status(verdict), "max_score": max, "tests": tests.chain([whole]).collect::<Vec<_>>()});
    base64::engine::general_purpose::STANDARD.encode(document.to_string())
}

/// Without a mark it has no `score`, which Gradescope shows as a failure of the autograder, not as 0.
pub fn gradescope(outcome: Outcome<'_>) -> String {
    let test = |test: &TestResult| {
        let mut page = Page::of_width(100);
        if test.verdict.is_failure() {
            failure::show(&mut page, test, None);
        }
        let status = if test.verdict == Verdict::Ac { "passed" } else { "failed" };
        json!({"name": format!("{}: {}", test.name, test.verdict), "status": status, "output": page.plain(), "visibility": "visible"})
    };
    let mut page = Page::of_width(100);
    match outcome {
        Ok(report) => {
            check::details(&mut page, report);
            check::summary(&mut page, report);
        }
        Err(error) => super::error::show(&mut page, error),
    }
    let mut document = json!({
        "output": format!("{}\n{}", title(outcome), page.plain()),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
    });
    if let Some((report, points)) = outcome.ok().and_then(|report| Some((report, report.points()?))) {
        document["score"] = points.into();
        document["tests"] = Value::Array(report.tests.iter().map(test).collect());
    }
    json::text(&document)
}
