//! `[[refuse]]` in the spec: inputs that the validators must refuse, and outputs that the checker must.

use schemars::JsonSchema;
use serde::Deserialize;

use super::check_config::CheckConfig;
use super::reader::{SpecReader, Word};
use crate::diagnostic::Result;
use crate::text::{Spanned, did_you_mean, quote};

/// Something that `pansa verify` expects the problem to refuse.
pub struct Refusal {
    /// Where the spec has it, like `problem.toml:12`.
    pub place: String,
    pub what: Refused,
}

pub enum Refused {
    Input(String),
    /// An output for this input, whose answer the reference gives.
    OutputForInput {
        input: String,
        output: String,
    },
    /// An output for the test with this name.
    OutputForTest {
        test: String,
        output: String,
    },
}

// One `[[refuse]]` entry, as it is written.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [[refuse]] table")]
pub struct RefusalSpec {
    /// Without an `output`, this is an invalid input.
    input: Option<Spanned<Word>>,
    /// The test that `output` is a wrong output for, instead of an `input`.
    test: Option<Spanned<String>>,
    output: Option<Spanned<Word>>,
}

/// Checks the `[[refuse]]` entries. `checks_inputs` says whether the problem has a description or a validator.
pub fn read(
    reader: &SpecReader<'_>,
    specs: &[Spanned<RefusalSpec>],
    checks_inputs: bool,
    check: &CheckConfig,
) -> Result<Vec<Refusal>> {
    let mut refusals = Vec::new();
    for entry in specs {
        let error = |message: &str| reader.error(entry.span(), message);
        let RefusalSpec { input, test, output } = entry.get_ref();
        let text_of = |word: &Spanned<Word>| word.get_ref().text();
        let what = match (input.as_ref().map(text_of), test, output.as_ref().map(text_of)) {
            (_, _, Some(_)) if !check.is_single_run() => {
                return Err(error("an `output` cannot be tried with an `interactor` or with `passes`"));
            }
            (Some(_), None, None) if !checks_inputs => {
                return Err(error("there is no `input` description or validator that could refuse this"));
            }
            (Some(input), None, None) => Refused::Input(input),
            (Some(input), None, Some(output)) => Refused::OutputForInput { input, output },
            (None, Some(test), Some(output)) if reader.test_names.contains(test.get_ref()) => {
                Refused::OutputForTest { test: test.get_ref().clone(), output }
            }
            (None, Some(test), Some(_)) => {
                let error = reader.error(test.span(), format!("there is no test {}", quote(test.get_ref())));
                return Err(
                    error.help(did_you_mean(test.get_ref(), reader.test_names.iter().map(String::as_str).take(10)))
                );
            }
            _ => return Err(error("give an invalid `input`, or a wrong `output` with its `input` or its `test`")),
        };
        let line = reader.file.text[..entry.span().start].matches('\n').count() + 1;
        refusals.push(Refusal { place: format!("{}:{line}", reader.file.path.display()), what });
    }
    Ok(refusals)
}
