//! Notices when a first-year program fails a test although its result may be right, so that a teacher can look at it.
//!
//! A near miss never changes a verdict. Each is proved by judging the same output again with one demand less.

use super::output::judge_output;
use super::result::{Judgement, RunData};
use crate::blob::Blob;
use crate::compare::{CompareRules, Ignore, SearchMode};
use crate::diagnostic::{IoResultExt, Result};
use crate::exec::Status;
use crate::problem::{Criteria, Problem};
use crate::verdict::Verdict;

/// Only so much of an output is judged again. A program that never stops asking has printed its result by then.
const MAX_BYTES: u64 = 64 * 1024;

/// Says what alone stands between this failed run and a pass, if it is something small.
pub fn describe(
    problem: &Problem,
    run_data: &RunData,
    criteria: Criteria<'_>,
    judgement: &Judgement,
    status: Status,
) -> Result<Option<String>> {
    let rules = criteria.rules;
    let output = run_data.output.copy_prefix(MAX_BYTES).failed_to("read the output")?;
    let passes = |output: &Blob, rules: CompareRules| -> Result<bool> {
        let mut again = RunData { output: output.clone(), ..run_data.clone() };
        Ok(judge_output(problem, &mut again, Criteria { rules, ..criteria })?.verdict == Verdict::Ac)
    };
    // An empty answer is met by a program that does nothing.
    if run_data.answer.is_empty() {
        return Ok(None);
    }
    let is_whole = output.len() == run_data.output.len();
    let has_right_code = matches!(status, Status::Exited(code) if criteria.exit.allows(code));
    let is_endless = matches!(judgement.verdict, Verdict::Tle | Verdict::Ole);
    if !is_whole && !is_endless {
        return Ok(None);
    }
    if passes(&output, rules)? {
        let what = if is_endless {
            "the output has the right result, but the program does not end; does it ask for more input than there is?"
        } else {
            "the output is right, but not the way in which the program ends"
        };
        return Ok(Some(what.to_owned()));
    }
    if !has_right_code || !matches!(judgement.verdict, Verdict::Wa | Verdict::Pe) {
        return Ok(None);
    }

    let printed = super::output::whole(&output)?;
    let both_streams = Blob::Memory([printed.as_slice(), &run_data.stderr].join(&b'\n'));
    if !run_data.stderr.is_empty() && rules.search.is_some() && passes(&both_streams, rules)? {
        return Ok(Some("what was looked for is on stderr, and only stdout counts as the output".to_owned()));
    }
    if !criteria.never.is_empty()
        && let Some(end_of_prompt) = printed.iter().rposition(|byte| b":?>".contains(byte))
        && passes(&Blob::from(&printed[end_of_prompt + 1..]), rules)?
    {
        return Ok(Some(
            "the result is right, and the text that must not be printed is only in a prompt or a label".to_owned(),
        ));
    }
    for (what, milder) in milder_rules(rules) {
        if milder != rules && passes(&output, milder)? {
            return Ok(Some(format!("the output is right but for {what}")));
        }
    }
    Ok(None)
}

/// Rules that forgive more than `rules`, each with what it forgives.
fn milder_rules(rules: CompareRules) -> [(&'static str, CompareRules); 5] {
    let ignoring = |ignore: Ignore| CompareRules { ignore, ..rules };
    let can_have_tolerance = rules.search != Some(SearchMode::Regex) && rules.kattis.is_none();
    let tolerance = if can_have_tolerance { rules.tolerance.or(Some(0.0)) } else { None };
    let everything = Ignore { case: true, spaces: true, punctuation: true };
    [
        ("how a number is written, such as 5.0 for 5", CompareRules { tolerance, ..rules }),
        ("its spaces", ignoring(Ignore { spaces: true, ..rules.ignore })),
        ("its capital and small letters", ignoring(Ignore { case: true, ..rules.ignore })),
        ("its punctuation", ignoring(Ignore { punctuation: true, ..rules.ignore })),
        ("its form: case, spaces, punctuation or decimals", CompareRules { tolerance, ..ignoring(everything) }),
    ]
}
