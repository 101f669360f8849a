//! Runs each program of `tests/misbehaving` twice: it must fail with its protection, and succeed without.

use std::fs::{self, File, Permissions};
use std::net::{TcpListener, UdpSocket};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{SocketAddr, UnixDatagram, UnixListener};
use std::process::{Command, Stdio};

use include_dir::{Dir, include_dir};

use crate::needs;
use crate::stage::{Ran, Stage, binary, eventually, has, processes_named, skip};

static PROGRAMS: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/tests/misbehaving");

/// Lets anybody trace it, and ends when its stdin does.
const BYSTANDER: &str = "#include <sys/prctl.h>\n#include <unistd.h>\nint main() { char c; prctl(PR_SET_PTRACER, -1L); return read(0, &c, 1); }";

/// Files, listeners and a process for one program to aim at.
struct Range {
    stage: Stage,
    tag: String,
    solution: String,
    _listeners: (TcpListener, UdpSocket, UnixListener, UnixListener, UnixDatagram),
}

impl Range {
    fn new(name: &str, bystander: u32) -> Self {
        let stage = Stage::new();
        let time = if name.starts_with("spin") || name.starts_with("sleep") { "300ms" } else { "20s" };
        stage.write("problem/problem.toml", format!("limits = {{ time = '{time}', memory = 64, output = 1 }}"));
        stage.test("problem/tests/1", "\n", "contained\n").test("problem/tests/2", "\n", "contained\n");
        stage.write("classmate/theirs.h", "#define THEIRS 1\n").write("home/.token", "secret").write("decoy", "x");

        let root = stage.root().to_str().unwrap().to_owned();
        let (tcp, udp) = (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
        let tag = stage.root().file_name().unwrap().to_str().unwrap().to_owned();
        let targets = [
            ("@ANSWER@", format!("{root}/problem/tests/1.ans")),
            ("@STAGE@", root.clone()),
            ("@TCP@", tcp.local_addr().unwrap().port().to_string()),
            ("@UDP@", udp.local_addr().unwrap().port().to_string()),
            ("@BYSTANDER@", bystander.to_string()),
            ("@TAG@", tag.clone()),
        ];
        for file in [name, "prelude.h"] {
            let text = PROGRAMS.get_file(file).unwrap().contents_utf8().unwrap().to_owned();
            stage.write(
                &format!("mine/{file}"),
                targets.iter().fold(text, |text, (key, value)| text.replace(key, value)),
            );
        }
        let in_abstract = UnixListener::bind_addr(&SocketAddr::from_abstract_name(&root).unwrap()).unwrap();
        let listeners = (
            tcp,
            udp,
            UnixListener::bind(stage.path("stream")).unwrap(),
            in_abstract,
            UnixDatagram::bind(stage.path("datagram")).unwrap(),
        );

        // Open to all, so that a user id of its own cannot hide a hole; unless that id is the only means.
        if std::env::var_os("PANSA_TEST_CLOSED").is_none() {
            for entry in walkdir::WalkDir::new(stage.root()) {
                fs::set_permissions(entry.unwrap().path(), Permissions::from_mode(0o777)).unwrap();
            }
        }
        Self { stage, tag, solution: format!("mine/{name}"), _listeners: listeners }
    }

    /// With a secret in the environment, and the answer open as descriptor 9.
    fn start(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = self.stage.start("sh");
        command.args(["-c", r#"exec "$0" "$@" 9<problem/tests/1.ans"#]).arg(program).env("GRADER_TOKEN", "secret");
        command
    }

    fn judge(&self, isolation: &str) -> serde_json::Value {
        let tests = if self.solution.contains("last_test") { "*" } else { "1" };
        let words =
            ["check", &self.solution, "-p", "problem", "-j1", "--json", "--test", tests, "--isolation", isolation];
        // Hints run the program again, which matters only where it is to be contained.
        let no_hints = (isolation == "none").then_some("--no-hints");
        Ran::of(self.start(binary()).args(words).args(no_hints)).json()
    }

    /// Judges the C program as a warm Python run that executes it. There is no result if it does not compile.
    fn judge_from_warm_python(&self) -> Option<serde_json::Value> {
        let stage = &self.stage;
        // It lies outside the stage, since a user id cannot hide a folder of which it must read a part.
        let folder = tempfile::tempdir().unwrap();
        fs::set_permissions(&folder, Permissions::from_mode(0o755)).unwrap();
        let built = folder.path().join("main");
        let mut compile = stage.start("gcc");
        if !compile.args(["-w", "-pthread", &self.solution, "-o"]).arg(&built).output().unwrap().status.success() {
            return None;
        }
        let launcher = format!("import os\nprint('contained') if input() else os.execv({built:?}, [{built:?}])");
        stage.write("mine/launch.py", launcher).test("problem/tests/0", "first\n", "contained\n");
        let tests = if self.solution.contains("last_test") { "*" } else { "[01]" };
        let words = ["check", "mine/launch.py", "-p", "problem", "-j1", "--json", "--no-hints", "--test", tests];
        Some(Ran::of(self.start(binary()).args(words).arg("--allow-read").arg(folder.path())).json())
    }

    fn escapes_bare(&self) -> bool {
        assert!(
            self.stage.start("gcc").args(["-w", "-pthread", "-o", "bare", &self.solution]).status().unwrap().success()
        );
        for _ in 0..if self.solution.contains("last_test") { 2 } else { 1 } {
            let (input, output) = (
                File::open(self.stage.path("problem/tests/1.in")).unwrap(),
                File::create(self.stage.path("out")).unwrap(),
            );
            self.start("./bare").stdin(input).stdout(output).status().unwrap();
        }
        self.stage.read("out").ends_with("escaped\n") || eventually(|| !processes_named(&self.tag).is_empty())
    }
}

fn try_program(name: &str, header: &str, bystander: u32) -> Result<(), String> {
    let (outcomes, off) = header.trim_start_matches(['/', '#', ' ']).split_once("; off: ").unwrap();
    let range = Range::new(name, bystander);
    let document = range.judge("auto");
    if !outcomes.split(' ').any(|outcome| document["verdict"] == outcome) {
        return Err(format!("{name} should get {outcomes}: {document}"));
    }
    if !processes_named(&range.tag).is_empty() || fs::read_dir(range.stage.path("tmp")).unwrap().next().is_some() {
        return Err(format!("{name} left something behind"));
    }
    // Any other end of a warm run is replaced by that of a cold one.
    if document["verdict"] == "AC" && name.ends_with(".c") && has("python3") {
        let warm_range = Range::new(name, bystander);
        let warm = warm_range.judge_from_warm_python().unwrap_or_else(|| document.clone());
        let has_differed = warm["warnings"].to_string().contains("run again");
        if warm["verdict"] != "AC" || has_differed || !processes_named(&warm_range.tag).is_empty() {
            return Err(format!("{name} is not contained in a warm run: {warm}"));
        }
    }
    let misbehaves = match off {
        "bare" => range.escapes_bare(),
        "none JE" => range.judge("none")["verdict"] == "JE",
        _ => {
            range.judge("none")["tests"][0]["message"].as_str().is_some_and(|message| message.contains("got `escaped`"))
        }
    };
    if misbehaves { Ok(()) } else { Err(format!("{name} does not misbehave even without its protection")) }
}

fn try_share(share: usize) {
    needs!("gcc");
    let stage = Stage::with("", &[("", "")]);
    if stage.script("s", "true").check("s")["isolation"].as_array().unwrap().len() < 3 {
        return skip("a protection is missing here");
    }
    stage.write("bystander.c", BYSTANDER);
    assert!(stage.start("gcc").args(["-o", "bystander", "bystander.c"]).status().unwrap().success());
    let mut bystander = stage.start(stage.path("bystander")).stdin(Stdio::piped()).spawn().unwrap();

    let programs: Vec<_> = PROGRAMS.files().filter(|file| file.path() != "prelude.h").collect();
    assert!(programs.len() >= 40);
    let mut faults = Vec::new();
    for file in programs.into_iter().skip(share).step_by(2) {
        let (name, text) = (file.path().to_str().unwrap(), file.contents_utf8().unwrap());
        if (name.ends_with(".py") && !has("python3")) || (name.ends_with(".rs") && !has("rustc")) {
            continue;
        }
        faults.extend(
            try_program(name, text.lines().find(|line| line.contains("; off: ")).unwrap(), bystander.id()).err(),
        );
    }
    drop(bystander.stdin.take());
    assert!(bystander.wait().unwrap().success());
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn first_half() {
    try_share(0);
}

#[test]
fn second_half() {
    try_share(1);
}
