//! `pansa setup`

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::grade::{ClassFlags, read_problems};
use super::passed_on::{Destination, PassedOn};
use super::{Exit, Options, Output};
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::exec::Isolation;
use crate::problem::{Problem, ProblemOrigin};
use crate::report::{Page, json, style};
use crate::workflow::setup::{self, GitHost, IfExists, SharedOptions, shell_quote};

/// Set up grading on GitHub, GitLab, Gradescope, Classroom 50, Slurm
#[derive(Args)]
#[command(after_help = "\
Examples:
  pansa setup github -p problem                      # in the repository that students get
  pansa setup gradescope -p problems/sum problems/max --weight max=2
  pansa setup classroom50 -p problems/sum --dir classroom50/cs1/autograders/sum
  pansa setup github submissions/ -p problems/ --shards 8
  pansa setup slurm submissions/ -p problems/ --shards 8 --out grades")]
pub struct SetupArgs {
    service: Service,
    /// A whole class to grade in shards, for `github` and `slurm`
    submissions: Option<PathBuf>,
    /// The problem; for a class or an autograder, several [default: found here or above]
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
    class: ClassFlags,
    /// Where to write the files: for CI, the root of the repository; for Classroom 50, the assignment's folder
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
    Classroom50,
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
        let places: Vec<String> = problems.iter().map(|problem| self.problem_word(problem)).collect::<Result<_>>()?;
        let places = places.join(" ");

        let destination = if self.service == Service::Slurm { Destination::Cluster } else { Destination::Elsewhere };
        let PassedOn { mut words, mut warnings } = PassedOn::of(options, destination)?;
        let is_autograder = matches!(self.service, Service::Gradescope | Service::Classroom50);
        if is_autograder && problems.len() > 1 {
            words.extend(self.weight_words()?);
        }
        warnings.extend(self.unused_class_flags(&problems));
        let shared = SharedOptions { words, languages: options.languages.as_deref() };

        let (files, advice) = match (self.service, &self.submissions, problems.as_slice()) {
            (Service::Slurm, Some(class), _) => (
                setup::slurm(&self.class_words(class, &places)?, &shared, self.shards.into(), &self.out, &self.dir)?,
                "Run submit.sh. Every node must see these folders.",
            ),
            (Service::Github, Some(class), _) => (
                setup::github_matrix(
                    &self.class_words(class, &places)?,
                    &shared,
                    self.shards.into(),
                    &problems,
                    &toolchains,
                )?,
                "Commit them to a private repository, and start the workflow by hand.",
            ),
            (Service::Slurm, None, _) => {
                return Err(Error::input("Slurm grades a whole class")
                    .help("write `pansa setup slurm SUBMISSIONS -p PROBLEM…`"));
            }
            (_, Some(_), _) => return Err(Error::input("only `github` and `slurm` take a class's submissions")),
            (Service::Gradescope, None, _) => (
                setup::gradescope(&problems, &shared, &toolchains)?,
                "Upload it as the autograder, and give the assignment as many points as a right solution earns.",
            ),
            (Service::Classroom50, None, _) => (
                setup::classroom50(&problems, &self.solution, &shared, &mut warnings)?,
                "Commit them as CLASSROOM/autograders/ASSIGNMENT/ in your classroom50 repository. That folder is \
                 published, so the tests are not secret. The problem's solutions were left out of the zip.",
            ),
            (service, None, [_]) => (
                setup::student_ci(
                    if service == Service::Github { GitHost::Github } else { GitHost::Gitlab },
                    &shell_quote(&self.solution)?,
                    &places,
                    &shared,
                    &problems,
                    &toolchains,
                )?,
                "Commit them. Tests in a student's repository are not secret, and the student can change the workflow.",
            ),
            (_, None, _) => {
                let error = Error::input("the workflow in a student's repository takes one problem");
                return Err(error.help("`gradescope` and `classroom50` take several"));
            }
        };
        let can_students_read = self.submissions.is_none() && self.service != Service::Gradescope;
        if can_students_read {
            warnings.extend(problems.iter().filter_map(|problem| setup::exposure_warning(problem, &self.dir)));
        }
        for warning in &warnings {
            output.warn(warning);
        }
        let if_exists = if self.force { IfExists::Replace } else { IfExists::Refuse };
        let paths = setup::write(&files, &self.dir, if_exists)?;
        let mut page = Page::new();
        for path in &paths {
            page.paragraph((style::GOOD, "wrote "), style::PLAIN, &path.to_string_lossy());
        }
        page.paragraph((style::PLAIN, ""), style::PLAIN, advice);
        output.show(&mut page);
        output.export_json(|| json::written(&paths, &warnings))?;
        Ok(Exit::Accepted)
    }

    /// A warning for each flag that describes a class, if there is no class.
    fn unused_class_flags(&self, problems: &[Problem]) -> Vec<String> {
        let ClassFlags { roster, column, overrides, weights, policy } = &self.class;
        let has_unused_weights = !weights.is_empty() && problems.len() == 1;
        let flags = [
            ("--roster", roster.is_some()),
            ("--column", column.is_some()),
            ("--overrides", overrides.is_some()),
            ("--weight", has_unused_weights),
        ];
        let mut warnings = Vec::new();
        for (flag, is_given) in flags {
            if is_given && self.submissions.is_none() {
                warnings.push(format!("`{flag}` is not passed on: it is for a whole class"));
            }
        }
        if self.submissions.is_none() {
            let given = policy.given();
            warnings
                .extend(given.iter().map(|(flag, _)| format!("`--{flag}` is not passed on: it is for a whole class")));
        }
        warnings
    }

    /// The shell word by which the service names a problem.
    fn problem_word(&self, problem: &Problem) -> Result<String> {
        match &problem.origin {
            ProblemOrigin::Bundled => shell_quote(&problem.id),
            ProblemOrigin::Package(path) => self.path_word(path),
            ProblemOrigin::Library(_) => {
                let error = Error::input(format!("{} is in a library, which the service will not have", problem.id));
                Err(error.help("copy it out with `pansa import ID DIR`, and name that folder"))
            }
            ProblemOrigin::Folder => self.path_word(&problem.dir),
        }
    }

    /// The shell word by which the service finds `path`: from the repository's root, or on the cluster's shared disk.
    fn path_word(&self, path: &Path) -> Result<String> {
        let real = path.canonicalize().cannot("read", path)?;
        if matches!(self.service, Service::Slurm | Service::Gradescope | Service::Classroom50) {
            return shell_quote(real);
        }
        if let Ok(root) = self.dir.canonicalize()
            && let Ok(inside) = real.strip_prefix(root)
        {
            return shell_quote(Path::new(".").join(inside));
        }
        let error = Error::input(format!("{} is not inside the repository {}", path.display(), self.dir.display()));
        Err(error.help("copy it there, or give the root with `--dir`"))
    }

    /// The arguments of the `pansa grade` command that each shard runs.
    fn class_words(&self, submissions: &Path, problems: &str) -> Result<String> {
        let mut words = vec![self.path_word(submissions)?, format!("-p {problems}")];
        for (flag, file) in [("--roster", &self.class.roster), ("--overrides", &self.class.overrides)] {
            if let Some(file) = file {
                words.push(format!("{flag} {}", self.path_word(file)?));
            }
        }
        if let Some(column) = &self.class.column {
            words.push(format!("--column={}", shell_quote(column)?));
        }
        words.extend(self.weight_words()?);
        words.extend(self.class.policy.words()?);
        Ok(words.join(" "))
    }

    fn weight_words(&self) -> Result<Vec<String>> {
        self.class.weights.iter().map(|weight| Ok(format!("--weight {}", shell_quote(weight)?))).collect()
    }
}
