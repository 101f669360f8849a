//! JUnit XML, as GitLab and Jenkins read it.

use std::io;
use std::time::Duration;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::{Page, check, failure};
use crate::batch::Report;
use crate::diagnostic::Error;
use crate::judge::TestResult;
use crate::text::{defuse_commands, visible};
use crate::verdict::Verdict;
use crate::workflow::verify::Verification;

pub struct Suite {
    name: String,
    cases: Vec<Case>,
}

struct Case {
    name: String,
    time: Duration,
    verdict: Verdict,
    message: String,
    /// From a [`Page`], which leaves no character that XML forbids.
    details: String,
}

impl Case {
    fn new(name: &str, verdict: Verdict, message: &str, describe: impl FnOnce(&mut Page)) -> Self {
        let mut page = Page::of_width(120);
        if verdict.is_failure() {
            describe(&mut page);
        }
        Self {
            name: name.to_owned(),
            time: Duration::ZERO,
            verdict,
            message: message.to_owned(),
            details: page.plain(),
        }
    }

    fn element(&self) -> Option<&'static str> {
        match self.verdict {
            Verdict::Ac => None,
            Verdict::Skip => Some("skipped"),
            Verdict::Je | Verdict::Ambiguous => Some("error"),
            _ => Some("failure"),
        }
    }
}

pub fn check(report: &Report) -> Suite {
    let case = |test: &TestResult| Case {
        time: test.measured.map(|measured| measured.cpu).unwrap_or_default(),
        ..Case::new(&test.name, test.verdict, &test.message, |page| match report.deciding_test() {
            Some(deciding) if deciding.name == test.name => check::details(page, report),
            _ => failure::show(page, test, None),
        })
    };
    let mut cases: Vec<Case> = report.tests.iter().map(case).collect();
    if cases.is_empty() {
        cases.push(Case::new("build", report.verdict, &report.message, |page| check::details(page, report)));
    }
    Suite { name: report.problem.clone(), cases }
}

pub fn verify(found: &Verification) -> Suite {
    let verdict = |is_fine, broke| {
        if is_fine {
            Verdict::Ac
        } else if broke {
            Verdict::Je
        } else {
            Verdict::Wa
        }
    };
    let solutions = found.rows.iter().map(|row| {
        let verdict = verdict(row.faults.is_empty(), row.report.verdict == Verdict::Je);
        Case::new(&row.report.solution, verdict, &format!("got {}", row.report.verdict), |page| {
            check::details(page, &row.report)
        })
    });
    let whole =
        Case::new("the problem", verdict(found.faults.is_empty(), found.broke), &found.faults.join("; "), |_| ());
    Suite { name: found.problem.clone(), cases: solutions.chain([whole]).collect() }
}

pub fn error(error: &Error) -> Suite {
    Suite {
        name: "pansa".into(),
        cases: vec![Case::new("judging", Verdict::Je, &error.to_string(), |page| super::error::show(page, error))],
    }
}

pub fn text(suites: &[Suite]) -> io::Result<Vec<u8>> {
    let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites")
        .write_inner_content(|xml| suites.iter().try_for_each(|suite| write_suite(xml, suite)))?;
    let mut bytes = xml.into_inner();
    bytes.push(b'\n');
    Ok(bytes)
}

/// Reports are often printed into a CI log.
fn attribute(text: &str) -> String {
    defuse_commands(&visible(text), "\\x5b").into_owned()
}

fn seconds(time: Duration) -> String {
    format!("{:.3}", time.as_secs_f64())
}

fn write_suite(xml: &mut Writer<Vec<u8>>, suite: &Suite) -> io::Result<()> {
    let (name, time) = (attribute(&suite.name), seconds(suite.cases.iter().map(|case| case.time).sum()));
    let count = |element| suite.cases.iter().filter(|case| case.element() == Some(element)).count().to_string();
    let counts = [
        ("tests", suite.cases.len().to_string()),
        ("failures", count("failure")),
        ("errors", count("error")),
        ("skipped", count("skipped")),
    ];
    let element = xml.create_element("testsuite").with_attributes([("name", &*name), ("time", &*time)]);
    let element = element.with_attributes(counts.iter().map(|(key, value)| (*key, value.as_str())));
    element.write_inner_content(|xml| suite.cases.iter().try_for_each(|case| write_case(xml, &name, case))).map(drop)
}

fn write_case(xml: &mut Writer<Vec<u8>>, suite: &str, case: &Case) -> io::Result<()> {
    let element = xml.create_element("testcase").with_attributes([
        ("classname", suite),
        ("name", &*attribute(&case.name)),
        ("time", &*seconds(case.time)),
    ]);
    let Some(status) = case.element() else { return element.write_empty().map(drop) };
    let (kind, message) = (case.verdict.to_string(), attribute(&case.message));
    let write_status = |xml: &mut Writer<Vec<u8>>| {
        xml.create_element(status)
            .with_attributes([("type", &*kind), ("message", &*message)])
            .write_text_content(BytesText::new(&case.details))
            .map(drop)
    };
    element.write_inner_content(write_status).map(drop)
}
