//! Sees that the validators and the checker refuse what `[[refuse]]` lists.

use crate::blob::Blob;
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::judge::{Judge, TestData, TestRunner, Validity};
use crate::problem::{Problem, Refusal, Refused};
use crate::text;
use crate::verdict::Verdict;

/// A sentence for each entry that is not refused.
pub fn faults(judge: &Judge<'_>) -> Result<Vec<String>> {
    let mut runner = judge.runner();
    let mut faults = Vec::new();
    for Refusal { place, what } in &judge.problem.refusals {
        faults.extend(fault(&mut runner, what)?.map(|fault| format!("{place}: {fault}")));
    }
    Ok(faults)
}

fn fault(runner: &mut TestRunner<'_>, refused: &Refused) -> Result<Option<String>> {
    let problem = runner.judge.problem;
    let (data, output) = match refused {
        Refused::Input(input) => {
            let is_valid = matches!(runner.validate(&data_of(problem, input)?)?, Validity::Valid);
            return Ok(is_valid.then(|| "this input must be refused, but is taken as valid".into()));
        }
        Refused::OutputForInput { input, output } => {
            let data = data_of(problem, input)?;
            if let Validity::Invalid(why) = runner.validate(&data)? {
                return Ok(Some(format!("the input for this output is invalid: {why}")));
            }
            (with_references_answer(runner, data)?, output)
        }
        Refused::OutputForTest { test, output } => {
            let Some(test) = problem.tests.iter().find(|known| known.name == *test) else { return Ok(None) };
            (TestData::read(test, problem)?, output)
        }
    };
    let judgement = runner.check_output(&data, Blob::from(output.as_bytes()))?;
    Ok((judgement.verdict == Verdict::Ac).then(|| "this output must be refused, but is accepted".into()))
}

/// An input from the spec, cleaned as a test's is.
fn data_of(problem: &Problem, input: &str) -> Result<TestData> {
    let input = text::into_clean(Blob::from(input.as_bytes()), problem.test_format().for_new_text());
    Ok(TestData { input: input.failed_to("read an input")?, ..TestData::default() })
}

fn with_references_answer(runner: &mut TestRunner<'_>, data: TestData) -> Result<TestData> {
    let problem = runner.judge.problem;
    let reference = runner.judge.build_reference()?;
    let run = runner.run_oracle(&reference, &data, problem.widest_limits(reference.language.family()))?;
    if run.judgement.verdict != Verdict::Ac {
        return Err(Error::judge(format!("the reference got {} on an input of `[[refuse]]`", run.judgement.verdict)));
    }
    Ok(TestData { answer: Some(run.data.answer), ..data })
}
