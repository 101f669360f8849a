//! Decides which of a student's files answers a problem. Where that is not plain, it says so.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::unpack::{Files, Upload};
use super::{Student, plain, words};
use crate::problem::Problem;
use crate::program::{Language, Languages};
use crate::text::{clean_source, clip};

const NOTHING_SENT: &str = "no file was sent for it";

pub enum Choice {
    /// A file or a folder of the attempt with that index, and anything to tell the teacher.
    Found {
        attempt: usize,
        path: PathBuf,
        note: Option<String>,
    },
    Missing(String),
    Ambiguous(String),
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

fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

fn listed<'a>(paths: impl IntoIterator<Item = &'a Path>) -> String {
    let names: Vec<_> =
        paths.into_iter().take(20).map(|path| if path == "" { ".".into() } else { path.to_string_lossy() }).collect();
    clip(&names.join(", "), 300)
}

fn text_of(files: &Files, path: &Path) -> Vec<u8> {
    files.get(path).and_then(|bytes| clean_source(bytes.clone()).ok()).unwrap_or_default()
}

impl Choice {
    pub fn note(&self) -> Option<&str> {
        match self {
            Self::Found { note, .. } => note.as_deref(),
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
                Some(Ok((path, note))) => {
                    let is_old = attempt > 0 && !date.is_empty();
                    return Choice::Found {
                        attempt,
                        path,
                        note: note
                            .or(is_old
                                .then(|| format!("the latest attempt has no file for it, so that of {date} counts"))),
                    };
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
    fn programs<'f>(&self, files: &'f Files) -> Vec<&'f Path> {
        let projects: Vec<&Path> =
            files.keys().filter(|path| self.is_manifest(path)).filter_map(|path| path.parent()).collect();
        let is_program = |path: &&Path| {
            let within = projects.iter().find(|project| {
                path.starts_with(project) && !(self.is_manifest(path) && path.parent() == Some(project))
            });
            let has_binaries = || files.keys().any(|other| other.starts_with(path.with_file_name("src/bin")));
            match within {
                Some(project) => path.parent() == Some(&project.join("src/bin")),
                None if self.is_manifest(path) => !has_binaries(),
                None => {
                    self.languages.by_extension(path).is_some()
                        || self.problems.iter().any(|problem| problem.submission.matches(path) && !self.is_header(path))
                }
            }
        };
        files.keys().map(PathBuf::as_path).filter(is_program).collect()
    }

    fn is_header(&self, path: &Path) -> bool {
        self.languages.rows.iter().any(|row| row.is_source_or_header(path))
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
    fn among(
        &self,
        files: &Files,
        programs: &[&Path],
        problem: &Problem,
    ) -> Option<Result<(PathBuf, Option<String>), String>> {
        let settle =
            |folder: &Path, inside: Vec<&Path>| self.settle(files, folder, &inside, problem).map(|path| (path, None));
        if !problem.submission.files.is_empty() {
            let matching: Vec<&Path> =
                programs.iter().copied().filter(|path| problem.submission.matches(path)).collect();
            return (!matching.is_empty()).then(|| settle(common_folder(&matching), matching.clone()));
        }
        let owned = |is_exact: bool| -> BTreeSet<&Path> {
            programs
                .iter()
                .filter_map(|path| self.owner(path))
                .filter(|owner| owner.0.id == problem.id && owner.2 == is_exact)
                .map(|owner| owner.1)
                .collect()
        };
        let (exact, loose) = (owned(true), owned(false));
        let places = Vec::from_iter(if exact.is_empty() { &loose } else { &exact }.iter().copied());
        let is_alone = self.problems.len() == 1;
        Some(match places.as_slice() {
            [] if programs.is_empty() => return None,
            [] if is_alone => settle(common_folder(programs), programs.to_vec()),
            [] if programs.iter().all(|path| self.owner(path).is_none()) => {
                Err(format!("no file is named after a problem: {}", listed(programs.iter().copied())))
            }
            [] => return None,
            // A compiled file without an entry point is a part of the program beside it.
            [file] if is_alone && programs.len() > 1 && self.has_entry(files, file) == Some(false) => {
                settle(common_folder(programs), programs.to_vec())
            }
            [place] => {
                let note = (!exact.is_empty() && !loose.is_empty())
                    .then(|| format!("not used: {}", listed(loose.iter().copied())));
                let mine = |path: &&Path| {
                    path.starts_with(place) && self.owner(path).is_some_and(|owner| owner.0.id == problem.id)
                };
                settle(place, programs.iter().copied().filter(mine).collect()).map(|(path, _)| (path, note))
            }
            several => Err(format!("several could be the solution: {}", listed(several.iter().copied()))),
        })
    }

    /// `None` for a file of an interpreted language, any of which can be run.
    fn has_entry(&self, files: &Files, path: &Path) -> Option<bool> {
        let language = self
            .languages
            .by_extension(path)
            .filter(|language| !language.outputs.is_empty() && files.contains_key(path))?;
        Some(language.entry.as_ref()?.is_in(&text_of(files, path)))
    }

    /// The one program that `inside`, all below `folder`, make up.
    fn settle(&self, files: &Files, folder: &Path, inside: &[&Path], problem: &Problem) -> Result<PathBuf, String> {
        let only = |paths: Vec<&&Path>| (paths.len() == 1).then(|| paths[0].to_path_buf());
        if let [one] = inside {
            return Ok(if self.is_manifest(one) { one.with_file_name("") } else { one.to_path_buf() });
        }
        let languages: BTreeSet<_> =
            inside.iter().map(|path| self.languages.by_extension(path).map(|language| &language.id)).collect();
        let entries: Vec<&&Path> = inside.iter().filter(|path| self.has_entry(files, path) != Some(false)).collect();
        let is_compiled = inside.iter().all(|path| self.has_entry(files, path).is_some());
        if languages.len() == 1 && is_compiled && entries.len() == 1 {
            return Ok(folder.to_owned());
        }
        let is_test = |path: &Path| words(&stem(path)).iter().any(|word| word == "test" || word == "tests");
        let scripts: Vec<&&Path> =
            inside.iter().filter(|path| languages.len() == 1 && !is_compiled && !is_test(path)).collect();
        let used: Vec<BTreeSet<String>> =
            scripts.iter().take(200).map(|path| imported_words(&text_of(files, path))).collect();
        let is_root = |(index, path): &(usize, &&&Path)| {
            !used.iter().enumerate().any(|(other, words)| other != *index && words.contains(&stem(path)))
        };
        let named =
            only(entries.iter().copied().filter(|path| names_of(problem).contains(&plain(&stem(path)))).collect());
        let root = only(scripts.iter().enumerate().filter(is_root).map(|(_, path)| *path).collect());
        root.or(named).ok_or_else(|| format!("several could be the solution: {}", listed(inside.iter().copied())))
    }
}

fn imported_words(text: &[u8]) -> BTreeSet<String> {
    let text = String::from_utf8_lossy(text);
    let lines = text.lines().filter(|line| line.contains("import") || line.contains("require"));
    lines
        .flat_map(|line| line.split(|letter: char| !letter.is_alphanumeric() && letter != '_' && letter != '-'))
        .map(str::to_owned)
        .collect()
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
        let languages = Languages::load(Some(tempfile::NamedTempFile::new().unwrap().path())).unwrap();
        let files = files
            .split(", ")
            .map(|file| file.split_once('=').unwrap_or((file, "")))
            .map(|(name, text)| (name.into(), text.into()));
        let upload = Upload { attempts: vec![(String::new(), files.collect())], ..Upload::default() };
        let choice = |problem| match (Matcher { problems: &problems, languages: &languages }).choose(&upload, problem) {
            Choice::Found { path, .. } => listed([path.components().as_path()]),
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
            ("sum", "x/a.c=main(), x/b.c", "x"),
            ("sum", "a.c=main(), b.c=main()", "ambiguous"),
            ("sum", "Main.java=void main(), Sum.java", "."),
            ("sum", "x/Cargo.toml, x/src/main.rs, x/src/sum.rs", "x"),
        ] {
            assert_eq!(chosen(ids, files), expected, "{files}");
        }
    }
}
