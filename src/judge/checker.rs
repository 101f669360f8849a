//! What a checker or an interactor is given, and what its reply means, by each convention.

use super::{Credit, Judgement};
use crate::blob::Blob;
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::exec::{RunLimits, RunOutput, Status, Usage};
use crate::problem::{CheckConfig, MAX_TEST_SIZE, Protocol, ScoreUnit};
use crate::program::SandboxedProgram;
use crate::text::{clip, quote, visible};
use crate::verdict::Verdict;

pub const OUTPUT: &str = "output";
const FEEDBACK: &str = "feedback/";
const NEXT_PASS: &str = "feedback/nextpass.in";
const LONGEST_REMARK: u64 = 64 * 1024;

/// The names that come first among its arguments.
pub fn arguments(protocol: Protocol) -> [&'static str; 3] {
    match protocol {
        Protocol::Testlib | Protocol::Plain => ["input", OUTPUT, "answer"],
        Protocol::Kattis => ["input", "answer", FEEDBACK],
    }
}

/// Whether it ended without accepting.
pub fn has_refused(protocol: Protocol, usage: &Usage) -> bool {
    let accepts = matches!(
        (protocol, usage.status),
        (Protocol::Kattis, Status::Exited(42))
            | (Protocol::Testlib, Status::Exited(0 | 7))
            | (Protocol::Plain, Status::Exited(0))
    );
    usage.stop.is_some() || !accepts
}

/// What one pass leaves to the next.
#[derive(Default)]
pub struct Handover {
    pub input: Option<Blob>,
    pub files: Vec<(String, Blob)>,
}

/// A checker or an interactor that has just run.
pub struct Reply<'a> {
    pub role: &'a str,
    pub instance: &'a SandboxedProgram<'a>,
    pub run: &'a RunOutput,
    pub check: &'a CheckConfig,
    pub limits: &'a RunLimits,
}

impl Reply<'_> {
    /// `is_worthless` says that the test carries no points, so that a score of none is no failure.
    pub fn judgement(&self, is_worthless: bool) -> Result<Judgement> {
        let said = self.remarks()?;
        let first_line = |text: &[u8]| {
            clip(&visible(text.trim_ascii().split(|&byte| byte == b'\n').next().unwrap_or_default().trim_ascii()), 500)
        };
        let (message, for_student) = (first_line(&said), self.feedback("teammessage.txt")?.as_deref().map(first_line));
        let remarks = String::from_utf8_lossy(&said).into_owned();
        let broken = |why| Error::judge(format!("the {} {why}", self.role)).output(remarks.clone());
        let verdict = self.verdict(&message).map_err(broken)?;
        let credit = self.credit(verdict, &message)?.map_err(broken)?;
        let gives_nothing = matches!(credit, Some(Credit::Fraction(0.0) | Credit::Points(0.0)));
        let verdict = if gives_nothing && self.check.protocol == Protocol::Testlib && !is_worthless {
            Verdict::Wa
        } else {
            verdict
        };
        let message = match verdict {
            Verdict::Ac if credit.is_none() => String::new(),
            Verdict::Wa | Verdict::Pe if message.is_empty() => format!("the {} rejected the output", self.role),
            _ => message,
        };
        Ok(Judgement { verdict, message, credit: credit.filter(|_| verdict == Verdict::Ac), remarks, for_student })
    }

    pub fn handover(&self) -> Result<Handover> {
        let Some(input) = self.instance.written(NEXT_PASS, MAX_TEST_SIZE)? else { return Ok(Handover::default()) };
        let mut files = Vec::new();
        for name in self.instance.left_in(FEEDBACK).into_iter().filter(|name| name != NEXT_PASS) {
            files.extend(self.instance.written(&name, MAX_TEST_SIZE)?.map(|contents| (name, contents)));
        }
        Ok(Handover { input: Some(input), files })
    }

    fn feedback(&self, name: &str) -> Result<Option<Vec<u8>>> {
        if self.check.protocol != Protocol::Kattis {
            return Ok(None);
        }
        let file = self.instance.written(&format!("{FEEDBACK}{name}"), LONGEST_REMARK)?;
        file.map(|file| file.slice(0, usize::MAX)).transpose().failed_to("read the checker's message")
    }

    fn remarks(&self) -> Result<Vec<u8>> {
        let files = [self.feedback("judgemessage.txt")?, self.feedback("teammessage.txt")?];
        let printed = [self.run.stderr.clone(), self.run.stdout.slice(0, 4096).unwrap_or_default()];
        Ok(files.into_iter().flatten().chain(printed).find(|text| !text.trim_ascii().is_empty()).unwrap_or_default())
    }

    fn verdict(&self, message: &str) -> Result<Verdict, String> {
        let (usage, protocol) = (self.run.usage, self.check.protocol);
        let code = match (usage.stop, usage.status) {
            (None, Status::Exited(code)) => code,
            (None, _) if protocol == Protocol::Plain => return Ok(Verdict::Wa),
            _ => return Err(usage.describe_end(self.limits)),
        };
        // An uncaught exception exits with 1, and a Go panic with 2, just as WA and PE do.
        let crashed =
            || self.instance.program.language.crash.as_ref().is_some_and(|marker| marker.is_in(&self.run.stderr));
        match (protocol, code) {
            (Protocol::Testlib, _) if message.starts_with("partially correct") => {
                Err("used `_pc`, whose scale is unknown; `quitp` gives a score".into())
            }
            _ if !has_refused(protocol, &usage) => Ok(Verdict::Ac),
            (Protocol::Kattis, 43) | (Protocol::Plain, _) => Ok(Verdict::Wa),
            _ if crashed() => Err("crashed".into()),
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

    /// The inner error is the checker's fault.
    fn credit(&self, verdict: Verdict, message: &str) -> Result<Result<Option<Credit>, String>> {
        let number = |text: &[u8]| {
            crate::compare::decimal(text.trim_ascii())
                .ok_or_else(|| format!("gave the score {}, which is no number", quote(text.trim_ascii())))
        };
        let credit = match (self.feedback("score.txt")?, self.feedback("score_multiplier.txt")?) {
            (None, None) if self.check.protocol == Protocol::Testlib && self.run.usage.status == Status::Exited(7) => {
                // Other words on stderr may come before testlib's.
                let stderr = String::from_utf8_lossy(&self.run.stderr);
                let told = stderr.lines().rev().find_map(|line| line.strip_prefix("points ")).unwrap_or(message);
                number(told.split_whitespace().next().unwrap_or_default().as_bytes()).map(|value| {
                    match self.check.score {
                        ScoreUnit::Fraction => Credit::Fraction(value),
                        ScoreUnit::Percent => Credit::Fraction(value / 100.0),
                        ScoreUnit::Points => Credit::Points(value),
                    }
                })
            }
            (None, None) => return Ok(Ok(None)),
            _ if verdict != Verdict::Ac => Err("gave a score to an output that it rejected".into()),
            (Some(_), Some(_)) => Err("wrote both score.txt and score_multiplier.txt".into()),
            (Some(points), None) => number(&points).map(Credit::Points),
            (None, Some(fraction)) => number(&fraction).map(Credit::Fraction),
        };
        Ok(credit.and_then(|credit| match credit {
            Credit::Fraction(share) if !(0.0..=1.0).contains(&share) => {
                Err(format!("gave {share} times a test's points; in problem.toml, `score` says what its number means"))
            }
            Credit::Points(points) if points < 0.0 => Err(format!("gave {points} points, which is below 0")),
            _ => Ok(Some(credit)),
        }))
    }
}
