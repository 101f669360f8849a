//! Asks a checker program about an output, by the testlib or the Kattis convention.

use super::{Case, Finding, OWN_LIMITS};
use crate::blob::Blob;
use crate::diagnostic::{Error, Result};
use crate::exec::{Run, Status};
use crate::problem::Protocol;
use crate::program::{Feed, Instance};
use crate::text::{clip, visible};
use crate::verdict::Verdict;

pub fn ask(checker: &mut Instance<'_>, protocol: Protocol, case: &Case) -> Result<Finding> {
    let nothing = Blob::default();
    let (files, stdin) = match protocol {
        Protocol::Testlib => ([("input", &case.input), ("output", &case.output), ("answer", &case.answer)], &nothing),
        Protocol::Kattis => ([("input", &case.input), ("answer", &case.answer), ("feedback/", &nothing)], &case.output),
    };
    let args = files.map(|(name, _)| name.to_owned());
    let run = checker.run(Feed { args: &args, files: &files, stdin: Some(stdin), likely_output: None }, &OWN_LIMITS)?;

    let feedback =
        ["feedback/judgemessage.txt", "feedback/teammessage.txt"].into_iter().filter(|_| protocol == Protocol::Kattis);
    let printed = [run.stderr.clone(), run.stdout.slice(0, 4096).unwrap_or_default()];
    let said = feedback
        .filter_map(|name| checker.written(name))
        .chain(printed)
        .find(|text| !text.trim_ascii().is_empty())
        .unwrap_or_default();
    let message =
        clip(&visible(said.trim_ascii().split(|&byte| byte == b'\n').next().unwrap_or_default().trim_ascii()), 500);

    let verdict = verdict(checker, protocol, &run, &message)
        .map_err(|why| Error::judge(format!("the checker {why}")).output(String::from_utf8_lossy(&said)))?;
    Ok(match verdict {
        Verdict::Ac => Finding::new(verdict, ""),
        _ if message.is_empty() => Finding::new(verdict, "the checker rejected the output"),
        _ => Finding::new(verdict, message),
    })
}

fn verdict(checker: &Instance<'_>, protocol: Protocol, run: &Run, message: &str) -> Result<Verdict, String> {
    let (None, Status::Exited(code)) = (run.usage.stop, run.usage.status) else {
        return Err(run.usage.describe_end(&OWN_LIMITS));
    };
    // An uncaught exception exits with 1, and a Go panic with 2, just as WA and PE do.
    let crashed = || checker.program.language.crash.as_ref().is_some_and(|marker| marker.is_in(&run.stderr));
    match (protocol, code) {
        (Protocol::Testlib, _) if code == 7 || message.starts_with("partially correct") => {
            Err("gave a partial score, which is not supported".into())
        }
        (Protocol::Testlib, 0) | (Protocol::Kattis, 42) => Ok(Verdict::Ac),
        (Protocol::Kattis, 43) => Ok(Verdict::Wa),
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
