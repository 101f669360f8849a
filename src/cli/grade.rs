//! `pansa grade`

use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::Args;

use super::{Exit, Options, Output, gradebook};
use crate::class::{Choice, Class, Matcher, Pick, Upload};
use crate::diagnostic::{Error, Result};
use crate::exec::Isolation;
use crate::locate;
use crate::problem::{Problem, SubmissionRules};
use crate::program::Toolchains;
use crate::report::grade::{self as view, MatchedStudent};
use crate::report::{Page, results};
use crate::text::{did_you_mean, quote};
use crate::verdict::Verdict;
use crate::workflow::Context;
use crate::workflow::grade::{self, GradingFolder, Shard};

/// Grade a class, from the download to the gradebook
#[derive(Args)]
#[command(after_help = "\
Examples:
  pansa grade download.zip -p problems/sum --dry-run
  pansa grade submissions/ -p problems/ --roster roster.csv --out grades
  pansa grade submissions/ -p sum max --weight max=2 --shard 1/4 --out shard-1")]
pub struct GradeArgs {
    /// A folder with a file or a folder for each student, or the zip from Moodle, Canvas, Blackboard or Gradescope
    submissions: PathBuf,
    /// The problems, or folders of problems
    #[arg(short, long = "problem", value_name = "PROBLEM", required = true, num_args = 1..)]
    problems: Vec<PathBuf>,
    /// Where to write; a rerun goes on from what is there
    #[arg(long, value_name = "DIR", required_unless_present = "dry_run")]
    out: Option<PathBuf>,
    #[command(flatten)]
    class: ClassFiles,
    /// Grade only part K of N, for `pansa merge`
    #[arg(long, value_name = "K/N")]
    shard: Option<Shard>,
    /// Show who and what was found, and judge nothing
    #[arg(long)]
    dry_run: bool,
}

#[derive(Args)]
pub struct ClassFiles {
    /// A CSV with the students' ids and names
    #[arg(long, value_name = "FILE")]
    pub roster: Option<PathBuf>,
    /// A CSV with the columns id, problem, score and reason; it is remembered for later runs
    #[arg(long, value_name = "FILE")]
    pub overrides: Option<PathBuf>,
    /// Multiply a problem's score in the total; may be repeated
    #[arg(long = "weight", value_name = "PROBLEM=WEIGHT")]
    pub weights: Vec<String>,
}

/// With their weights, and each id once.
pub fn read_problems(
    named: &[PathBuf],
    weights: &[String],
    options: &Options,
    toolchains: &Toolchains,
    output: &Output,
) -> Result<Vec<Problem>> {
    let mut problems: Vec<Problem> = Vec::new();
    for path in named.iter().flat_map(|path| locate::expand(path)) {
        let problem = options.problem(toolchains, output, Some(&path), None)?;
        problem.require_tests()?;
        if problems.iter().any(|other| other.id.eq_ignore_ascii_case(&problem.id))
            || ["id", "name", "total", "flags"].contains(&problem.id.as_str())
        {
            return Err(Error::input(format!("two columns of the gradebook would be named {}", quote(&problem.id)))
                .help("rename the problem's folder"));
        }
        problems.push(problem);
    }
    for flag in weights {
        let parsed = flag.rsplit_once('=').and_then(|(id, weight)| {
            Some((id, weight.parse().ok().filter(|weight| SubmissionRules::WEIGHTS.contains(weight))?))
        });
        let (id, weight) = parsed.ok_or_else(|| {
            Error::input(format!("{} is not a weight", quote(flag))).help("write it like `--weight sum=2`")
        })?;
        let unknown = Error::input(format!("{} is not being graded", quote(id)))
            .help(did_you_mean(id, problems.iter().map(|problem| problem.id.as_str())));
        problems.iter_mut().find(|problem| problem.id == id).ok_or(unknown)?.submission.weight = weight;
    }
    Ok(problems)
}

impl GradeArgs {
    pub(super) fn run(&self, options: &Options, output: &Output) -> Result<Exit> {
        let (start, toolchains) = (Instant::now(), options.toolchains(Isolation::Require)?);
        let problems = read_problems(&self.problems, &self.class.weights, options, &toolchains, output)?;
        let own = [&self.out, &self.class.roster, &self.class.overrides].into_iter().flatten();
        let apart: Vec<&Path> = own
            .chain(problems.iter().flat_map(|problem| [&problem.dir].into_iter().chain(problem.package())))
            .map(PathBuf::as_path)
            .chain([toolchains.cache.path()])
            .collect();
        let class = Class::read(&self.submissions, self.class.roster.as_deref(), &problems, &apart)?;
        let shard = self.shard.unwrap_or(Shard::WHOLE);
        let Some(out) = self.out.as_ref().filter(|_| !self.dry_run) else {
            return dry_run(&class, &Matcher { problems: &problems, languages: &toolchains.languages }, shard, output);
        };

        if out
            .canonicalize()
            .is_ok_and(|out| self.submissions.canonicalize().is_ok_and(|submissions| submissions == out))
        {
            return Err(Error::input("`--out` is the folder of submissions itself").help("name another"));
        }
        toolchains.hide(&self.submissions);
        let state = GradingFolder::open(out)?;
        toolchains.hide(out);
        toolchains.prove_isolation()?;
        let ids: Vec<&str> = class.students.iter().map(|student| student.id.as_str()).collect();
        let overrides = grade::overrides(
            &state,
            self.class.overrides.as_deref(),
            &ids,
            &problems.iter().map(|it| it.id.as_str()).collect::<Vec<_>>(),
        )?;

        let context = Context {
            toolchains: &toolchains,
            jobs: options.jobs(),
            listener: &|event| output.progress.follow(&event),
        };
        let before = start.elapsed();
        let (mut book, mut stats) = grade::grade(context, &class, &problems, shard, &state)?;
        let writing = Instant::now();
        book.apply(&overrides);
        let exit = gradebook::publish(&book, &state, output)?;

        stats.busy += before + writing.elapsed();
        let mut page = Page::new();
        view::stats(&mut page, &stats, toolchains.time_spent());
        output.show(&mut page);
        output.warn_of_weak_isolation(&toolchains.host);
        Ok(exit)
    }
}

fn dry_run(class: &Class, matcher: &Matcher<'_>, shard: Shard, output: &Output) -> Result<Exit> {
    let mut students = Vec::new();
    for (_, student) in class.students.iter().enumerate().filter(|(order, _)| shard.has(*order)) {
        let upload = Upload::of_student(&class.download, student, matcher);
        let mut found = MatchedStudent {
            id: student.id.clone(),
            name: student.name.clone(),
            files: Vec::new(),
            flags: [&student.flags[..], &upload.flags].concat(),
        };
        for problem in matcher.problems {
            let file = match matcher.choose_for(student, &upload, problem) {
                Choice::Found { pick: Pick { path, note, .. }, .. } => Ok(format!(
                    "{}{}",
                    Path::new(".").join(path).display(),
                    note.map_or(String::new(), |note| format!(" ({note})"))
                )),
                Choice::Missing(why) => Err((Verdict::Missing, why)),
                Choice::Ambiguous(why) => Err((Verdict::Ambiguous, why)),
            };
            found.files.push((
                problem.id.clone(),
                file.map(|file| file.strip_prefix("./").filter(|rest| !rest.is_empty()).unwrap_or(&file).to_owned()),
            ));
        }
        students.push(found);
    }
    let mut page = Page::new();
    class.warnings.iter().for_each(|warning| page.warning(warning));
    view::dry_run(&mut page, &students);
    output.show(&mut page);
    output.export(|| results::dry_run(&students, &class.warnings), Vec::new)?;
    Ok(Exit::Accepted)
}
