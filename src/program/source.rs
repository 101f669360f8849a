//! A program's files, copied into memory, and the language that they are in.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::java;
use super::language::Language;
use super::source_reader::MAX_SOURCE_BYTES;
use crate::blob::Blob;
use crate::diagnostic::{IoResultExt, Result};
use crate::store::Digest;

/// The name of a Java class, where the source does not show one.
const DEFAULT_CLASS: &str = "Main";

/// A program before it is built. [`Source::load`] reads one from a file or a folder.
#[derive(Clone)]
pub struct Source {
    pub language: Language,
    /// The contents of each file, by its relative path.
    pub files: BTreeMap<PathBuf, Blob>,
    /// Those of `files` that each run finds in its working folder, by their names there.
    pub(super) data_files: BTreeMap<PathBuf, Blob>,
    /// The file in which the program starts. The path is empty for a project, whose manifest says that.
    pub main: PathBuf,
    /// The compilation units, which are the files to name to the compiler. It finds the others itself.
    pub units: Vec<PathBuf>,
    /// The class that Java is to start. It is empty for a language whose commands need no class.
    pub class: String,
    /// If the source was loaded from a single file, the paths of that file and of all that it uses.
    pub origins: Vec<PathBuf>,
    /// If this is set, the source is not compiled, and gets CE with this message.
    pub refusal: Option<String>,
    /// What the user should know about how the files were chosen, whatever the verdict is.
    pub notes: Vec<String>,
    /// What pansa had to guess in reading the files, or in choosing them. A failure may be due to that.
    pub guesses: Vec<String>,
    /// If the source was loaded from a single file, the canonical path of the folder that `files` are relative to.
    pub folder: PathBuf,
    /// The path by which the user reaches the folder that `files` are relative to.
    pub users_folder: PathBuf,
    /// The paths of all that a student sent, which is where required files are looked for. Without such a list,
    /// they are looked for in `users_folder`.
    pub sent: Option<Vec<PathBuf>>,
    /// Those of `files` that are not the user's, but a grader's or pansa's.
    pub(super) supplied: BTreeSet<PathBuf>,
    /// The names of the user's own headers that those of a grader are not to replace.
    pub(super) kept_headers: Vec<PathBuf>,
    pub(super) renamed: RenamedFile,
}

/// The two names of the file that a language or a grader may need renamed. They are equal if it was not.
#[derive(Clone)]
pub(super) struct RenamedFile {
    /// The name that the compiler sees.
    current: PathBuf,
    /// The name that the user gave it.
    original: PathBuf,
}

impl Source {
    /// A source that starts in `main`. If it is the only unit, it gets the file name that the language asks for.
    pub(super) fn new(language: Language, files: BTreeMap<PathBuf, Blob>, main: PathBuf, units: Vec<PathBuf>) -> Self {
        let mut source = Self {
            language,
            files,
            renamed: RenamedFile { current: main.clone(), original: main.clone() },
            main,
            units,
            data_files: BTreeMap::new(),
            class: String::new(),
            refusal: None,
            origins: Vec::new(),
            notes: Vec::new(),
            guesses: Vec::new(),
            folder: PathBuf::new(),
            users_folder: PathBuf::new(),
            sent: None,
            kept_headers: Vec::new(),
            supplied: BTreeSet::new(),
        };
        source.find_class();
        if let Some(name) = source.required_file_name() {
            source.rename_main(source.main.with_file_name(name));
        }
        source
    }

    /// The simplest program in `language`, if its row has one. It shows whether the toolchain works.
    pub fn probe(language: &Language) -> Option<Self> {
        let text = language.probe.as_ref()?;
        let extension = language.extensions.first().map_or("", String::as_str);
        let main = Path::new("main").with_extension(extension);
        let mut files = BTreeMap::from([(main.clone(), Blob::from(text.as_bytes()))]);
        if let Some(manifest) = &language.manifest
            && let Some(manifest_text) = &language.probe_manifest
        {
            files.insert(PathBuf::from(manifest), Blob::from(manifest_text.as_bytes()));
        }
        Some(Self::new(language.clone(), files, main.clone(), vec![main]))
    }

    /// The [`Self::probe`] of this source's language, with the headers, libraries and scripts that were supplied to
    /// this source, since its command may name them.
    pub(super) fn probe_like(&self) -> Option<Self> {
        let mut probe = Self::probe(&self.language)?;
        let main_folder = self.main.with_file_name("");
        for file in self.supplied.iter().filter(|file| !self.language.is_source(file)) {
            let name = file.strip_prefix(&main_folder).unwrap_or(file);
            probe.files.entry(name.to_owned()).or_insert_with(|| self.files[file].clone());
        }
        Some(probe)
    }

    /// Adds a file that is not the user's, in place of any with that name.
    pub(super) fn supply(&mut self, name: PathBuf, contents: Blob) {
        self.supplied.insert(name.clone());
        self.files.insert(name, contents);
    }

    /// The name that the language asks for, if it asks for one and the source has a single unit.
    fn required_file_name(&self) -> Option<String> {
        let template = self.language.file_name.as_ref()?;
        if self.units.len() != 1 {
            return None;
        }
        let public_class = java::class_names(&self.text(&self.main)).public_class;
        Some(template.replace("{public_class}", public_class.as_deref().unwrap_or(DEFAULT_CLASS)))
    }

    /// Renames the main file after its public class, as Java demands, also where there are several units.
    pub(super) fn name_main_after_its_class(&mut self) {
        if !self.language.uses_class_names() {
            return;
        }
        let Some(class) = java::class_names(&self.text(&self.main)).public_class else { return };
        let name = self.beside_main(&class);
        if !self.files.contains_key(&name) {
            self.rename_main(name);
        }
    }

    /// Where one of `files` was read from, if the source was loaded from a single file.
    pub(super) fn origin_of(&self, file: &Path) -> PathBuf {
        self.folder.join(self.shown_name(file))
    }

    /// The paths of the user's own files, as the user knows them. The main file need not be first.
    pub fn users_files(&self) -> Vec<PathBuf> {
        let own = self.files.keys().filter(|file| !self.supplied.contains(*file));
        own.map(|file| self.users_folder.join(self.shown_name(file))).collect()
    }

    /// Those of `files` that hold code and are the user's own.
    pub fn own_code_files(&self) -> impl Iterator<Item = &PathBuf> {
        let is_code = |file: &PathBuf| *file == self.main || self.language.is_source_or_header(file);
        self.files.keys().filter(move |file| is_code(file) && !self.supplied.contains(*file))
    }

    /// A copy in which `file` holds `text`.
    pub fn with_text(&self, file: &Path, text: &str) -> Self {
        let mut source = self.clone();
        source.files.insert(file.to_owned(), Blob::from(text.as_bytes()));
        source
    }

    /// Puts `start` before the text of `file`.
    pub(super) fn prepend(&mut self, file: &Path, start: &str) {
        let text = format!("{start}{}", self.text(file));
        self.files.insert(file.to_owned(), Blob::from(text.as_bytes()));
    }

    /// Makes the program start in `main`, which is another of its files.
    pub(super) fn set_main(&mut self, main: PathBuf) {
        self.main = main;
        self.find_class();
    }

    /// Reads `class` from the main file, if the language needs it.
    fn find_class(&mut self) {
        if self.language.uses_class_names() {
            let names = java::class_names(&self.text(&self.main));
            self.class = names.main_class.or(names.public_class).unwrap_or_else(|| DEFAULT_CLASS.to_owned());
        }
    }

    /// Moves the main file to the path `name`.
    pub(super) fn rename_main(&mut self, name: PathBuf) {
        let contents = self.files.remove(&self.main).unwrap_or_default();
        self.files.insert(name.clone(), contents);
        for unit in &mut self.units {
            if *unit == self.main {
                unit.clone_from(&name);
            }
        }
        self.main.clone_from(&name);
        self.renamed.current = name;
    }

    /// The name by which the user knows `file`, which pansa may have renamed.
    pub fn shown_name<'a>(&'a self, file: &'a Path) -> &'a Path {
        if file == self.renamed.current { &self.renamed.original } else { file }
    }

    /// A copy with one more compilation unit, which holds `text`.
    pub fn with_unit(&self, text: &str) -> Self {
        let name = self.beside_main("pansa-extra");
        let mut source = self.clone();
        source.files.insert(name.clone(), Blob::from(text.as_bytes()));
        source.units.push(name);
        source
    }

    /// The path of a file called `stem`, with the main file's folder and extension.
    pub(super) fn beside_main(&self, stem: &str) -> PathBuf {
        self.main.with_file_name(stem).with_extension(self.main.extension().unwrap_or_default())
    }

    /// The contents of `file` as text. A file that the source does not have is empty.
    pub fn text(&self, file: &Path) -> String {
        let Some(contents) = self.files.get(file) else { return String::new() };
        let bytes = contents.slice(0, MAX_SOURCE_BYTES as usize).unwrap_or_default();
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// The [`files_digest`] of the source's files.
    pub fn digest(&self) -> Result<Digest> {
        files_digest(&self.files)
    }
}

/// A hash of the files' names and contents. Gradebooks publish it as `source_sha256`, so it cannot change.
pub fn files_digest(files: &BTreeMap<PathBuf, Blob>) -> Result<Digest> {
    let mut digest = Digest::default();
    for (name, contents) in files {
        digest.add(name.as_os_str().as_encoded_bytes());
        digest.add_blob(contents).cannot("read", name)?;
    }
    Ok(digest)
}
