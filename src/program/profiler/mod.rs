//! Builds a solution with a sampler, which notes again and again where the running program is.
//!
//! A sampler is a small file in the solution's own language, and runs inside the solution's process. So it needs no
//! privileges and no further installs, and it is as contained as the solution. What it writes is not trusted.

mod records;
mod symbols;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;

pub use self::records::{Place, Profile, Sample};
pub use self::symbols::GlobalVariable;
use super::build::Program;
use super::language::Language;
use super::sandboxed_program::SandboxedProgram;
use super::source::Source;
use super::toolchains::Toolchains;
use crate::blob::Blob;
use crate::units::MIB;

/// The file in the working folder to which every sampler writes.
const PROFILE_FILE: &str = ".pansa-profile";
const MAX_PROFILE_BYTES: u64 = 16 * MIB;
/// The file to which a counting build writes its number of steps.
const STEPS_FILE: &str = ".pansa-steps";
const MAX_STEPS_BYTES: u64 = 32;

/// The sampler that fits a language, and the way to add it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Profiler {
    Gcc,
    Rustc,
    Python,
    Pypy,
    Java,
    Go,
    Node,
}

impl Profiler {
    /// Whether its runtime can be stopped only at some points, such as the end of a loop. A sample then names a line of
    /// the right loop, but not always the line that was running.
    pub fn finds_only_loops(self) -> bool {
        matches!(self, Self::Pypy | Self::Java)
    }

    /// Whether programs become quicker as they run, because they are compiled meanwhile.
    pub fn warms_up(self) -> bool {
        matches!(self, Self::Pypy | Self::Java | Self::Node)
    }
}

impl Toolchains {
    /// Builds `source` with its language's sampler. Returns `None` if there is none, or if the build fails.
    ///
    /// If it is the time that matters, `sure_time` is how long the program is sure to run.
    pub fn build_profiled(&self, source: &Source, sure_time: Option<Duration>) -> Option<Arc<Program>> {
        if source.language.project.is_some() {
            return None;
        }
        let mut source = source.clone();
        match source.language.profiler? {
            Profiler::Gcc => add_to_gcc(&mut source),
            Profiler::Rustc => add_to_rustc(&mut source),
            Profiler::Python | Profiler::Pypy => {
                let sampler = add_runtime_file(&mut source.language, "sampler.py", include_str!("sampler.py"));
                insert_before(&mut source.language.run, "{dir}/{main}", &[&sampler])?;
            }
            Profiler::Node => {
                let sampler = add_runtime_file(&mut source.language, "sampler.cjs", include_str!("sampler.cjs"));
                insert_before(&mut source.language.run, "{dir}/{main}", &["--require", &sampler])?;
                let seconds = sure_time.unwrap_or_default().as_secs_f64();
                source.language.env.insert("PANSA_SAMPLING_SECONDS".into(), seconds.to_string());
            }
            Profiler::Java => add_to_java(&mut source)?,
            Profiler::Go => add_unit(&mut source, "pansa-sampler", include_str!("sampler.go")),
        }
        // Without a probe, a compiler that cannot build the sampler is not reported as broken.
        source.language.probe = None;
        self.build(&source).ok()?.ok()
    }

    /// Builds `source` so that it counts its steps. Returns `None` unless it is C or C++, or if the build fails.
    pub fn build_counting(&self, source: &Source) -> Option<Arc<Program>> {
        if source.language.project.is_some() || source.language.profiler != Some(Profiler::Gcc) {
            return None;
        }
        let mut source = source.clone();
        add_unit(&mut source, "pansa-counter", include_str!("counter.c"));
        source.language.compile.extend(["-fsanitize-coverage=trace-pc", "-w"].map(String::from));
        source.language.probe = None;
        self.build(&source).ok()?.ok()
    }

    /// The program of `source`, set to run at the same speed at every size, if its runtime can be told to.
    /// Its times fit a law much sooner.
    pub fn build_steady(&self, source: &Source) -> Option<Arc<Program>> {
        let mut program = Arc::into_inner(self.build(source).ok()?.ok()?)?;
        match source.language.profiler? {
            // This leaves out the optimising compiler, and so is slower.
            Profiler::Java => insert_before(&mut program.run.words, "{class}", &["-XX:TieredStopAtLevel=1"])?,
            // From 128 KiB on, glibc gives memory back at once, and a loop that allocates gets many times as slow.
            Profiler::Gcc | Profiler::Rustc | Profiler::Python => {
                let tunables = "glibc.malloc.mmap_threshold=0x2000000:glibc.malloc.trim_threshold=0x4000000";
                program.language.env.insert("GLIBC_TUNABLES".into(), tunables.into());
            }
            Profiler::Pypy | Profiler::Go | Profiler::Node => return None,
        }
        Some(Arc::new(program))
    }
}

impl SandboxedProgram<'_> {
    /// The steps of the last run, if the program is a counting build and has ended normally.
    pub fn read_steps(&self) -> Option<u64> {
        let written = self.read_file(STEPS_FILE, MAX_STEPS_BYTES).ok()??;
        let bytes = written.slice(0, usize::MAX).ok()?;
        str::from_utf8(&bytes).ok()?.parse().ok()
    }

    /// The samples of the last run, if the program is a profiled build of `source`.
    pub fn read_profile(&self, source: &Source) -> Option<Profile> {
        let written = self.read_file(PROFILE_FILE, MAX_PROFILE_BYTES).ok()??;
        let bytes = written.slice(0, usize::MAX).ok()?;
        let text = String::from_utf8_lossy(&bytes);
        if !matches!(source.language.profiler?, Profiler::Gcc | Profiler::Rustc) {
            return Some(Profile::read(&text, source, None));
        }
        let executable = std::fs::read(self.program.cache_path().join(source.language.outputs.first()?)).ok()?;
        let symbols = symbols::Symbols::read(&executable)?;
        Some(Profile::read(&text, source, Some(&symbols)))
    }
}

fn add_unit(source: &mut Source, stem: &str, text: &str) {
    let name = source.beside_main(stem);
    source.supply(name.clone(), Blob::from(text.as_bytes()));
    source.units.insert(0, name);
}

/// Returns the word that names the file in the `run` command.
fn add_runtime_file(language: &mut Language, name: &str, text: &str) -> String {
    language.runtime_files.insert(format!(".pansa/{name}"), text.to_owned());
    format!("{{dir}}/.pansa/{name}")
}

fn insert_before(command: &mut Vec<String>, placeholder: &str, words: &[&str]) -> Option<()> {
    let index = command.iter().position(|word| word == placeholder)?;
    command.splice(index..index, words.iter().map(|&word| word.to_owned()));
    Some(())
}

fn add_to_gcc(source: &mut Source) {
    add_unit(source, "pansa-sampler", include_str!("sampler.c"));
    // The optimiser's flags stay, so that it is the same program. A course's warnings must not stop the sampler.
    source.language.compile.extend(["-g1", "-gz=none", "-w", "-fdebug-prefix-map={work}=."].map(String::from));
}

fn add_to_rustc(source: &mut Source) {
    const SAMPLER: &str = "pansa-sampler.c";
    source.supply(PathBuf::from(SAMPLER), Blob::from(include_str!("sampler.c").as_bytes()));
    let compile = &mut source.language.compile;
    compile.retain(|word| !word.starts_with("-Cstrip="));
    compile.extend(["-Cdebuginfo=1", "--remap-path-prefix={work}=."].map(String::from));
    // The linker is a C compiler, and builds the sampler on the way. Nothing refers to the anchor, which it would drop.
    let is_static = compile.iter().any(|word| word.contains("+crt-static"));
    let libraries = if is_static { "-Wl,-Bstatic -lgcc_eh -lc" } else { "-lgcc_s -lc" };
    compile.push(format!("-Clink-args={SAMPLER} -Wl,--undefined=pansa_anchor {libraries}"));
}

fn add_to_java(source: &mut Source) -> Option<()> {
    add_unit(source, "PansaSampler", include_str!("PansaSampler.java"));
    let run = &mut source.language.run;
    // The trace then says which line has asked for too much.
    run.retain(|word| word != "-XX:+ExitOnOutOfMemoryError");
    // Otherwise a loop that counts an `int` cannot be sampled until it has ended.
    insert_before(run, "{class}", &["-XX:+UseCountedLoopSafepoints", "-XX:LoopStripMiningIter=100", "PansaSampler"])
}
