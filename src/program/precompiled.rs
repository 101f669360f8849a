//! Precompiles a language's large header, once for each compiler and set of flags.
//!
//! The result is used only for a source that begins with that header, so that no macro or pragma can come
//! before the header and change its meaning.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::path::{Path, PathBuf};

use super::invocation::Invocation;
use super::language::Language;
use super::source::Source;
use super::toolchains::Toolchains;
use crate::blob::Blob;
use crate::diagnostic::Result;
use crate::store::{CacheEntry, Digest};

impl Toolchains {
    /// A folder that holds the precompiled header, and that the compiler is to search first.
    ///
    /// There is none if the source or the compiler cannot use one, or if the header does not compile.
    pub(super) fn precompiled_header(
        &self,
        source: &Source,
        compile: &Invocation,
        mut toolchain_key: Digest,
    ) -> Result<Option<CacheEntry>> {
        let language = &source.language;
        let Some(header) = &language.precompile else { return Ok(None) };
        let [output] = language.outputs.as_slice() else { return Ok(None) };
        if !cfg!(target_os = "linux") || !is_gcc(compile) {
            return Ok(None);
        }
        // A unit that pansa has added, and that does not name the header, is the same with it or without it.
        let is_indifferent = |unit: &&PathBuf| {
            source.supplied.contains(*unit)
                && !source.text(unit).contains(header)
                && !source.text(unit).contains("#include \"")
        };
        let mut units = source.units.iter().filter(|unit| !is_indifferent(unit)).peekable();
        if units.peek().is_none() || !units.all(|unit| begins_with_include(&source.text(unit), header)) {
            return Ok(None);
        }

        let precompiled_name = format!("{header}.gch");
        let Ok(entry) = self.cache.get_or_fill::<Infallible>(toolchain_key.add(header), |writer| {
            // A failure leaves the entry empty, so that the header is not tried again for every build.
            if let Some(precompiled) = self.compile_header(language, compile, header, output)? {
                writer.put(Path::new(&precompiled_name), &precompiled)?;
                // This file leads on to the real header. The compiler reads it for a second `#include`, and
                // whenever it declines to use the precompiled one.
                let forwarder = format!("#pragma GCC system_header\n#include_next <{header}>\n");
                writer.put(Path::new(header), &Blob::from(forwarder.as_bytes()))?;
            }
            Ok(Ok(()))
        })?;
        if entry.path.join(precompiled_name).exists() { Ok(Some(entry)) } else { Ok(None) }
    }

    /// Compiles `header` with the flags of `compile`, which writes the file `output`.
    fn compile_header(
        &self,
        language: &Language,
        compile: &Invocation,
        header: &str,
        output: &str,
    ) -> Result<Option<Blob>> {
        let mut compile = compile.clone();
        // `-x` applies to the files that come after it.
        let sources_index = compile.words.iter().position(|word| word == "{sources}").unwrap_or(0);
        compile.words.splice(sources_index..sources_index, ["-c", "-x", "c++-header"].map(String::from));

        let main = PathBuf::from("header.h");
        let text = format!("#include <{header}>\n");
        let files = BTreeMap::from([(main.clone(), Blob::from(text.as_bytes()))]);
        let source = Source::new(language.clone(), files, main.clone(), vec![main]);
        self.compile_to_file(&source, &compile, output)
    }
}

fn is_gcc(compile: &Invocation) -> bool {
    // The name `clang++` also contains `g++`.
    compile.words.first().is_some_and(|name| name.contains("g++") && !name.contains("clang"))
}

/// Whether the first thing in `text`, apart from comments, is `#include <header>`.
fn begins_with_include(text: &str, header: &str) -> bool {
    const BLANKS: [char; 2] = [' ', '\t'];
    let Some(code) = skip_comments(text) else { return false };
    let Some(directive) = code.strip_prefix('#') else { return false };
    let Some(included) = directive.trim_start_matches(BLANKS).strip_prefix("include") else { return false };
    included.trim_start_matches(BLANKS).starts_with(&format!("<{header}>"))
}

/// `text` without the white space and comments at its start, or `None` if a comment has no plain end.
fn skip_comments(mut text: &str) -> Option<&str> {
    loop {
        text = text.trim_start();
        if let Some(comment) = text.strip_prefix("//") {
            let (line, rest) = comment.split_once('\n')?;
            // A backslash carries the comment on to the next line.
            if line.trim_end().ends_with('\\') {
                return None;
            }
            text = rest;
        } else if let Some(comment) = text.strip_prefix("/*") {
            let (_, rest) = comment.split_once("*/")?;
            text = rest;
        } else {
            return Some(text);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn nothing_but_comments_may_come_before_the_header() {
        for (text, expected) in [
            ("#include <a.h>", true),
            ("// x\n/* y\n */ # include<a.h>\n", true),
            ("#define NDEBUG\n#include <a.h>", false),
            ("#pragma GCC target(\"avx2\")\n#include <a.h>", false),
            ("// x \\\n#include <a.h>", false),
            ("#include <b.h>\n#include <a.h>", false),
        ] {
            assert_eq!(super::begins_with_include(text, "a.h"), expected, "{text}");
        }
    }
}
