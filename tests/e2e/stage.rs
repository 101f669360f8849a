//! A temporary folder to write problems into and run pansa in.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub const SUM: &str = "#!/bin/sh\nread -r a b\necho $((a + b))\n";
pub const CAT: &str = "#!/bin/sh\nexec cat\n";

/// Returns from the test, aloud, unless all these programs are installed. In CI that is a failure.
#[macro_export]
macro_rules! needs {
    ($($program:expr),+) => {
        if !($($crate::stage::has($program))&&+) {
            return;
        }
    };
}

pub fn has(program: &str) -> bool {
    let found = std::env::split_paths(&std::env::var_os("PATH").unwrap()).any(|folder| folder.join(program).is_file());
    if !found {
        skip(&format!("{program} is not installed"));
    }
    found
}

pub fn skip(reason: &str) {
    assert!(std::env::var_os("CI").is_none(), "{reason}");
    // Past the test harness, which would hide it.
    let notice = format!("SKIPPED {}: {reason}\n", std::thread::current().name().unwrap_or(""));
    std::io::stderr().write_all(notice.as_bytes()).unwrap();
}

/// `PANSA` names a copy, for a user who cannot reach the build folder.
pub fn binary() -> PathBuf {
    std::env::var_os("PANSA").map_or(env!("CARGO_BIN_EXE_pansa").into(), PathBuf::from)
}

pub struct Stage(tempfile::TempDir);

pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Stage {
    pub fn new() -> Self {
        let closed = std::os::unix::fs::PermissionsExt::from_mode(0o700);
        let stage = Self(tempfile::Builder::new().prefix("stage").permissions(closed).tempdir().unwrap());
        fs::create_dir(stage.path("tmp")).unwrap();
        stage
    }

    /// With the problem `p`, whose tests are numbered from 1.
    pub fn with(spec: &str, tests: &[(&str, &str)]) -> Self {
        let stage = Self::new();
        stage.write("p/problem.toml", spec);
        for (index, (input, answer)) in tests.iter().enumerate() {
            stage.test(&format!("p/tests/{}", index + 1), input, answer);
        }
        stage
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn script(&self, name: &str, body: &str) -> &Self {
        self.write(name, format!("#!/bin/sh\n{body}\n"))
    }

    pub fn test(&self, name: &str, input: impl AsRef<[u8]>, answer: impl AsRef<[u8]>) -> &Self {
        self.write(&format!("{name}.in"), input).write(&format!("{name}.ans"), answer)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Any program, in this folder and with pansa's surroundings.
    pub fn start(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.root()).stdin(Stdio::null());
        command
            .env("PANSA_CACHE_DIR", self.path("cache"))
            .env("XDG_CONFIG_HOME", self.path("config"))
            .env("XDG_DATA_HOME", self.path("share"))
            .env("TMPDIR", self.path("tmp"));
        command
            .env("COLUMNS", "100")
            .env("LC_ALL", "C")
            .env_remove("PANSA_LANGUAGES")
            .env_remove("PANSA_LIBRARY")
            .env_remove("CLICOLOR_FORCE")
            .env_remove("NO_COLOR");
        command
    }

    /// Words are split at spaces; `+` stands for a space inside one.
    pub fn command(&self, words: &str) -> Command {
        let mut command = self.start(binary());
        command.args(words.split_whitespace().map(|word| word.replace('+', " ")));
        command
    }

    /// A command that Ctrl-C ends, even if the tests are a background job, which a shell makes deaf to it.
    pub fn interruptible(&self, words: &str) -> Command {
        let mut command = self.start("env");
        command.arg("--default-signal=INT").arg(binary()).args(words.split_whitespace());
        command
    }

    pub fn pansa(&self, words: &str) -> Ran {
        Ran::of(&mut self.command(words))
    }

    /// `pansa check WORDS -p p --json`, whose exit code must fit its verdict.
    pub fn check(&self, words: &str) -> Value {
        let ran = self.pansa(&format!("check {words} -p p --json"));
        let document = ran.json();
        let code = match document["verdict"].as_str() {
            Some("AC") => 0,
            Some("JE") => 3,
            Some(_) => 1,
            None => 2,
        };
        assert_eq!(ran.code, code, "{document}");
        document
    }

    #[track_caller]
    pub fn expect(&self, words: &str, verdict: &str) -> Value {
        let document = self.check(words);
        assert_eq!(document["verdict"], verdict, "{words}: {document}");
        document
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("not JSON: {}{}", self.stdout, self.stderr))
    }

    /// Asserts the exit code, and that each of `phrases` was printed.
    #[track_caller]
    pub fn ends(self, code: i32, phrases: &[&str]) -> Self {
        let all = format!("{}{}", self.stdout, self.stderr);
        assert_eq!(self.code, code, "{all}");
        let flowing = all.split_whitespace().collect::<Vec<_>>().join(" ");
        for phrase in phrases {
            assert!(all.contains(phrase) || flowing.contains(phrase), "no {phrase:?} in:\n{all}");
        }
        self
    }

    /// Stdout, with measurements blanked for a snapshot.
    pub fn screen(&self) -> String {
        let in_rows = regex_lite::Regex::new(r" +[\d.]+ m?s +[\d.]+ [KM]iB").unwrap();
        let in_summary = regex_lite::Regex::new(r"(slowest|peak|jury's) [\d.]+ \w+").unwrap();
        let in_grid = regex_lite::Regex::new(r"(?m)^([✓✗] .*?) +[\d.]+ m?s$").unwrap();
        let text = in_rows.replace_all(&self.stdout, " [time] [memory]");
        in_grid.replace_all(&in_summary.replace_all(&text, "$1 [..]"), "$1 [time]").into_owned()
    }
}

/// A command that goes on until this is dropped.
pub struct Running {
    pub child: std::process::Child,
    log: PathBuf,
}

impl Running {
    pub fn start(stage: &Stage, words: &str) -> Self {
        let log = stage.path("log");
        let file = fs::File::options().create(true).append(true).open(&log).unwrap();
        Self { child: stage.command(words).stdout(file.try_clone().unwrap()).stderr(file).spawn().unwrap(), log }
    }

    /// On either stream, so far.
    pub fn printed(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

pub fn verdicts(document: &Value) -> String {
    document["tests"]
        .as_array()
        .unwrap()
        .iter()
        .map(|test| test["verdict"].as_str().unwrap())
        .collect::<Vec<_>>()
        .join(" ")
}

/// The living processes whose name is `name`.
pub fn processes_named(name: &str) -> Vec<i32> {
    let is_named = |pid: &i32| {
        let stat = fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or_default();
        stat.contains(&format!("({name}) ")) && !stat.contains(") Z ")
    };
    fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .filter(is_named)
        .collect()
}

/// Waits, for a long time if need be, until `condition` holds.
pub fn eventually(mut condition: impl FnMut() -> bool) -> bool {
    (0..3000).any(|_| {
        std::thread::sleep(std::time::Duration::from_millis(10));
        condition()
    })
}
