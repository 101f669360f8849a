//! Has GCC compile the preamble of a C++ source once, for all the sources that begin in the same way.
//!
//! The header holds exactly the preamble's lines, in their order, and takes their place in the source. So the compiler
//! sees the same program either way.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::build_aid::{AidFiles, BuildAid};
use super::invocation::Invocation;
use super::language::Language;
use super::preamble::Preamble;
use super::source::Source;
use super::toolchains::Toolchains;
use crate::blob::Blob;
use crate::diagnostic::Result;
use crate::store::{CacheEntry, Digest};

const HEADER: &str = "pansa-preamble.h";
const LARGE_PAGES: &str = "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=0x800000:glibc.malloc.mmap_threshold=0x2000000";

/// The flags by which a source's own file could take the place of one of the system's headers.
const SEARCH_FLAGS: [&str; 5] = ["-I", "-isystem", "-iquote", "-include", "-imacros"];
/// Parts of the names of the macros that `#pragma GCC optimize` defines. Whether the lines after the pragma
/// see them depends on whether it was precompiled.
const OPTIMISER_MACROS: [&str; 6] = ["_MATH__", "_MATH_ONLY__", "__NO_", "__OPTIMIZE", "_SNAN__", "_IEC_559"];

// So many builds must have begun with a preamble before it is precompiled. The first is for the language's large
// header alone, which is sure to come back, and the second for that header after other lines.
const BUILDS_FOR_LARGE_HEADER: u32 = 1;
const BUILDS_FOR_LARGE_PREAMBLE: u32 = 2;
const BUILDS_FOR_ORDINARY_PREAMBLE: u32 = 3;
/// A preamble that only adds to a precompiled one saves less.
const BUILDS_FOR_LONGER_PREAMBLE: u32 = 6;

impl Toolchains {
    pub(super) fn precompiled_header(&self, source: &Source, compile: &Invocation) -> Result<Option<BuildAid>> {
        let Some(large_header) = &source.language.precompile else { return Ok(None) };
        if !cfg!(target_os = "linux") || !is_gcc(compile) || may_shadow_headers(source, compile) {
            return Ok(None);
        }
        let candidates = candidates(source, large_header);
        let Some((preamble, files)) = self.choose_preamble(&candidates, source, compile)? else { return Ok(None) };

        let mut source = source.clone();
        for unit in source.units.clone() {
            let Some(text) = exact_text(&source, &unit) else { continue };
            if let Some(own) = Preamble::all_of(&text).iter().find(|own| own.header() == preamble.header()) {
                source.files.insert(unit, Blob::from(own.replace_in(&text, HEADER).as_bytes()));
            }
        }
        let mut compile = compile.clone();
        // Assembling and linking are now half of the build. `-pipe` and larger pages speed them up, and change no output.
        compile.words.splice(1..1, ["-I{dir}", "-pipe"].map(String::from));
        source.language.env.entry("GLIBC_TUNABLES".into()).or_insert(LARGE_PAGES.into());
        let signs = &[HEADER, "PCH", ".gch", "internal compiler", "{standard input}"];
        Ok(Some(BuildAid { files, source, compile, signs }))
    }

    /// The longest of `candidates` that is precompiled, or that is now worth precompiling.
    fn choose_preamble<'p>(
        &self,
        candidates: &'p [Preamble],
        source: &Source,
        compile: &Invocation,
    ) -> Result<Option<(&'p Preamble, CacheEntry)>> {
        let (Some(shortest), Some(longest)) = (candidates.first(), candidates.last()) else { return Ok(None) };
        let language = &source.language;
        let toolchain_key = self.toolchain_key(language, compile)?;
        let key_of = |preamble: &Preamble| -> Digest { toolchain_key.clone().add(preamble.header()).clone() };
        let make_if_due = |preamble: &'p Preamble, needed: u32| {
            let make = || self.compile_header(language, compile, preamble);
            self.make_aid_if_due(&key_of(preamble), needed, make).map(|files| (preamble, files))
        };

        let found = candidates.iter().rev().find_map(|preamble| Some((preamble, self.find_aid(&key_of(preamble))?)));
        if let Some((preamble, _)) = found {
            let longer = if preamble == longest { None } else { make_if_due(longest, BUILDS_FOR_LONGER_PREAMBLE) };
            return Ok(longer.or(found));
        }
        let needed = if Some(longest.last_header()) != language.precompile.as_deref() {
            BUILDS_FOR_ORDINARY_PREAMBLE
        } else if longest.is_one_line() {
            BUILDS_FOR_LARGE_HEADER
        } else {
            BUILDS_FOR_LARGE_PREAMBLE
        };
        Ok(match make_if_due(longest, needed) {
            // Students whose lists of headers differ still share the first, which is usually `iostream`.
            None if shortest != longest => make_if_due(shortest, BUILDS_FOR_ORDINARY_PREAMBLE),
            made => made,
        })
    }

    /// Compiles the header for `preamble` with the flags of `compile`.
    fn compile_header(&self, language: &Language, compile: &Invocation, preamble: &Preamble) -> Result<AidFiles> {
        let [output] = language.outputs.as_slice() else { return Ok(Vec::new()) };
        let mut compile = compile.clone();
        // `-x` applies to the files that come after it.
        let sources_index = compile.words.iter().position(|word| word == "{sources}").unwrap_or(0);
        compile.words.splice(sources_index..sources_index, ["-c", "-x", "c++-header"].map(String::from));

        let main = PathBuf::from(HEADER);
        let text = Blob::from(preamble.header().as_bytes());
        let files = BTreeMap::from([(main.clone(), text.clone())]);
        let source = Source::new(language.clone(), files, main.clone(), vec![main]);
        let Some(precompiled) = self.compile_to_file(&source, &compile, output)? else { return Ok(Vec::new()) };
        // The compiler reads the text whenever it declines to use the precompiled file.
        Ok(vec![(format!("{HEADER}.gch"), precompiled), (HEADER.to_owned(), text)])
    }
}

fn is_gcc(compile: &Invocation) -> bool {
    // The name `clang++` also contains `g++`.
    compile.words.first().is_some_and(|name| name.contains("g++") && !name.contains("clang"))
}

/// A header is precompiled without the source's files, so none of them may be found in place of the system's.
fn may_shadow_headers(source: &Source, compile: &Invocation) -> bool {
    let adds_folders = compile.words.iter().any(|word| SEARCH_FLAGS.iter().any(|flag| word.starts_with(flag)));
    let has_headers = source.files.keys().any(|file| !source.units.contains(file));
    (adds_folders && has_headers) || source.files.keys().any(|file| file.ends_with(HEADER))
}

/// The preambles that are worth precompiling, from the shortest to the longest. They are of the first unit that has any.
fn candidates(source: &Source, large_header: &str) -> Vec<Preamble> {
    let mut own_first: Vec<&PathBuf> = source.units.iter().collect();
    own_first.sort_by_key(|unit| source.supplied.contains(*unit));
    for unit in own_first {
        let mut preambles = Preamble::all_of(&exact_text(source, unit).unwrap_or_default());
        if let Some(index) = preambles.iter().position(|preamble| preamble.last_header() == large_header) {
            let large = preambles.swap_remove(index);
            return if large.sets_options() && names_optimiser_macro(source) { Vec::new() } else { vec![large] };
        }
        // A later header, such as `cmath`, may ask for the optimiser's macros.
        preambles.retain(|preamble| !preamble.sets_options());
        if let Some(first_slow) = preambles.iter().position(|preamble| is_slow_header(preamble.last_header())) {
            return preambles.split_off(first_slow);
        }
    }
    Vec::new()
}

/// Whether `name` is one of the C++ library's own headers. Those of C, like `stdio.h` and `cstdio`, compile in no time.
fn is_slow_header(name: &str) -> bool {
    let is_of_c = name.contains('.') || (name.starts_with('c') && !["chrono", "complex", "cmath"].contains(&name));
    !is_of_c
}

fn names_optimiser_macro(source: &Source) -> bool {
    source
        .files
        .keys()
        .map(|file| source.text(file))
        .any(|text| OPTIMISER_MACROS.iter().any(|part| text.contains(part)))
}

/// The text of `file`, unless turning it back into bytes would change it.
fn exact_text(source: &Source, file: &Path) -> Option<String> {
    String::from_utf8(source.files.get(file)?.slice(0, usize::MAX).ok()?).ok()
}
