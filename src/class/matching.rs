//! Decides which of a student's files answers a problem. Where that is not plain, it says so.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::program::{Reader, is_accessory, stem};
use super::unpack::{Upload, UploadedFiles};
use super::{Student, plain, words};
use crate::problem::Problem;
use crate::program::{Language, Languages};
use crate::text::clip;

const NOTHING_SENT: &str = "no file was sent for it";

pub enum Choice {
    Found { attempt: usize, pick: Pick },
    Missing(String),
    Ambiguous(String),
}

pub struct Pick {
    /// A file, or a folder to be built whole.
    pub path: PathBuf,
    /// Other programs, which must not be built with that folder.
    pub left_out: BTreeSet<PathBuf>,
    /// For the teacher.
    pub note: Option<String>,
}

pub struct Matcher<'a> {
    pub problems: &'a [Problem],
    pub languages: &'a Languages,
}

/// A problem's id, and a bundled one's number, as [`plain`] text.
pub fn names_of(problem: &Problem) -> Vec<String> {
    let number = problem
        .id
        .rsplit_once('-')
        .map(|(_, number)| number)
        .filter(|number| number.len() >= 3 && number.parse::<u64>().is_ok());
    [&*problem.id].into_iter().chain(number).map(plain).collect()
}

fn listed<'a>(paths: impl IntoIterator<Item = &'a Path>) -> String {
    let names: Vec<_> =
        paths.into_iter().take(20).map(|path| if path == "" { ".".into() } else { path.to_string_lossy() }).collect();
    clip(&names.join(", "), 300)
}

impl Choice {
    pub fn note(&self) -> Option<&str> {
        match self {
            Self::Found { pick, .. } => pick.note.as_deref(),
            Self::Missing(why) => Some(why.as_str()).filter(|why| *why != NOTHING_SENT),
            Self::Ambiguous(_) => None,
        }
    }
}

impl Matcher<'_> {
    pub fn choose_for(&self, student: &Student, upload: &Upload, problem: &Problem) -> Choice {
        match student.is_in_doubt {
            true => Choice::Ambiguous("a submission under this name may be this student's".into()),
            false => self.choose(upload, problem),
        }
    }

    pub(super) fn is_manifest(&self, path: &Path) -> bool {
        self.languages.rows.iter().any(|row| row.manifest.as_ref().is_some_and(|name| path.ends_with(name)))
    }

    pub(super) fn may_matter(&self, path: &Path) -> bool {
        let is_code = self.languages.rows.iter().any(|row| row.is_source_or_header(path))
            || path.ends_with("go.mod")
            || path.ends_with("package.json");
        is_code || self.problems.iter().any(|problem| problem.submission.matches(path))
    }

    pub fn choose(&self, upload: &Upload, problem: &Problem) -> Choice {
        if let Some(failure) = &upload.failure {
            return Choice::Ambiguous(failure.clone());
        }
        let mut unused = BTreeSet::new();
        for (attempt, (date, files)) in upload.attempts.iter().enumerate() {
            let all = self.programs(files);
            let (programs, barred): (Vec<&Path>, Vec<&Path>) =
                all.iter().partition(|path| self.is_allowed(path, problem));
            match self.among(files, &programs, problem) {
                Some(Ok(mut pick)) => {
                    if attempt > 0 && !date.is_empty() {
                        pick.note = Some(format!("the latest attempt has no file for it, so that of {date} counts"));
                    }
                    return Choice::Found { attempt, pick };
                }
                Some(Err(doubt)) => return Choice::Ambiguous(doubt),
                None if self.among(files, &barred, problem).is_some() => {
                    return Choice::Missing(problem.submission.language_rule());
                }
                None => unused.extend(all.into_iter().filter(|path| self.owner(path).is_none())),
            }
        }
        let others: Vec<&Path> = unused.into_iter().chain(upload.ignored.iter().map(Path::new)).collect();
        Choice::Missing(match others.as_slice() {
            [] => NOTHING_SENT.into(),
            _ => format!("{NOTHING_SENT}; not used: {}", listed(others)),
        })
    }

    /// Each source file; but a project is one program, named by its manifest, besides its `src/bin`.
    fn programs<'f>(&self, files: &'f UploadedFiles) -> Vec<&'f Path> {
        let projects: Vec<&Path> =
            files.keys().filter(|path| self.is_manifest(path)).filter_map(|path| path.parent()).take(100).collect();
        // What a spec's pattern admits, unless it is a backup, or was built from a source beside it.
        let has_sources = files.keys().any(|path| self.languages.by_extension(path).is_some());
        let is_runnable = |path: &Path| {
            let is_backup = ["~", ".bak", ".orig"].iter().any(|ending| path.to_string_lossy().ends_with(ending));
            let is_code = files[path].windows(2).take(4).any(|pair| pair == b"#!")
                || (files[path].starts_with(b"\x7fELF") && !has_sources);
            is_code && !is_backup && self.problems.iter().any(|problem| problem.submission.matches(path))
        };
        let is_program = |path: &&Path| {
            let within = projects.iter().find(|project| {
                path.starts_with(project) && !(self.is_manifest(path) && path.parent() == Some(project))
            });
            let has_binaries = || files.keys().any(|other| other.starts_with(path.with_file_name("src/bin")));
            match within {
                Some(project) => path.parent() == Some(&project.join("src/bin")),
                None if self.is_manifest(path) => {
                    path.parent().is_some_and(|folder| projects.contains(&folder)) && !has_binaries()
                }
                None => self.languages.by_extension(path).is_some() || is_runnable(path),
            }
        };
        files.keys().map(PathBuf::as_path).filter(is_program).collect()
    }

    fn is_allowed(&self, path: &Path, problem: &Problem) -> bool {
        let fits =
            |row: &&Language| row.is_source(path) || row.manifest.as_ref().is_some_and(|name| path.ends_with(name));
        let keys: Vec<&str> = self.languages.rows.iter().filter(fits).map(Language::limits_key).collect();
        keys.is_empty() || keys.into_iter().any(|key| problem.submission.allows(key))
    }

    /// The problem that a file or a folder above it is named after, that place, and whether the name is exact.
    fn owner<'p>(&self, path: &'p Path) -> Option<(&Problem, &'p Path, bool)> {
        let places = || path.ancestors().filter(|place| *place != "");
        let name = |place: &Path| {
            if place == path {
                stem(place)
            } else {
                place.file_name().unwrap_or_default().to_string_lossy().into_owned()
            }
        };
        let exact = places().find_map(|place| {
            let problem = self.problems.iter().find(|problem| names_of(problem).contains(&plain(&name(place))))?;
            let outermost = places().filter(|above| names_of(problem).contains(&plain(&name(above)))).last()?;
            Some((problem, outermost, true))
        });
        exact.or_else(|| {
            places().find_map(|place| {
                let words = words(&name(place));
                let holds =
                    |wanted: &String| (1..=4).any(|length| words.windows(length).any(|run| run.concat() == *wanted));
                let named = self.problems.iter().filter(|problem| names_of(problem).iter().any(holds));
                // `sum-2` says more than `sum`, but `sum_max` is neither's.
                let longest = named.clone().max_by_key(|problem| problem.id.len())?;
                named
                    .into_iter()
                    .all(|other| plain(&longest.id).contains(&plain(&other.id)))
                    .then_some((longest, place, false))
            })
        })
    }

    /// `None` if none of `programs` is for this problem.
    fn among(&self, files: &UploadedFiles, programs: &[&Path], problem: &Problem) -> Option<Result<Pick, String>> {
        let reader = &Reader::new(files, self.languages);
        let is_named = |path: &Path| names_of(problem).contains(&plain(&stem(path)));
        let is_wanted = |path: &&Path| !is_accessory(path) || is_named(path) || programs.len() == 1;
        let wanted: Vec<&Path> = programs.iter().copied().filter(is_wanted).collect();
        let has_pattern = |other: &Problem| !other.submission.files.is_empty();
        let is_free = |path: &&Path| match self.owner(path) {
            Some((owner, ..)) if !has_pattern(owner) => owner.id == problem.id,
            _ => !self.problems.iter().any(|other| other.id != problem.id && other.submission.matches(path)),
        };
        let free: Vec<&Path> = wanted.iter().copied().filter(is_free).collect();
        let owned = |is_exact: bool| -> Vec<&Path> {
            let is_owned =
                |path: &&Path| self.owner(path).is_some_and(|owner| owner.0.id == problem.id && owner.2 == is_exact);
            wanted.iter().copied().filter(is_owned).collect()
        };
        let is_alone = self.problems.len() == 1;
        let mut candidates = match (owned(true), owned(false)) {
            _ if has_pattern(problem) => {
                wanted.iter().copied().filter(|path| problem.submission.matches(path)).collect()
            }
            (exact, _) if !exact.is_empty() => exact,
            // With one problem, a name that only mentions it says no more than any other.
            _ if is_alone => wanted.clone(),
            (_, loose)
                if loose.is_empty() && !wanted.is_empty() && wanted.iter().all(|path| self.owner(path).is_none()) =>
            {
                return Some(Err(format!("no file is named after a problem: {}", listed(wanted.iter().copied()))));
            }
            (_, loose) => loose,
        };
        if candidates.is_empty() {
            return None;
        }
        let is_user = |path: &&Path| {
            !has_pattern(problem)
                && !candidates.contains(path)
                && candidates.iter().take(10).any(|used| reader.uses(path, used))
        };
        let users: Vec<&Path> = free.iter().copied().take(50).filter(is_user).collect();
        let is_shared = !is_alone && !users.is_empty();
        candidates.extend(users);

        let named: Vec<&Path> = candidates.iter().copied().filter(|path| is_named(path)).collect();
        let main = reader.root(&candidates, named.first().copied()).filter(|_| named.len() <= 1 && !is_shared);
        let doubt = || format!("several could be the solution: {}", listed(candidates.iter().copied()));
        Some(main.map(|main| self.pick(reader, main, &free)).ok_or_else(doubt))
    }

    /// `free` are the programs that are no other problem's.
    fn pick(&self, reader: &Reader<'_>, main: &Path, free: &[&Path]) -> Pick {
        if self.is_manifest(main) {
            return Pick { path: main.with_file_name(""), left_out: BTreeSet::new(), note: None };
        }
        let program = reader.program(main, free);
        let parts: Vec<&Path> = program.linked.iter().chain([&program.main]).map(PathBuf::as_path).collect();
        let is_unused =
            |path: &&Path| !parts.contains(path) && !free.iter().take(20).any(|user| reader.uses(user, path));
        let unused: Vec<&Path> = free.iter().copied().take(20).filter(is_unused).collect();
        let note = (!unused.is_empty()).then(|| format!("judged {}, and not {}", main.display(), listed(unused)));
        // Rust finds its own modules.
        if parts.len() == 1
            || self
                .languages
                .by_extension(main)
                .is_some_and(|language| language.compile.iter().any(|word| word == "{main}"))
        {
            return Pick { path: program.main, left_out: BTreeSet::new(), note };
        }
        let others = reader
            .files
            .keys()
            .filter(|path| self.languages.by_extension(path).is_some() && !parts.contains(&path.as_path()));
        Pick { path: common_folder(&parts).to_owned(), left_out: others.cloned().collect(), note }
    }
}

fn common_folder<'p>(paths: &[&'p Path]) -> &'p Path {
    let mut above = paths.first().into_iter().flat_map(|first| first.ancestors().skip(1));
    above.find(|folder| paths.iter().all(|path| path.starts_with(folder))).unwrap_or(Path::new(""))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each file is `name`, or `name=text`. Returns each problem's choice.
    fn chosen(ids: &str, files: &str) -> String {
        let problems: Vec<Problem> = ids.split(' ').map(|id| Problem { id: id.into(), ..Problem::default() }).collect();
        let languages = Languages::load(None, None).unwrap();
        let files = files
            .split(", ")
            .map(|file| file.split_once('=').unwrap_or((file, "")))
            .map(|(name, text)| (name.into(), text.into()));
        let upload = Upload { attempts: vec![(String::new(), files.collect())], ..Upload::default() };
        let choice = |problem| match (Matcher { problems: &problems, languages: &languages }).choose(&upload, problem) {
            Choice::Found { pick, .. } => listed([pick.path.components().as_path()]),
            Choice::Missing(_) => "missing".into(),
            Choice::Ambiguous(_) => "ambiguous".into(),
        };
        problems.iter().map(choice).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn names_decide_and_nothing_is_guessed() {
        for (ids, files, expected) in [
            ("sum max", "hw/Sum.PY, helper.py", "hw/Sum.PY missing"),
            ("sum max", "sum.py, sum_old.py, hw1_max.c", "sum.py hw1_max.c"),
            ("sum max", "sum.py, sum.c, max_a.py, max_b.py", "ambiguous ambiguous"),
            ("sum max", "answer.py", "ambiguous ambiguous"),
            ("sum max", "sum/a.py, sum/max.py", "sum/a.py sum/max.py"),
            ("sum sum-2", "my_sum_2.py, summary.py", "missing my_sum_2.py"),
            ("boj-2342 boj-2494", "2342.cpp, boj_2494/Main.java", "2342.cpp boj_2494/Main.java"),
            ("sum max", "Cargo.toml, src/bin/sum.rs, src/lib.rs", "src/bin/sum.rs missing"),
            ("sum", "answer.py", "answer.py"),
            ("sum", "a.py, b.py", "ambiguous"),
            ("sum", "a.py=import b, b.py, test_a.py=import a", "a.py"),
            ("sum", "x/a.c=main() { f(); }, x/b.c=int f() {}", "x"),
            ("sum max", "sum.c=main() { f(); }, max.c=main(), impl.c=int f() {}, junk.c=int g() {}", ". max.c"),
            ("sum max", "main.c=main(), sum.c", "ambiguous missing"),
            ("sum", "solution.py, __init__.py, test_sum.py", "solution.py"),
            ("sum", "main.c=main(), tools/gen_sum.py", "main.c"),
            ("sum", "main.py, old_sum.py", "ambiguous"),
            ("sum", "main.py=import sum, sum.py", "main.py"),
            ("sum", "sum/check.py=import sum, sum/sum.py", "ambiguous"),
            ("sum", "main.py, notes.py=# important for main", "ambiguous"),
            ("sum", "a.c=main(), b.c=main()", "ambiguous"),
            ("sum", "Main.java=void main() { Sum.f(); }, Sum.java=class Sum {}", "."),
            ("sum", "x/Cargo.toml, x/src/main.rs, x/src/sum.rs", "x"),
        ] {
            assert_eq!(chosen(ids, files), expected, "{files}");
        }
    }
}
