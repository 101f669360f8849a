//! `pansa setup`

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::grade::{ClassFiles, read_problems};
use super::{Exit, Options, Output};
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::exec::Isolation;
use crate::problem::ProblemOrigin;
use crate::report::{Page, json, style};
use crate::workflow::setup::{self, quoted};

/// Write the files that run pansa on GitHub, GitLab, Gradescope or Slurm
#[derive(Args)]
#[command(after_help = "\
Examples:
  pansa setup github -p problem                      # in the repository that students get
  pansa setup gradescope -p problems/sum
  pansa setup github submissions/ -p problems/ --shards 8
  pansa setup slurm submissions/ -p problems/ --shards 8 --out grades")]
pub struct SetupArgs {
    service: Service,
    /// A whole class to grade in shards, for `github` and `slurm`
    submissions: Option<PathBuf>,
    /// The problem; for a class, several [default: found here or above]
    #[arg(short, long = "problem", value_name = "PROBLEM", num_args = 1..)]
    problems: Vec<PathBuf>,
    /// Where a student's solution is in their repository
    #[arg(long, value_name = "PATH", default_value = ".")]
    solution: PathBuf,
    /// How many parts to split a class into
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u16).range(1..=256))]
    shards: u16,
    /// Where Slurm's jobs write the gradebook
    #[arg(long, value_name = "DIR", default_value = "grades")]
    out: PathBuf,
    #[command(flatten)]
    class: ClassFiles,
    /// Where to write the files: for CI, the root of the repository
    #[arg(long, value_name = "DIR", default_value = ".")]
    dir: PathBuf,
    /// Replace files that exist
    #[arg(long)]
    force: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Service {
    Github,
    Gitlab,
    Gradescope,
    Slurm,
}

impl SetupArgs {
    pub(super) fn run(&self, options: &Options, output: &Output) -> Result<Exit> {
        let toolchains = options.toolchains(Isolation::Auto)?;
        let named = if self.problems.is_empty() {
            let problem = options.finder(&toolchains).find(None, None)?.problem;
            vec![problem.package().unwrap_or(&problem.dir).clone()]
        } else {
            self.problems.clone()
        };
        let problems = read_problems(&named, &self.class.weights, options, &toolchains, output)?;
        let place = |problem: &crate::problem::Problem| {
            if problem.origin == ProblemOrigin::Bundled {
                quoted(&problem.id)
            } else {
                self.reach(problem.package().unwrap_or(&problem.dir))
            }
        };
        let places = problems.iter().map(place).collect::<Result<Vec<_>>>()?.join(" ");

        let (files, advice) = match (self.service, &self.submissions, problems.as_slice()) {
            (Service::Slurm, Some(class), _) => (
                setup::slurm(&self.class_words(class, &places)?, self.shards.into(), &self.out, &self.dir)?,
                "Run submit.sh. Every node must see these folders.",
            ),
            (Service::Github, Some(class), _) => (
                setup::github_matrix(&self.class_words(class, &places)?, self.shards.into(), &problems, &toolchains)?,
                "Commit them to a private repository, and start the workflow by hand.",
            ),
            (Service::Slurm, None, _) => {
                return Err(Error::input("Slurm grades a whole class")
                    .help("write `pansa setup slurm SUBMISSIONS -p PROBLEM…`"));
            }
            (_, Some(_), _) => return Err(Error::input("only `github` and `slurm` take a class's submissions")),
            (Service::Gradescope, None, [problem]) => (
                setup::gradescope(problem, &toolchains)?,
                "Upload it as the autograder, and give the assignment the problem's points.",
            ),
            (service, None, [_]) => (
                setup::student_ci(
                    service == Service::Github,
                    &quoted(&self.solution)?,
                    &places,
                    &problems,
                    &toolchains,
                )?,
                "Commit them. Tests in a student's repository are not secret, and the student can change the workflow.",
            ),
            (_, None, _) => return Err(Error::input("one student's check takes one problem")),
        };
        let (paths, mut page) = (setup::write(&files, &self.dir, self.force)?, Page::new());
        paths.iter().for_each(|path| page.paragraph((style::GOOD, "wrote "), style::PLAIN, &path.to_string_lossy()));
        page.paragraph((style::PLAIN, ""), style::PLAIN, advice);
        output.show(&mut page);
        output.export(|| json::written(&paths, &[]), Vec::new)?;
        Ok(Exit::Accepted)
    }

    /// How the service will find `path`: from the repository's root, or on the cluster's shared disk.
    fn reach(&self, path: &Path) -> Result<String> {
        let real = path.canonicalize().cannot("read", path)?;
        if matches!(self.service, Service::Slurm | Service::Gradescope) {
            return quoted(real);
        }
        let inside =
            self.dir.canonicalize().ok().and_then(|root| Some(Path::new(".").join(real.strip_prefix(root).ok()?)));
        quoted(inside.ok_or_else(|| {
            Error::input(format!("{} is not inside the repository {}", path.display(), self.dir.display()))
                .help("copy it there, or give the root with `--dir`")
        })?)
    }

    fn class_words(&self, submissions: &Path, problems: &str) -> Result<String> {
        let mut words = vec![self.reach(submissions)?, format!("-p {problems}")];
        for (flag, file) in [("--roster", &self.class.roster), ("--overrides", &self.class.overrides)] {
            words
                .extend(file.as_deref().map(|file| self.reach(file)).transpose()?.map(|file| format!("{flag} {file}")));
        }
        for weight in &self.class.weights {
            words.push(format!("--weight {}", quoted(weight)?));
        }
        Ok(words.join(" "))
    }
}
