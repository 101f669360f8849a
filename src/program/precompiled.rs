//! Compiles a language's large header once for each compiler and set of flags.
//!
//! It serves only a source that begins with that header, so no macro or pragma can come before it.

use std::path::{Path, PathBuf};

use super::Toolchains;
use super::source::Source;
use super::toolchain::Invocation;
use crate::diagnostic::Result;
use crate::store::{CacheEntry, Digest};

/// Whether the first thing in `text` but comments is `#include <header>`.
fn begins_with(mut text: &str, header: &str) -> bool {
    loop {
        text = text.trim_start();
        let comment = match (text.strip_prefix("//"), text.strip_prefix("/*")) {
            // A backslash would carry the comment on.
            (Some(rest), _) => rest.split_once('\n').filter(|(line, _)| !line.trim_end().ends_with('\\')),
            (_, Some(rest)) => rest.split_once("*/"),
            _ => break,
        };
        let Some((_, rest)) = comment else { return false };
        text = rest;
    }
    let name = text.strip_prefix('#').and_then(|rest| rest.trim_start_matches([' ', '\t']).strip_prefix("include"));
    name.is_some_and(|name| name.trim_start_matches([' ', '\t']).starts_with(&format!("<{header}>")))
}

impl Toolchains {
    /// A folder to search first for headers. `None` if the source or the compiler is not of that kind.
    pub(super) fn precompiled(
        &self,
        source: &Source,
        compile: &Invocation,
        mut key: Digest,
    ) -> Result<Option<CacheEntry>> {
        let (language, is_gcc) = (
            &source.language,
            compile.words.first().is_some_and(|name| name.contains("g++") && !name.contains("clang")),
        );
        let suits = |header: &&String| source.units.iter().all(|unit| begins_with(&source.text(unit), header));
        let (Some(header), [output], true) =
            (language.precompile.as_ref().filter(suits), &language.outputs[..], is_gcc && cfg!(target_os = "linux"))
        else {
            return Ok(None);
        };
        let precompiled = format!("{header}.gch");
        let Ok(entry) = self.cache.entry(key.add(header), |writer| {
            let mut compile = compile.clone();
            let at = compile.words.iter().position(|word| word == "{sources}").unwrap_or(0);
            compile.words.splice(at..at, ["-c", "-x", "c++-header"].map(String::from));
            let main = PathBuf::from("header.h");
            let files = [(main.clone(), format!("#include <{header}>\n").as_bytes().into())].into();
            // A failure leaves the entry empty, so that it is not tried for every build.
            if let Some(built) =
                self.compile_alone(&Source::new(language.clone(), files, main.clone(), vec![main]), &compile, output)?
            {
                writer.put(Path::new(&precompiled), &built)?;
                // For a second `#include`, and for whenever the compiler declines the other file.
                writer.put(
                    Path::new(header),
                    &format!("#pragma GCC system_header\n#include_next <{header}>\n").as_bytes().into(),
                )?;
            }
            Ok(Ok::<(), std::convert::Infallible>(()))
        })?;
        Ok(entry.path.join(precompiled).exists().then_some(entry))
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
            assert_eq!(super::begins_with(text, "a.h"), expected, "{text}");
        }
    }
}
