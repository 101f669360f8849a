//! A solution's files, copied into memory, and the language that they are in.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use super::language::{BINARY, Language, Languages};
use super::{folder, imports, java};
use crate::blob::Blob;
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::store::Digest;
use crate::text::{clean_source, read_limited};
use crate::units::{MIB, Size};

pub const MAX_SOURCE: u64 = 4 * MIB;
pub const MAX_FILES: usize = 5000;
const MAX_EXECUTABLE: u64 = 256 * MIB;
const MACH_O: &[u8] = b"\xCF\xFA\xED\xFE";

/// Which files a source may bring along. All paths are real ones.
#[derive(Clone, Debug, Default)]
pub struct AllowedFiles {
    pub forbidden: Vec<PathBuf>,
    /// Set for a stranger's files, which may use nothing outside it.
    pub within: Option<PathBuf>,
}

impl AllowedFiles {
    pub fn allows(&self, real: &Path) -> bool {
        !self.forbidden.iter().any(|path| real.starts_with(path))
            && self.within.as_ref().is_none_or(|root| real.starts_with(root))
    }
}

#[derive(Clone)]
pub struct Source {
    pub language: Language,
    /// By relative path.
    pub files: BTreeMap<PathBuf, Blob>,
    pub main: PathBuf,
    /// The files to name to the compiler; it finds the others itself.
    pub units: Vec<PathBuf>,
    /// For Java.
    pub class: String,
    /// Where a single file and all that it uses were read from.
    pub origins: Vec<PathBuf>,
    /// Why it gets CE without being compiled.
    pub refusal: Option<String>,
    /// The file that had to be renamed, and what it is really called.
    pub(super) renamed: (PathBuf, PathBuf),
}

impl Source {
    pub fn load(path: &Path, forced: Option<&str>, languages: &Languages, scope: &AllowedFiles) -> Result<Self> {
        let forced = forced.map(|name| languages.named(name)).transpose()?;
        let metadata = fs::metadata(path).cannot("read", path)?;
        if metadata.is_dir() {
            return folder::load(path, forced, languages, scope);
        }
        if !metadata.is_file() {
            return Err(Error::input(format!("{} is not a regular file", path.display())));
        }
        let mut head = Vec::new();
        File::open(path).and_then(|file| file.take(20).read_to_end(&mut head)).cannot("read", path)?;
        if [&b"\x7fELF"[..], MACH_O].iter().any(|magic| head.starts_with(magic))
            && forced.is_none_or(|language| language.id == BINARY)
        {
            return executable(path, &head, metadata.len(), languages);
        }
        let contents = read_source(path)?;
        let language = match forced {
            Some(language) if language.id != BINARY => language.clone(),
            _ => detect(path, &contents, forced.is_some(), languages, scope)?,
        };
        let real = path.canonicalize().cannot("read", path)?;
        if let Some(manifest) = &language.manifest {
            return Self::load(
                real.parent().filter(|_| real.ends_with(manifest)).ok_or_else(|| needs_folder(&language))?,
                Some(&language.id),
                languages,
                scope,
            );
        }
        let imports::Closure { files, units } = imports::closure(&real, contents, &language, scope)?;
        let root = real
            .ancestors()
            .skip(1)
            .find(|root| files.keys().all(|file| file.starts_with(root)))
            .unwrap_or(Path::new("/"));
        let relative = |file: &Path| file.strip_prefix(root).unwrap_or(file).to_owned();
        let origins = files.keys().cloned().collect();
        let files = files.iter().map(|(file, bytes)| (relative(file), Blob::from(&bytes[..]))).collect();
        Ok(Self {
            origins,
            ..Self::new(language, files, relative(&real), units.iter().map(|unit| relative(unit)).collect())
        })
    }

    /// The language's simplest program, if its row has one.
    pub fn probe(language: &Language) -> Option<Self> {
        let main = Path::new("main").with_extension(language.extensions.first().map_or("", String::as_str));
        let mut files = BTreeMap::from([(main.clone(), language.probe.as_ref()?.as_bytes().into())]);
        files.extend(
            language
                .manifest
                .iter()
                .zip(&language.probe_manifest)
                .map(|(name, text)| (name.into(), text.as_bytes().into())),
        );
        Some(Self::new(language.clone(), files, main.clone(), vec![main]))
    }

    pub(super) fn new(language: Language, files: BTreeMap<PathBuf, Blob>, main: PathBuf, units: Vec<PathBuf>) -> Self {
        let renamed = (main.clone(), main.clone());
        let blank = Self {
            language,
            files,
            renamed,
            main: PathBuf::new(),
            units,
            class: String::new(),
            refusal: None,
            origins: Vec::new(),
        };
        let mut source = blank.started_by(main);
        if let (Some(name), [_]) = (&source.language.file_name, source.units.as_slice()) {
            let public_class = java::names(&source.text(&source.main)).public_class;
            source.rename_main(
                source.main.with_file_name(name.replace("{public_class}", public_class.as_deref().unwrap_or("Main"))),
            );
        }
        source
    }

    pub(super) fn started_by(mut self, main: PathBuf) -> Self {
        if self.language.mentions("class}") {
            let names = java::names(&self.text(&main));
            self.class = names.main_class.or(names.public_class).unwrap_or_else(|| "Main".into());
        }
        Self { main, ..self }
    }

    pub(super) fn rename_main(&mut self, name: PathBuf) {
        let contents = self.files.remove(&self.main).unwrap_or_default();
        self.files.insert(name.clone(), contents);
        self.units.iter_mut().filter(|unit| **unit == self.main).for_each(|unit| unit.clone_from(&name));
        (self.main, self.renamed.0) = (name.clone(), name);
    }

    pub fn shown_name<'a>(&'a self, file: &'a Path) -> &'a Path {
        if file == self.renamed.0 { &self.renamed.1 } else { file }
    }

    /// With one more file for the compiler.
    pub fn with_unit(&self, text: &str) -> Self {
        let (mut source, name) = (
            self.clone(),
            self.main.with_file_name("pansa-extra").with_extension(self.main.extension().unwrap_or_default()),
        );
        source.files.insert(name.clone(), text.as_bytes().into());
        source.units.push(name);
        source
    }

    /// To be built with its language's sanitizers, if it has any.
    pub fn sanitized(&self) -> Option<Self> {
        let mut source = Some(self.clone()).filter(|source| !source.language.sanitize.is_empty())?;
        let language = &mut source.language;
        // Sanitizers cannot be linked statically.
        language.compile.retain(|word| word != "-static");
        language.compile.append(&mut language.sanitize);
        language.probe = None;
        let options = [
            ("ASAN_OPTIONS", "detect_leaks=0:handle_abort=1:allocator_may_return_null=1"),
            ("UBSAN_OPTIONS", "print_stacktrace=1"),
        ];
        language.env.extend(options.map(|(name, value)| (name.to_owned(), value.to_owned())));
        Some(source)
    }

    pub fn text(&self, file: &Path) -> String {
        let bytes = self.files.get(file).and_then(|blob| blob.slice(0, MAX_SOURCE as usize).ok());
        String::from_utf8_lossy(&bytes.unwrap_or_default()).into_owned()
    }

    pub fn digest(&self) -> Result<Digest> {
        files_digest(&self.files)
    }
}

/// A hash of the files' names and contents. Gradebooks publish it as `source_sha256`, so it cannot change.
pub fn files_digest(files: &BTreeMap<PathBuf, Blob>) -> Result<Digest> {
    let mut digest = Digest::default();
    for (name, contents) in files {
        digest.add(name.as_os_str().as_encoded_bytes()).add_blob(contents).cannot("read", name)?;
    }
    Ok(digest)
}

fn needs_folder(language: &Language) -> Error {
    Error::input(format!("the language `{}` needs a project's folder", language.id))
}

/// In UTF-8, with any declaration of another encoding made true again.
pub fn read_source(path: &Path) -> Result<Vec<u8>> {
    let raw = read_limited(path, MAX_SOURCE)?;
    let was_utf8 = str::from_utf8(&raw).is_ok();
    let bytes = clean_source(raw).cannot("read", path)?;
    Ok(match str::from_utf8(&bytes) {
        Ok(text) if !was_utf8 => redeclared(text).into_bytes(),
        _ => bytes,
    })
}

fn redeclared(text: &str) -> String {
    let Ok(cookie) = regex_lite::Regex::new(r"\A((?:[^\n]*\n)?[ \t]*#[^\n]*coding[:=][ \t]*)[-\w.]+") else {
        return text.to_owned();
    };
    cookie.replace(text, "${1}utf-8").into_owned()
}

fn executable(path: &Path, head: &[u8], size: u64, languages: &Languages) -> Result<Source> {
    if size > MAX_EXECUTABLE {
        return Err(Error::input(format!(
            "{} is {}, over the limit of {}",
            path.display(),
            Size(size),
            Size(MAX_EXECUTABLE)
        )));
    }
    let own_machine = if cfg!(target_arch = "aarch64") { 183 } else { 62 };
    let is_native_elf =
        !head.starts_with(MACH_O) && matches!(head, [.., 2 | 3, 0, machine, 0] if *machine == own_machine);
    if !if cfg!(target_os = "macos") { head.starts_with(MACH_O) } else { is_native_elf } {
        return Err(Error::input(format!("{} is not an executable for this machine", path.display()))
            .help("judge its source instead"));
    }
    let main = PathBuf::from(path.file_name().unwrap_or_default());
    let files = BTreeMap::from([(main.clone(), Blob::open(path).cannot("read", path)?)]);
    Ok(Source::new(languages.get(BINARY)?.clone(), files, main, Vec::new()))
}

/// The interpreter on a `#!` line, and its arguments.
fn shebang(contents: &[u8]) -> Option<Vec<String>> {
    let line =
        contents.strip_prefix(b"#!").filter(|rest| !rest.starts_with(b"["))?.split(|&byte| byte == b'\n').next()?;
    let mut words: Vec<String> = String::from_utf8_lossy(line).split_whitespace().map(str::to_owned).collect();
    if words.first()?.ends_with("/env") {
        let options = words.iter().skip(1).take_while(|word| word.starts_with('-') || word.contains('=')).count();
        words.drain(..=options);
    }
    Some(words).filter(|words| !words.is_empty())
}

fn detect(
    path: &Path,
    contents: &[u8],
    as_script: bool,
    languages: &Languages,
    scope: &AllowedFiles,
) -> Result<Language> {
    let command = shebang(contents);
    let interpreter = command.as_ref().and_then(|words| Some(words[0].rsplit('/').next()?.to_owned()));
    let by_interpreter =
        interpreter.and_then(|name| languages.rows.iter().find(|row| row.interpreters.contains(&name)));
    let by_manifest =
        || languages.rows.iter().find(|row| row.manifest.as_ref().is_some_and(|name| path.ends_with(name)));
    let choose = "choose with `--lang`";
    match (by_interpreter.or_else(|| languages.by_extension(path)).or_else(by_manifest), command) {
        (Some(_), _) if !as_script && path.extension().is_some_and(|extension| extension == "C") => {
            Err(Error::input(format!("{} may be C or C++: `.C` is used for both", path.display())).help(choose))
        }
        (Some(language), _) if !as_script => Ok(language.clone()),
        (_, Some(mut command)) => {
            // An interpreter becomes readable, so a `#!` line must not be a way to any other file.
            if scope.within.is_some() || Path::new(&command[0]).canonicalize().is_ok_and(|real| !scope.allows(&real)) {
                command[0] = command[0].rsplit('/').next().unwrap_or_default().to_owned();
            }
            let binary = languages.get(BINARY)?.clone();
            Ok(Language {
                name: "script".into(),
                run: command.into_iter().chain(binary.run.clone()).collect(),
                ..binary
            })
        }
        _ if contents.starts_with(b"MZ") => {
            Err(Error::input(format!("{} is a Windows program", path.display())).help("judge its source instead"))
        }
        _ => Err(Error::input(format!("cannot tell the language of {}", path.display()))
            .help(format!("{choose} ({}), or begin a script with `#!`", languages.ids().join(", ")))),
    }
}
