//! Finds which of a student's other files a program needs, by asking the compiler.
//!
//! The main file is built with only what it includes. If the compiler or the linker then misses a header or a
//! name, a file that has it is added, and the build is tried again. So a file that the program does not need
//! stays out, however broken it is.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::canonical::is_word_letter;
use super::code::Outline;
use super::compile::{CompileError, CompileResult, CompilerEnd};
use super::language::Language;
use super::lazy_regex::LazyRegex;
use super::loose::LooseFiles;
use super::source::Source;
use super::source_reader::SourceReader;
use super::toolchains::Toolchains;
use crate::diagnostic::Result;
use crate::problem::{Problem, has_extension};

/// The most builds for one program.
const MAX_BUILDS: usize = 12;
/// The most files that are searched for a missing name. The nearest to the main file come first.
const MAX_SEARCHED_FILES: usize = 300;

/// What a program may be put together from. All paths are canonical.
pub struct LinkRequest<'a> {
    pub main: &'a Path,
    /// The sources and headers that may be added. Those of other languages are passed over.
    pub spare: &'a [PathBuf],
    pub problem: &'a Problem,
    pub reader: &'a SourceReader,
}

/// A program as [`Toolchains::link`] has put it together, without the problem's grader.
pub struct LinkedSource {
    pub source: Source,
    /// Whether it was built and did not compile.
    pub is_rejected: bool,
}

impl Toolchains {
    /// Adds to `source`, which was read from the request's main file, those of the spare files that it needs.
    ///
    /// An error is one in reading the files. If the compiler or the grader is at fault, the source is returned as
    /// it stands, and judging it reports that.
    pub fn link(&self, source: Source, request: &LinkRequest<'_>) -> Result<LinkedSource> {
        let mut linked = self.add_needed_files(source.clone(), request)?;
        let changed = linked.source.changed_headers(request.problem);
        let Some(header) = changed.first().map(|header| header.display().to_string()) else { return Ok(linked) };

        // Students put their own types and includes into the header that they were given. Another judge's package
        // is judged as that judge would.
        if linked.is_rejected && request.problem.package().is_none() {
            let mut with_own = self.add_needed_files(Source { kept_headers: changed, ..source }, request)?;
            if !with_own.is_rejected {
                let note = format!("its own {header} was used, since it does not compile with the grader's");
                with_own.source.notes.push(note);
                return Ok(with_own);
            }
        }
        linked.source.guesses.push(format!("the grader's {header} was used in place of its own, which differs"));
        Ok(linked)
    }

    fn add_needed_files(&self, mut source: Source, request: &LinkRequest<'_>) -> Result<LinkedSource> {
        let language = source.language.clone();
        let mut linker = Linker::new(request, &language);
        linker.files.kept_headers.clone_from(&source.kept_headers);
        if !linker.has_choices(&source) {
            return Ok(LinkedSource { source, is_rejected: false });
        }

        // If nothing helps, the student is shown the messages of the build that had most of the program.
        let mut fullest = source.clone();
        let mut misses_a_name = false;
        for _ in 0..MAX_BUILDS {
            let failure = match self.build_with_grader(&source, request.problem) {
                Ok(Err(failure)) if failure.end == CompilerEnd::Rejected => failure,
                Ok(Ok(())) => {
                    source.notes.extend(linker.replacement(&source));
                    source.guesses.extend(linker.guesses());
                    return Ok(LinkedSource { source, is_rejected: false });
                }
                Ok(Err(_)) | Err(_) => {
                    source.guesses.push("the compiler could not be asked which other files the program needs".into());
                    return Ok(LinkedSource { source, is_rejected: false });
                }
            };
            if source.files.len() >= fullest.files.len() {
                fullest = source.clone();
            }
            misses_a_name =
                language.missing_name.as_ref().is_some_and(|pattern| pattern.is_in(failure.output.as_bytes()));
            if !linker.mend(&source, &failure) {
                break;
            }
            source = linker.load()?;
        }

        // A name may be defined in a way that an outline does not show, as by a macro.
        if misses_a_name
            && let Ok(source) = linker.load_with_all_libraries()
            && source.origins != fullest.origins
            && let Ok(Ok(())) = self.build_with_grader(&source, request.problem)
        {
            return Ok(LinkedSource { source, is_rejected: false });
        }
        fullest.guesses.extend(linker.guesses());
        if misses_a_name {
            fullest.guesses.extend(linker.unused_libraries(&fullest));
        }
        Ok(LinkedSource { source: fullest, is_rejected: true })
    }

    fn build_with_grader(&self, source: &Source, problem: &Problem) -> Result<CompileResult<()>> {
        let built = self.build(&source.clone().ready_to_build(problem)?)?;
        Ok(built.map(drop))
    }
}

/// The state of [`Toolchains::link`].
struct Linker<'a> {
    request: &'a LinkRequest<'a>,
    language: &'a Language,
    /// The spare files of the program's language, the nearest first.
    spare: Vec<PathBuf>,
    outlines: BTreeMap<PathBuf, Outline>,
    files: LooseFiles,
    /// For each name that was missing, the file that was added for it.
    providers: BTreeMap<String, PathBuf>,
    /// The files that were added for a name, and did not have it.
    tried: BTreeSet<(String, PathBuf)>,
    /// For each name or header that was missing, another file that might have served as well.
    rivals: BTreeMap<String, PathBuf>,
}

impl<'a> Linker<'a> {
    fn new(request: &'a LinkRequest<'a>, language: &'a Language) -> Self {
        let is_usable = |file: &&PathBuf| *file != request.main && language.is_source_or_header(file);
        let mut spare: Vec<PathBuf> = request.spare.iter().filter(is_usable).cloned().collect();
        spare.sort_by_cached_key(|file| (distance(request.main, file), file.as_os_str().len()));
        spare.truncate(MAX_SEARCHED_FILES);
        Self {
            request,
            language,
            spare,
            outlines: BTreeMap::new(),
            files: LooseFiles::default(),
            providers: BTreeMap::new(),
            tried: BTreeSet::new(),
            rivals: BTreeMap::new(),
        }
    }

    /// Whether a build could show that `source` needs other files than it has.
    fn has_choices(&self, source: &Source) -> bool {
        let is_project = self.language.manifest.is_some();
        if is_project || (self.language.missing_name.is_none() && self.language.missing_header.is_none()) {
            return false;
        }
        let is_unused = |file: &PathBuf| {
            if self.language.is_source(file) { !is_unit(file, source) } else { !source.origins.contains(file) }
        };
        // A grader may include a header that the solution has under a name in another letter case.
        let has_grader = self.request.problem.grader.folder(self.language.family()).is_some();
        has_grader || source.units.len() > 1 || self.spare.iter().any(is_unused)
    }

    /// The spare sources in which no program starts.
    fn libraries(&mut self) -> Vec<PathBuf> {
        let mut libraries = Vec::new();
        for file in self.spare.iter().filter(|file| self.language.is_source(file)) {
            let outline = self.outlines.entry(file.clone()).or_insert_with(|| self.request.reader.outline(file));
            if !outline.definitions.contains("main") {
                libraries.push(file.clone());
            }
        }
        libraries
    }

    fn load_with_all_libraries(&mut self) -> Result<Source> {
        let mut units = BTreeSet::from_iter(self.libraries());
        units.extend(self.providers.values().cloned());
        let mut module_files = self.request.spare.iter().filter(|file| self.language.is_module_file(file));
        let is_above_main = |file: &&PathBuf| self.request.main.starts_with(file.with_file_name(""));
        let module_file = module_files.rfind(is_above_main).cloned();
        let files = LooseFiles { units, module_file, left_out: BTreeSet::new(), ..self.files.clone() };
        Source::load_loose(self.request.main, &files, self.language, self.request.reader)
    }

    /// Names the libraries that `source` is without, since a person may see that one of them belongs to it.
    fn unused_libraries(&mut self, source: &Source) -> Option<String> {
        let mut unused = self.libraries();
        unused.retain(|file| !source.origins.contains(file));
        let name = unused.first()?.file_name()?.display();
        Some(match unused.len() - 1 {
            0 => format!("{name} was not built, since it does not seem to have what is missing"),
            more => format!("{name} and {more} more were not built, since they do not seem to have what is missing"),
        })
    }

    fn load(&mut self) -> Result<Source> {
        self.files.units = self.providers.values().cloned().collect();
        Source::load_loose(self.request.main, &self.files, self.language, self.request.reader)
    }

    /// Changes the set of files in answer to `failure`. Returns false if there is nothing left to try.
    fn mend(&mut self, source: &Source, failure: &CompileError) -> bool {
        let language = self.language;
        let captures = |pattern: &Option<LazyRegex>| match pattern {
            Some(pattern) => BTreeSet::from_iter(pattern.captures(&failure.output)),
            None => BTreeSet::new(),
        };
        let mut has_changed = false;
        for header in captures(&language.missing_header) {
            has_changed |= self.provide_header(&header);
        }
        let missing_names = captures(&language.missing_name);
        for name in &missing_names {
            has_changed |= self.provide_name(name, source);
        }
        has_changed || self.drop_blamed_files(source, failure)
    }

    /// Looks for the header that an `#include` calls `written`, in any folder and in any letter case.
    fn provide_header(&mut self, written: &str) -> bool {
        let wanted = written.replace('\\', "/").to_lowercase();
        let file_name = wanted.rsplit('/').next().unwrap_or_default();
        let lowercase = |file: &Path| PathBuf::from(file.to_string_lossy().to_lowercase());
        let offered = self.spare.iter().map(PathBuf::as_path).chain([self.request.main]);
        let mut found: Vec<&Path> = offered.filter(|file| lowercase(file).ends_with(file_name)).collect();
        found.sort_by_key(|file| !lowercase(file).ends_with(&wanted));
        // A driver cannot know whether the student ends a header's name with `.h` or with `.hpp`.
        if found.is_empty() && self.request.problem.grader.folder(self.language.family()).is_some() {
            let stem = Path::new(file_name).file_stem();
            let offered = self.spare.iter().map(PathBuf::as_path).chain([self.request.main]);
            let is_header = |file: &Path| !self.language.is_source(file) && !has_extension(file, "c");
            found.extend(offered.filter(|file| is_header(file) && lowercase(file).file_stem() == stem));
        }
        let Some(header) = found.first() else { return false };
        if self.files.headers.contains_key(written) {
            return false;
        }
        if let Some(rival) = found.get(1)
            && distance(self.request.main, rival) == distance(self.request.main, header)
        {
            self.rivals.insert(written.to_owned(), rival.to_path_buf());
        }
        self.files.headers.insert(written.to_owned(), header.to_path_buf());

        // The others in its folder are most likely missing too, and each would cost another build.
        if header.parent() != self.request.main.parent() && header.ends_with(written) {
            for other in self.spare.iter().filter(|other| other.parent() == header.parent()) {
                let name = Path::new(written).with_file_name(other.file_name().unwrap_or_default());
                if !self.language.is_source(other) {
                    self.files.headers.entry(name.to_string_lossy().into_owned()).or_insert_with(|| other.clone());
                }
            }
        }
        true
    }

    /// Adds the next file that seems to define `name`, in place of any that was added for it in vain.
    fn provide_name(&mut self, name: &str, source: &Source) -> bool {
        let in_vain = self.providers.remove(name);
        if let Some(file) = &in_vain {
            self.tried.insert((name.to_owned(), file.clone()));
        }
        let candidates = self.files_defining(name, source);
        let Some(file) = candidates.first() else {
            // It stays, since its own errors may be why the name is still missing.
            if let Some(file) = in_vain {
                self.providers.insert(name.to_owned(), file);
            }
            return false;
        };
        match candidates.get(1) {
            // Nearly any file may have some operator.
            Some(_) if name.contains("operator") => None,
            Some(rival) if distance(self.request.main, rival) == distance(self.request.main, file) => {
                self.rivals.insert(name.to_owned(), rival.clone())
            }
            _ => self.rivals.remove(name),
        };
        self.providers.insert(name.to_owned(), file.clone());
        true
    }

    /// The spare sources that seem to define `name`, and that are not tried or compiled yet.
    /// The linker may give a name like `geometry::Point::move(int, int)`.
    fn files_defining(&mut self, name: &str, source: &Source) -> Vec<PathBuf> {
        let words = words_of_name(name);
        let Some(last_word) = words.last() else { return Vec::new() };
        let is_operator = words.contains(&"operator");
        let language = self.language;
        let mut found = Vec::new();
        for file in self.spare.iter().filter(|file| language.is_source(file)) {
            if is_unit(file, source) || self.tried.contains(&(name.to_owned(), file.clone())) {
                continue;
            }
            let outline = self.outlines.entry(file.clone()).or_insert_with(|| self.request.reader.outline(file));
            let has_all_words = words.iter().all(|word| outline.mentions.contains(*word));
            // Two functions `main` cannot be linked, but any Java class may have one.
            let is_another_program = outline.definitions.contains("main")
                && !language.uses_class_names()
                && self.request.problem.grader.folder(language.family()).is_none();
            // A Java method is never found by its name alone, so only a class counts.
            let may_be_wanted = !language.uses_class_names()
                || last_word.starts_with(char::is_uppercase)
                || file.file_stem().is_some_and(|stem| stem == *last_word);
            let has_definition = is_operator || (may_be_wanted && outline.definitions.contains(*last_word));
            if has_all_words && has_definition && !is_another_program {
                found.push(file.clone());
            }
        }
        // If the nearest file is broken, one of the same name further away belongs to another exercise.
        let added = self.providers.get(name).into_iter();
        let mut tried_before = added.chain(self.tried.iter().filter(|tried| tried.0 == name).map(|tried| &tried.1));
        if let Some(nearest) = tried_before.next() {
            found.retain(|file| distance(self.request.main, file) <= distance(self.request.main, nearest));
        }
        found
    }

    /// Takes out the files that the messages name, and that nothing has proved to be needed, or that have a rival.
    fn drop_blamed_files(&mut self, source: &Source, failure: &CompileError) -> bool {
        let is_blamed = |file: &Path| {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            failure.output.contains(&format!("{name}:"))
        };
        let mut has_changed = false;
        for (name, file) in self.providers.clone() {
            if is_blamed(&file) && !self.files_defining(&name, source).is_empty() {
                has_changed |= self.provide_name(&name, source);
            }
        }
        // A `list.c` came along only because it lies beside `list.h`. If it is needed, the linker will say so.
        for unit in source.units.iter().filter(|unit| **unit != source.main) {
            let file = source.origin_of(unit);
            if is_blamed(&file) && !self.files.units.contains(&file) {
                has_changed |= self.files.left_out.insert(file);
            }
        }
        has_changed
    }

    /// Says where a file was tried for a name and then given up for another.
    fn replacement(&self, source: &Source) -> Option<String> {
        let mut given_up =
            self.tried.iter().filter(|(name, file)| !name.contains("operator") && !is_unit(file, source));
        let (name, first) = given_up.next()?;
        let taken = self.providers.get(name)?;
        let [taken, first] = [taken, first].map(|file| relative_to_shared_folder(file, taken, first));
        Some(format!(
            "`{name}` was taken from {}, since the program does not build with {}",
            taken.display(),
            first.display()
        ))
    }

    /// Says where another file could have been taken as well.
    fn guesses(&self) -> Option<String> {
        let (name, rival) = self.rivals.first_key_value()?;
        let taken = self.providers.get(name).or(self.files.headers.get(name))?;
        let [taken, rival] = [taken, rival].map(|file| relative_to_shared_folder(file, taken, rival));
        Some(format!("`{name}` was taken from {}, but {} has it too", taken.display(), rival.display()))
    }
}

fn is_unit(file: &Path, source: &Source) -> bool {
    source.units.iter().any(|unit| source.origin_of(unit) == file)
}

/// The words of a name that a linker gives, without its parameters and template arguments.
fn words_of_name(name: &str) -> Vec<&str> {
    let name = name.rsplit(" for ").next().unwrap_or(name);
    let name = name.split(['(', '[']).next().unwrap_or(name);
    let mut words = Vec::new();
    let mut depth = 0;
    for piece in name.split_inclusive(|letter| !is_word_letter(letter)) {
        let word = piece.trim_end_matches(|letter| !is_word_letter(letter));
        if depth == 0 && !word.is_empty() {
            words.push(word);
        }
        depth += i32::from(piece.ends_with('<')) - i32::from(piece.ends_with('>'));
    }
    words
}

/// The steps up, and then the steps down, that lead from the folder of one file to that of another.
fn distance(from: &Path, to: &Path) -> (usize, usize) {
    let shared = from.iter().zip(to).take_while(|(first, second)| first == second).count();
    (from.iter().count().saturating_sub(shared), to.iter().count().saturating_sub(shared))
}

/// `file` without the folders that `first` and `second` share.
fn relative_to_shared_folder(file: &Path, first: &Path, second: &Path) -> PathBuf {
    let shared = first.iter().zip(second).take_while(|(first, second)| first == second).count();
    file.iter().skip(shared).collect()
}

#[cfg(test)]
mod tests {
    use super::words_of_name;

    #[test]
    fn a_linkers_name_is_cut_into_the_words_that_its_source_has() {
        assert_eq!(words_of_name("add"), ["add"]);
        assert_eq!(words_of_name("ns::Stack<std::pair<int, int> >::push(int) const"), ["ns", "Stack", "push"]);
        assert_eq!(words_of_name("name[abi:cxx11](int)"), ["name"]);
        assert_eq!(words_of_name("vtable for Shape"), ["Shape"]);
        assert_eq!(words_of_name("operator<<(std::ostream&, Point const&)"), ["operator"]);
    }
}
