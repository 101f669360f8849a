//! Lets `javac` start from an archive of its own classes, which the JVM maps instead of loading them one by one.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::build_aid::{AidFiles, BuildAid};
use super::invocation::Invocation;
use super::source::Source;
use super::toolchains::Toolchains;
use crate::blob::Blob;
use crate::diagnostic::Result;

const ARCHIVE: &str = "javac.jsa";
const BUILDS_BEFORE_MAKING: u32 = 3;

/// The archive holds the classes that `javac` needs for this program. No user's source has a part in making it.
const TYPICAL_PROGRAM: &str = r#"
import java.io.*;
import java.util.*;

public class Main {
    enum Kind { SMALL, LARGE }

    static class Pair<T> implements Comparable<Pair<T>> {
        T value;
        long[] counts = new long[2];

        @Override
        public int compareTo(Pair<T> other) { return Long.compare(counts[0], other.counts[0]); }
    }

    public static void main(String[] args) throws IOException {
        List<Integer> list = new ArrayList<>();
        try (BufferedReader reader = new BufferedReader(new InputStreamReader(System.in))) {
            for (String word : reader.readLine().split(" ")) list.add(Integer.parseInt(word));
        }
        list.sort((first, second) -> second - first);
        switch (Kind.values()[list.get(0)]) {
            case SMALL: System.out.println("sum " + list.stream().mapToInt(Integer::intValue).sum()); break;
            default: System.out.printf("%d%n", new Scanner(System.in).nextInt() > 0 ? 1 : 2L);
        }
    }
}
"#;

impl Toolchains {
    pub(super) fn class_archive(&self, source: &Source, compile: &Invocation) -> Result<Option<BuildAid>> {
        if compile.words.first().is_none_or(|compiler| compiler != "javac") {
            return Ok(None);
        }
        let mut key = self.toolchain_key(&source.language, compile)?;
        key.add(ARCHIVE);
        let files = match self.find_aid(&key) {
            Some(files) => Some(files),
            None => self.make_aid_if_due(&key, BUILDS_BEFORE_MAKING, || self.dump_classes(source, compile)),
        };
        // A JVM that finds the archive unfit goes on without it, and is not to say so among the compiler's messages.
        let compile = with_jvm_flags(compile, &[&format!("-XX:SharedArchiveFile={{dir}}/{ARCHIVE}"), "-Xlog:disable"]);
        let signs = &[ARCHIVE, "shared archive", "initialization of VM", "Java Runtime Environment"];
        Ok(files.map(|files| BuildAid { files, source: source.clone(), compile, signs }))
    }

    /// A JVM before version 13 cannot write such an archive, and then there are no files.
    fn dump_classes(&self, source: &Source, compile: &Invocation) -> Result<AidFiles> {
        let main = PathBuf::from("Main.java");
        let files = BTreeMap::from([(main.clone(), Blob::from(TYPICAL_PROGRAM.as_bytes()))]);
        let typical = Source::new(source.language.clone(), files, main.clone(), vec![main]);
        let dumping = with_jvm_flags(compile, &[&format!("-XX:ArchiveClassesAtExit={ARCHIVE}"), "-Xlog:disable"]);
        let archive = self.compile_to_file(&typical, &dumping, ARCHIVE)?;
        Ok(archive.map(|archive| (ARCHIVE.to_owned(), archive)).into_iter().collect())
    }
}

fn with_jvm_flags(compile: &Invocation, flags: &[&str]) -> Invocation {
    let mut compile = compile.clone();
    compile.words.splice(1..1, flags.iter().map(|flag| format!("-J{flag}")));
    compile
}
