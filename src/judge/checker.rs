//! What a checker or an interactor is given, and what its reply means, in each protocol.

use std::fmt;

use super::result::{Credit, Judgement};
use crate::blob::Blob;
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::exec::{RunOutput, Status, Usage};
use crate::problem::{MAX_TEST_SIZE, Problem, Protocol, ScoreUnit, TestOptions};
use crate::program::SandboxedProgram;
use crate::text::{clip, quote, visible};
use crate::verdict::Verdict;

const INPUT: &str = "input";
pub const OUTPUT: &str = "output";
const ANSWER: &str = "answer";
const FEEDBACK: &str = "feedback/";
const NEXT_PASS: &str = "feedback/nextpass.in";
const LONGEST_REMARK: u64 = 64 * 1024;

/// A checker's command line: the protocol's three paths, and then the problem's own arguments.
pub fn arguments(protocol: Protocol, extra: &[String]) -> Vec<String> {
    let paths = match protocol {
        Protocol::Testlib | Protocol::Plain => [INPUT, OUTPUT, ANSWER],
        Protocol::Kattis => [INPUT, ANSWER, FEEDBACK],
    };
    paths.into_iter().map(String::from).chain(extra.iter().cloned()).collect()
}

/// What a checker finds in its working folder. A Kattis checker reads the output from stdin instead,
/// and gets an empty folder for its feedback.
pub fn files<'a>(
    protocol: Protocol,
    [input, output, answer]: [&'a Blob; 3],
    from_last_pass: &'a [(String, Blob)],
) -> Vec<(&'a str, &'a Blob)> {
    static EMPTY: Blob = Blob::Memory(Vec::new());
    let mut files = vec![(INPUT, input), (ANSWER, answer)];
    files.push(match protocol {
        Protocol::Testlib | Protocol::Plain => (OUTPUT, output),
        Protocol::Kattis => (FEEDBACK, &EMPTY),
    });
    files.extend(from_last_pass.iter().map(|(name, contents)| (name.as_str(), contents)));
    files
}

/// Whether a checker ended in any other way than by accepting.
pub fn has_rejected(protocol: Protocol, usage: &Usage) -> bool {
    let accepts = matches!(
        (protocol, usage.status),
        (Protocol::Kattis, Status::Exited(42))
            | (Protocol::Testlib, Status::Exited(0 | 7))
            | (Protocol::Plain, Status::Exited(0))
    );
    usage.stop.is_some() || !accepts
}

/// What a checker decided about one run.
pub struct Ruling {
    pub judgement: Judgement,
    pub next_pass: Option<NextPass>,
}

impl Ruling {
    /// A ruling after which the solution does not run again.
    pub fn last(judgement: Judgement) -> Self {
        Self { judgement, next_pass: None }
    }
}

/// A checker's request to run the solution again, in a multi-pass problem.
pub struct NextPass {
    pub input: Blob,
    /// What the checker left in its feedback folder, where it finds it again.
    pub files: Vec<(String, Blob)>,
}

#[derive(Clone, Copy)]
pub enum Role {
    Checker,
    Interactor,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Checker => "checker",
            Self::Interactor => "interactor",
        })
    }
}

/// A checker or an interactor that has just run.
pub struct CheckerRun<'a> {
    pub role: Role,
    pub sandbox: &'a SandboxedProgram<'a>,
    pub run: &'a RunOutput,
    pub problem: &'a Problem,
}

/// How a checker broke its protocol, as the rest of a sentence that begins with "the checker".
type ProtocolFault = String;

/// The two files in which a Kattis checker may give a score.
struct ScoreFiles {
    points: Option<Vec<u8>>,
    multiplier: Option<Vec<u8>>,
}

impl CheckerRun<'_> {
    /// Reads the reply. A reply that the protocol does not allow is a judge error.
    pub fn ruling(&self, options: &TestOptions) -> Result<Ruling> {
        Ok(Ruling { judgement: self.judgement(options)?, next_pass: self.next_pass()? })
    }

    fn protocol(&self) -> Protocol {
        self.problem.check.protocol
    }

    fn judgement(&self, options: &TestOptions) -> Result<Judgement> {
        let said = self.remarks()?;
        let remarks = String::from_utf8_lossy(&said).into_owned();
        let mut message = first_line(&said);
        let for_student = self.feedback_file("teammessage.txt")?.as_deref().map(first_line);

        let judge_error = |fault: ProtocolFault| Error::judge(format!("the {} {fault}", self.role)).output(&remarks);
        let mut verdict = self.verdict(&message).map_err(judge_error)?;
        let score_files = ScoreFiles {
            points: self.feedback_file("score.txt")?,
            multiplier: self.feedback_file("score_multiplier.txt")?,
        };
        let mut credit = self.credit(verdict, &message, score_files).map_err(judge_error)?;

        // In testlib, a score of nothing is a rejection, unless the test has no points to give.
        let gives_nothing = matches!(credit, Some(Credit::Fraction(0.0) | Credit::Points(0.0)));
        if gives_nothing && self.protocol() == Protocol::Testlib && !options.has_no_points() {
            verdict = Verdict::Wa;
        }
        if verdict != Verdict::Ac {
            credit = None;
            if message.is_empty() {
                message = format!("the {} rejected the output", self.role);
            }
        } else if credit.is_none() {
            message.clear();
        }
        Ok(Judgement { verdict, message, credit, remarks, for_student, near_miss: None })
    }

    fn next_pass(&self) -> Result<Option<NextPass>> {
        let Some(input) = self.sandbox.read_file(NEXT_PASS, MAX_TEST_SIZE)? else { return Ok(None) };
        let mut files = Vec::new();
        for name in self.sandbox.list_files(FEEDBACK) {
            if name != NEXT_PASS
                && let Some(contents) = self.sandbox.read_file(&name, MAX_TEST_SIZE)?
            {
                files.push((name, contents));
            }
        }
        Ok(Some(NextPass { input, files }))
    }

    /// A file that a Kattis checker wrote into its feedback folder.
    fn feedback_file(&self, name: &str) -> Result<Option<Vec<u8>>> {
        if self.protocol() != Protocol::Kattis {
            return Ok(None);
        }
        let Some(file) = self.sandbox.read_file(&format!("{FEEDBACK}{name}"), LONGEST_REMARK)? else { return Ok(None) };
        file.slice(0, usize::MAX).map(Some).failed_to("read the checker's message")
    }

    /// The first of the places where a checker may speak that is not blank.
    fn remarks(&self) -> Result<Vec<u8>> {
        let places = [
            self.feedback_file("judgemessage.txt")?,
            self.feedback_file("teammessage.txt")?,
            Some(self.run.stderr.clone()),
            self.run.stdout.slice(0, 4096).ok(),
        ];
        Ok(places.into_iter().flatten().find(|text| !text.trim_ascii().is_empty()).unwrap_or_default())
    }

    fn verdict(&self, message: &str) -> Result<Verdict, ProtocolFault> {
        let usage = self.run.usage;
        let protocol = self.protocol();
        let code = match (usage.stop, usage.status) {
            (None, Status::Exited(code)) => code,
            (None, Status::Signaled(_)) if protocol == Protocol::Plain => return Ok(Verdict::Wa),
            _ => return Err(usage.describe_end(&self.problem.limits.for_jury_programs())),
        };
        if protocol == Protocol::Testlib && message.starts_with("partially correct") {
            return Err("used `_pc`, whose scale is unknown; `quitp` gives a score".into());
        }
        if !has_rejected(protocol, &usage) {
            return Ok(Verdict::Ac);
        }
        match (protocol, code) {
            (Protocol::Kattis, 43) | (Protocol::Plain, _) => Ok(Verdict::Wa),
            // An uncaught exception exits with 1, and a Go panic with 2, just as WA and PE do.
            _ if self.has_crashed() => Err("crashed".into()),
            (Protocol::Testlib, 1) => Ok(Verdict::Wa),
            (Protocol::Testlib, 2 | 4 | 8) => Ok(Verdict::Pe),
            (Protocol::Testlib, 3) => Err(format!("reported a failure of the problem's own: {message}")),
            (Protocol::Testlib, 42 | 43) => {
                Err(format!("ended with exit code {code}; if it is a Kattis one, set `protocol = \"kattis\"`"))
            }
            (Protocol::Testlib, _) => Err(format!("ended with exit code {code}, which is no testlib verdict")),
            (Protocol::Kattis, _) => Err(format!("ended with exit code {code}, where Kattis has 42 or 43")),
        }
    }

    fn has_crashed(&self) -> bool {
        let crash_pattern = self.sandbox.program.language.crash.as_ref();
        crash_pattern.is_some_and(|pattern| pattern.is_in(&self.run.stderr))
    }

    fn credit(&self, verdict: Verdict, message: &str, files: ScoreFiles) -> Result<Option<Credit>, ProtocolFault> {
        let gave_testlib_points = self.protocol() == Protocol::Testlib && self.run.usage.status == Status::Exited(7);
        let credit = match (files.points, files.multiplier) {
            (None, None) if gave_testlib_points => self.testlib_credit(message)?,
            (None, None) => return Ok(None),
            _ if verdict != Verdict::Ac => return Err("gave a score to an output that it rejected".into()),
            (Some(_), Some(_)) => return Err("wrote both score.txt and score_multiplier.txt".into()),
            (Some(points), None) => Credit::Points(parse_score(&points)?),
            (None, Some(multiplier)) => Credit::Fraction(parse_score(&multiplier)?),
        };
        match credit {
            Credit::Fraction(share) if !(0.0..=1.0).contains(&share) => {
                Err(format!("gave {share} times a test's points; in problem.toml, `score` says what its number means"))
            }
            Credit::Points(points) if points < 0.0 => Err(format!("gave {points} points, which is below 0")),
            _ => Ok(Some(credit)),
        }
    }

    /// The score in testlib's line `points NUMBER …`, in the unit that the problem states.
    fn testlib_credit(&self, message: &str) -> Result<Credit, ProtocolFault> {
        // Other words on stderr may come before testlib's.
        let stderr = String::from_utf8_lossy(&self.run.stderr);
        let after_points = stderr.lines().rev().find_map(|line| line.strip_prefix("points ")).unwrap_or(message);
        let first_word = after_points.split_whitespace().next().unwrap_or_default();
        let score = parse_score(first_word.as_bytes())?;
        Ok(match self.problem.check.score.unwrap_or_default() {
            ScoreUnit::Fraction => Credit::Fraction(score),
            ScoreUnit::Percent => Credit::Fraction(score / 100.0),
            ScoreUnit::Points => Credit::Points(score),
        })
    }
}

fn parse_score(text: &[u8]) -> Result<f64, ProtocolFault> {
    let text = text.trim_ascii();
    crate::compare::parse_decimal(text).ok_or_else(|| format!("gave the score {}, which is no number", quote(text)))
}

fn first_line(text: &[u8]) -> String {
    let line = text.trim_ascii().split(|&byte| byte == b'\n').next().unwrap_or_default();
    clip(&visible(line.trim_ascii()), 500)
}
