//! Sources of new inputs: a problem's description, or a generator program.

use std::sync::Arc;
use std::time::Instant;

use super::own_inputs::OwnInputs;
use super::runner::TestRunner;
use super::test_data::TestData;
use super::validator::Validity;
use crate::blob::Blob;
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::exec::Status;
use crate::input::{self, Description, InputPlan, Random, Scale, Shape};
use crate::problem::MAX_TEST_SIZE;
use crate::program::{Program, RunInput, WarmPurpose};
use crate::text;
use crate::units::Size;

/// Without a description, a generator is run this many more times in the hope of a shorter failure.
const DRAWS_TO_SHRINK: usize = 300;

/// Says whether a valid input that is simpler than the last failing one fails too.
pub type StillFails<'f> = dyn FnMut(&mut TestRunner<'_>, &TestData) -> bool + 'f;

/// Something that makes inputs for a problem. Whatever it hands out has passed the problem's validators.
pub trait InputSource: Sync {
    /// Makes the input for `seed`, with the options and files of `template`.
    fn draw(&self, runner: &mut TestRunner<'_>, template: &TestData, seed: u64, plan: InputPlan) -> Result<DrawnInput>;

    /// Offers `still_fails` ever simpler inputs than `failing`, until `deadline` at the latest.
    /// The last one that it says yes to is the simplest.
    fn shrink(
        &self,
        runner: &mut TestRunner<'_>,
        failing: &TestData,
        seed: u64,
        deadline: Instant,
        still_fails: &mut StillFails<'_>,
    );

    /// Whether `draw` heeds the size and the shape in its plan.
    fn follows_plans(&self) -> bool;

    /// The description that it draws from, which can also change an input that it has made.
    fn as_description(&self) -> Option<&Description> {
        None
    }
}

pub enum DrawnInput {
    Valid(TestData),
    /// With the reason why the input was refused.
    Invalid(String),
}

impl DrawnInput {
    pub(super) fn new(data: TestData, validity: Validity) -> Self {
        match validity {
            Validity::Valid => Self::Valid(data),
            Validity::Invalid(why) => Self::Invalid(why),
        }
    }
}

impl TestRunner<'_> {
    /// Validates an input. If it is refused, it is tried again without the spaces at the ends of its lines, which
    /// many a generator prints and no strict validator allows.
    pub fn validate_or_trim(&mut self, data: TestData) -> Result<DrawnInput> {
        let Validity::Invalid(why) = self.validate(&data)? else { return Ok(DrawnInput::Valid(data)) };
        let bytes = data.input.slice(0, usize::MAX).failed_to("read an input")?;
        let mut trimmed = Vec::new();
        for line in bytes.trim_ascii_end().split(|&byte| byte == b'\n') {
            trimmed.extend_from_slice(line.trim_ascii_end());
            trimmed.push(b'\n');
        }
        if trimmed == bytes {
            return Ok(DrawnInput::Invalid(why));
        }
        let data = TestData { input: Blob::Memory(trimmed), ..data };
        let validity = self.validate(&data)?;
        Ok(DrawnInput::new(data, validity))
    }
}

impl InputSource for Description {
    fn draw(&self, runner: &mut TestRunner<'_>, template: &TestData, seed: u64, plan: InputPlan) -> Result<DrawnInput> {
        let shared = runner.judge.machine.share();
        let data = template.with_input(Blob::Memory(self.generate(seed, plan)?));
        drop(shared);
        let validity = runner.run_validators(&data)?;
        Ok(DrawnInput::new(data, validity))
    }

    fn shrink(
        &self,
        runner: &mut TestRunner<'_>,
        failing: &TestData,
        seed: u64,
        deadline: Instant,
        still_fails: &mut StillFails<'_>,
    ) {
        let Ok(bytes) = failing.input.slice(0, usize::MAX) else { return };
        let has_time = || Instant::now() < deadline;
        input::shrink(self, &bytes, seed, &has_time, &mut |candidate| {
            let data = failing.with_input(Blob::from(candidate));
            matches!(runner.run_validators(&data), Ok(Validity::Valid)) && still_fails(runner, &data)
        });
    }

    fn follows_plans(&self) -> bool {
        true
    }

    fn as_description(&self) -> Option<&Description> {
        Some(self)
    }
}

/// A program that makes an input, and how to call it.
pub struct GeneratorProgram<'a> {
    pub program: &'a Arc<Program>,
    pub name: &'a str,
    pub arguments: GeneratorArguments<'a>,
    /// The file to which it writes the input, if it does not print it.
    pub writes: Option<&'a str>,
}

pub enum GeneratorArguments<'a> {
    /// The same at every draw, as a `[[generate]]` entry gives them.
    Fixed(&'a [String]),
    /// One number that follows from the draw's seed.
    Seed,
}

impl GeneratorProgram<'_> {
    pub(super) fn run(&self, runner: &mut TestRunner<'_>, seed: u64) -> Result<Blob> {
        self.try_run(runner, seed)?
    }

    /// The inner error is the generator's own fault, and the outer one the machine's.
    pub fn try_run(&self, runner: &mut TestRunner<'_>, seed: u64) -> Result<Result<Blob>> {
        let args = match self.arguments {
            GeneratorArguments::Fixed(args) => args.to_vec(),
            // 31 bits, so that a generator may read it into an `int`.
            GeneratorArguments::Seed => vec![(seed >> 33).to_string()],
        };
        let judge = runner.judge;
        let limits = judge.problem.limits.for_jury_programs();
        let output_file_bytes = if self.writes.is_some() { 2 * MAX_TEST_SIZE } else { 0 };

        let _shared = judge.machine.share();
        let sandbox = runner.sandbox_of(self.program);
        let run = sandbox.run(RunInput { args: &args, output_file_bytes, ..RunInput::default() }, &limits)?;
        let failure = |how: String| {
            let error = Error::judge(format!("the generator {} {how}, given `{}`", self.name, args.join(" ")));
            error.output(String::from_utf8_lossy(&run.stderr))
        };
        if run.usage.stop.is_some() || run.usage.status != Status::Exited(0) {
            return Ok(Err(failure(run.usage.describe_end(&limits))));
        }
        let input = match self.writes {
            Some(file) => match sandbox.read_file(file, limits.stdout)? {
                Some(written) => written,
                None => return Ok(Err(failure(format!("wrote no file {file}")))),
            },
            None => run.stdout.clone(),
        };
        if input.len() > limits.stdout {
            return Ok(Err(failure(format!("made more than {}", Size(limits.stdout)))));
        }
        text::into_clean(input, judge.problem.test_format().for_new_text()).failed_to("read a generated input").map(Ok)
    }
}

impl InputSource for GeneratorProgram<'_> {
    fn draw(&self, runner: &mut TestRunner<'_>, template: &TestData, seed: u64, _: InputPlan) -> Result<DrawnInput> {
        let input = runner.unconfirmed(WarmPurpose::Judging, |runner| self.run(runner, seed))?;
        let data = template.with_input(input);
        let validity = runner.validate(&data)?;
        Ok(DrawnInput::new(data, validity))
    }

    /// Only a description or a validator says how an input may be edited.
    fn shrink(
        &self,
        runner: &mut TestRunner<'_>,
        failing: &TestData,
        seed: u64,
        deadline: Instant,
        still_fails: &mut StillFails<'_>,
    ) {
        if let Some(description) = &runner.judge.problem.input {
            return description.shrink(runner, failing, seed, deadline, still_fails);
        }
        let judge = runner.judge;
        if !judge.problem.validators.is_empty()
            && let Ok(inputs) = OwnInputs::with_generator(judge, self.name, self.program)
        {
            return inputs.shrink(runner, failing, seed, deadline, still_fails);
        }
        shrink_drawn(self, runner, failing, seed, deadline, still_fails);
    }

    fn follows_plans(&self) -> bool {
        false
    }
}

/// Draws more inputs from a source that knows no way to edit one, and offers those that happen to be shorter.
pub(super) fn shrink_drawn(
    source: &dyn InputSource,
    runner: &mut TestRunner<'_>,
    failing: &TestData,
    seed: u64,
    deadline: Instant,
    still_fails: &mut StillFails<'_>,
) {
    let any_plan = InputPlan { scale: Scale::Smallest, shape: Shape::Min };
    let mut seeds = Random(seed);
    let mut shortest = failing.input.len();
    for _ in 0..DRAWS_TO_SHRINK {
        if Instant::now() >= deadline {
            return;
        }
        if let Ok(DrawnInput::Valid(data)) = source.draw(runner, failing, seeds.next(), any_plan)
            && data.input.len() < shortest
            && still_fails(runner, &data)
        {
            shortest = data.input.len();
        }
    }
}
