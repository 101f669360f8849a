//! Searches for the input on which a solution takes longest.
//!
//! It tries the classic worst cases, and the largest input in each shape. Then it climbs: it changes the slowest input so
//! far, and goes on from the change if that is slower. One job does all runs, since others would disturb the times.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::inputs::{DrawnInput, InputSource};
use super::result::JudgedRun;
use super::runner::TestRunner;
use super::test_data::TestData;
use super::validator::Validity;
use crate::blob::Blob;
use crate::diagnostic::{IoResultExt, Result};
use crate::input::{Description, InputPlan, NotableValues, Random, Scale, Shape};
use crate::program::Program;

const SHAPES: [Shape; 10] = [
    Shape::Random,
    Shape::Sorted,
    Shape::Equal,
    Shape::Max,
    Shape::Min,
    Shape::Reversed,
    Shape::Alternating,
    Shape::Path,
    Shape::Star,
    Shape::Caterpillar,
];
/// A smaller gain than this is taken for noise.
const LEAST_GAIN: f64 = 1.03;

pub struct SlowestSearch<'a> {
    pub inputs: &'a dyn InputSource,
    pub template: &'a TestData,
    pub solution: &'a Arc<Program>,
    pub seed: u64,
    pub deadline: Instant,
}

/// An input, and the solution's run on it. The output has not been looked at.
pub struct TimedInput {
    pub data: TestData,
    pub run: JudgedRun,
    /// What the input has, like "sorted values".
    pub origin: String,
}

/// The state of a search.
#[derive(Default)]
pub struct Climb {
    pub slowest: Option<TimedInput>,
    pub runs: usize,
    /// The time of the largest random input, to compare with.
    pub ordinary_time: Option<Duration>,
}

impl Climb {
    pub fn has_failed(&self) -> bool {
        self.slowest.as_ref().is_some_and(|slowest| slowest.run.judgement.verdict.is_failure())
    }
}

impl SlowestSearch<'_> {
    /// Searches until the deadline, or until the solution breaks a limit or crashes. `progress` is called after each input.
    pub fn run(&self, runner: &mut TestRunner<'_>, progress: &dyn Fn(&Climb)) -> Result<Climb> {
        let mut climb = Climb::default();
        let mut random = Random(self.seed);
        self.try_shape(runner, &mut climb, Shape::Random, random.next())?;
        climb.ordinary_time = climb.slowest.as_ref().map(|first| first.run.measured.cpu);
        if let Some(description) = self.inputs.as_description() {
            for case in description.worst_cases() {
                if self.goes_on(&climb) {
                    self.try_text(runner, &mut climb, description.worst_input(case), case.describe().to_owned())?;
                    progress(&climb);
                }
            }
        }
        let may_have_graph = self.inputs.as_description().is_none_or(Description::has_graph);
        for &shape in &SHAPES[1..] {
            if self.goes_on(&climb) && (may_have_graph || !shape.is_for_graphs()) {
                self.try_shape(runner, &mut climb, shape, random.next())?;
                progress(&climb);
            }
        }
        self.go_on(runner, climb, progress)
    }

    /// Climbs from the slowest input of `climb`.
    pub fn go_on(&self, runner: &mut TestRunner<'_>, mut climb: Climb, progress: &dyn Fn(&Climb)) -> Result<Climb> {
        const CHANGED: &str = ", changed to be slower";
        let mut random = Random(!self.seed);
        while self.goes_on(&climb) {
            match (self.inputs.as_description(), &climb.slowest) {
                (Some(description), Some(slowest)) if !random.one_in(5) => {
                    let text = slowest.data.input.slice(0, usize::MAX).failed_to("read an input")?;
                    let changed = if random.one_in(3) {
                        description.vary(&text, &NotableValues::default(), &mut random)
                    } else {
                        description.reshape(&text, &mut random)
                    };
                    let origin = format!("{}{CHANGED}", slowest.origin.trim_end_matches(CHANGED));
                    self.try_text(runner, &mut climb, changed, origin)?;
                }
                _ => self.try_shape(runner, &mut climb, Shape::Mixed, random.next())?,
            }
            progress(&climb);
        }
        Ok(climb)
    }

    fn goes_on(&self, climb: &Climb) -> bool {
        !climb.has_failed() && Instant::now() < self.deadline
    }

    fn try_shape(&self, runner: &mut TestRunner<'_>, climb: &mut Climb, shape: Shape, seed: u64) -> Result<()> {
        let drawn = self.inputs.draw(runner, self.template, seed, InputPlan { scale: Scale::Largest, shape })?;
        let DrawnInput::Valid(data) = drawn else { return Ok(()) };
        let origin = if self.inputs.follows_plans() {
            format!("the shape `{}`", shape.name())
        } else {
            "a generator's values".into()
        };
        self.try_input(runner, climb, data, origin)
    }

    fn try_text(
        &self,
        runner: &mut TestRunner<'_>,
        climb: &mut Climb,
        text: Option<Vec<u8>>,
        origin: String,
    ) -> Result<()> {
        let Some(text) = text else { return Ok(()) };
        let data = self.template.with_input(Blob::Memory(text));
        match runner.run_validators(&data)? {
            Validity::Valid => self.try_input(runner, climb, data, origin),
            Validity::Invalid(_) => Ok(()),
        }
    }

    /// Keeps `data` if the solution fails on it, or is slower on it twice than on the slowest so far.
    pub fn try_input(
        &self,
        runner: &mut TestRunner<'_>,
        climb: &mut Climb,
        data: TestData,
        origin: String,
    ) -> Result<()> {
        let limits = runner.judge.problem.widest_limits(self.solution.language.family());
        let to_beat = climb.slowest.as_ref().map(|slowest| slowest.run.measured.cpu.mul_f64(LEAST_GAIN));
        let is_slower = |run: &JudgedRun| to_beat.is_none_or(|time| run.measured.cpu > time);
        climb.runs += 1;
        let mut run = runner.run_oracle(self.solution, &data, limits)?;
        if !run.judgement.verdict.is_failure() && is_slower(&run) {
            let again = runner.run_oracle(self.solution, &data, limits)?;
            if again.measured.cpu < run.measured.cpu {
                run = again;
            }
        }
        if run.judgement.verdict.is_failure() || is_slower(&run) {
            climb.slowest = Some(TimedInput { data, run, origin });
        }
        Ok(())
    }
}
