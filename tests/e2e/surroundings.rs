//! Ordinary programs and surroundings that must not change a verdict.

use std::fs;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::needs;
use crate::stage::{CAT, Ran, SUM, Stage, binary, eventually, processes_named, verdicts};

/// Runs pansa from a shell that has first run `preparation`.
fn after(stage: &Stage, preparation: &str, words: &str) -> Ran {
    let script = format!("{preparation} && exec \"$0\" {words}");
    Ran::of(stage.start("sh").arg("-c").arg(script).arg(binary()))
}

/// A name that no other test's process has.
fn tag(stage: &Stage) -> &str {
    stage.root().file_name().unwrap().to_str().unwrap()
}

/// The shells that run the script called `tag`.
fn scripts_named(tag: &str) -> Vec<i32> {
    let is_ours = |pid: &i32| {
        let line = fs::read_to_string(format!("/proc/{pid}/cmdline")).unwrap_or_default();
        line.ends_with(&format!("/{tag}\0"))
    };
    processes_named("sh").into_iter().filter(is_ours).collect()
}

#[test]
fn node_prints_everything_before_it_exits() {
    needs!("node");
    let line = "x".repeat(2_000_000) + "\n";
    let stage = Stage::with("", &[("", &line)]);
    stage.write("a.mjs", "console.log('x'.repeat(2e6)); process.exit(0)");
    stage.expect("a.mjs", "AC");
}

#[test]
fn python_may_lift_its_stack_limit_and_orders_sets_alike_in_every_run() {
    needs!("python3");
    let stage = Stage::with("", &[("1", "0\n")]);
    let source = "import resource, sys\n\
        resource.setrlimit(resource.RLIMIT_STACK, (resource.RLIM_INFINITY,) * 2)\n\
        print(sys.flags.hash_randomization)";
    stage.write("a.py", source).expect("a.py", "AC");
    Ran::of(stage.command("check a.py -p p").env("PANSA_BACKEND", "portable")).ends(0, &[]);
}

#[test]
fn a_request_beyond_the_machine_is_mle_unless_the_program_does_without() {
    needs!("gcc");
    let stage = Stage::with("limits.memory = 32", &[("0", "ok\n"), ("1", ""), ("2", "")]);
    stage.write(
        "a.c",
        r#"#include <stdio.h>
        #include <stdlib.h>
        int main() {
            int job = getchar() - '0';
            volatile char *table = job < 2 ? malloc(1ull << 43) : 0;
            for (long i = 0; job && i < 1 << 28; i += 4096) table[i] = 1;
            puts("ok");
        }"#,
    );
    let document = stage.check("a.c");
    assert_eq!(verdicts(&document), "AC MLE RE");
    assert!(!document["hints"].to_string().contains("stack"), "{document}");
}

#[test]
#[cfg(target_arch = "x86_64")]
fn global_arrays_too_large_to_link_or_to_load_are_mle() {
    needs!("gcc");
    let stage = Stage::with("limits.memory = 32", &[("", "")]);
    for size in ["3ull << 30", "1ull << 43"] {
        let fill = "int main() { for (long i = 0; i < 1 << 28; i += 4096) table[i] = 1; }";
        stage.write("a.c", format!("volatile char table[{size}]; {fill}")).expect("a.c --no-hints", "MLE");
    }
}

#[test]
fn a_runtimes_word_tells_a_refused_request_from_a_negative_size() {
    needs!("python3", "node");
    let stage = Stage::with("limits.memory = 128", &[("10000000000000", ""), ("-1", "")]);
    stage.write("a.py", "b'x' * len(range(int(input()))) or bytes(-1)");
    stage.write("a.js", "new Int32Array(+require('fs').readFileSync(0, 'utf8')).fill(1)");
    for solution in ["a.py", "a.js"] {
        let document = stage.check(&format!("{solution} --no-hints --isolation none"));
        assert_eq!(verdicts(&document), "MLE RE", "{solution}");
    }
}

#[test]
fn a_run_over_the_memory_limit_gets_a_second_try_if_its_language_can_be_frugal() {
    let stage = Stage::with("limits = { memory = 16, time = 20 }", &[("garbage", ""), ("hog", "")]);
    stage.write("l.toml", "[lazy]\nextensions = ['lazy']\nrun = ['sh', '{dir}/{main}']\nfrugal_env.THRIFT = 'garbage'");
    stage.write("a.lazy", "[ \"$THRIFT\" = \"$(cat)\" ] || dd if=/dev/zero of=/dev/null bs=50M count=1");
    assert_eq!(verdicts(&stage.check("a.lazy --languages l.toml --no-hints -j1")), "AC MLE");
}

#[test]
fn a_library_on_a_search_path_is_used_unless_its_folder_holds_the_problem() {
    needs!("gcc", "python3");
    let stage = Stage::with("", &[("", "7\n")]);
    stage.write("shelf/seven.h", "#define SEVEN 7\n").write("shelf/seven.py", "SEVEN = 7\n");
    stage.write("mine/a.c", "#include <stdio.h>\n#include <seven.h>\nint main() { printf(\"%d\\n\", SEVEN); }");
    stage.write("mine/a.py", "import seven\nprint(seven.SEVEN)");
    let check = |words: &str, variable: &str, folder: &str| {
        Ran::of(stage.command(&format!("check mine/{words} -p p --no-hints")).env(variable, stage.path(folder)))
    };
    check("a.c", "C_INCLUDE_PATH", "shelf").ends(0, &[]);
    check("a.py", "PYTHONPATH", "shelf").ends(0, &[]);
    stage.write("shelf/seven.h", "#define SEVEN 777\n");
    check("a.c", "C_INCLUDE_PATH", "shelf").ends(1, &["WA"]);

    stage.write("seven.py", "SEVEN = 7\n");
    check("a.py", "PYTHONPATH", "").ends(1, &["in PYTHONPATH is not used", "--allow-read"]);

    let from_shelf = |flags: &str| {
        let mut command = stage.command(&format!("check ../mine/a.py -p ../p {flags}"));
        Ran::of(command.current_dir(stage.path("shelf")).env("PYTHONPATH", "."))
    };
    from_shelf("").ends(1, &["`.` in PYTHONPATH is not used"]);
    from_shelf("--allow-read .").ends(0, &["1/1 test passed"]);
}

#[test]
fn python_finds_the_users_packages_and_works_from_a_copied_environment() {
    needs!("python3");
    let stage = Stage::with("", &[("", "7\n")]);
    stage.write("mine/a.py", "import seven\nprint(seven.SEVEN)");
    let ask = |command: &mut Command, question: &str| {
        let ran = Ran::of(command.args(["-c", &format!("import site; print(site.{question})")]));
        ran.ends(0, &[]).stdout.trim().to_owned()
    };

    let base = stage.path("user");
    let packages = ask(stage.start("python3").env("PYTHONUSERBASE", &base), "getusersitepackages()");
    stage.write(&format!("{packages}/seven.py"), "SEVEN = 7\n");
    Ran::of(stage.command("check mine/a.py -p p").env("PYTHONUSERBASE", &base)).ends(0, &[]);

    Ran::of(stage.start("python3").args(["-m", "venv", "--copies", "--without-pip", "mine/venv"])).ends(0, &[]);
    let packages = ask(&mut stage.start(stage.path("mine/venv/bin/python3")), "getsitepackages()[0]");
    stage.write(&format!("{packages}/seven.py"), "SEVEN = 7\n");
    let in_environment = || Ran::of(stage.command("check mine/a.py -p p").env("PATH", stage.path("mine/venv/bin")));
    in_environment().ends(0, &[]);

    // This is what `pip install -e .` does, here in the folder that holds the problem.
    fs::rename(format!("{packages}/seven.py"), stage.path("seven.py")).unwrap();
    stage.write(&format!("{packages}/course.pth"), stage.root().to_str().unwrap());
    in_environment().ends(1, &["in the search path of python3 is not used"]);
}

#[test]
fn a_soft_limit_is_lifted_and_a_crash_under_a_hard_one_is_not_the_programs() {
    needs!("gcc");
    let stage = Stage::with("", &[("d", "ok\n"), ("r", "ok\n"), ("x", "ok\n"), ("-", "ok\n")]);
    stage.write(
        "a.c",
        r#"#include <stdio.h>
        #include <stdlib.h>
        int deep(int n) { volatile char frame[999] = {1}; return n ? deep(n - 1) + frame[0] : 0; }
        int main() {
            int job = getchar();
            if (job == 'd' && !deep(20000)) return 1;
            if (job == 'r') *(volatile char *)malloc(2100000000) = 1;
            puts("ok");
            return job == 'x';
        }"#,
    );
    let under = |limit: &str| after(&stage, &format!("ulimit {limit}"), "check a.c -p p --json --no-hints");
    assert_eq!(verdicts(&under("-Sv 2000000").json()), "AC AC RE AC");
    assert_eq!(verdicts(&under("-s 8192").ends(3, &["8 MiB of stack (`ulimit -s`)"]).json()), "JE AC RE AC");
    assert_eq!(verdicts(&under("-v 2000000").ends(3, &["can make a right program fail"]).json()), "AC JE JE AC");
}

#[test]
fn a_suspended_judge_does_not_take_a_blocked_program_for_idle() {
    let stage = Stage::with("limits.time = '300ms'", &[("", &"y\n".repeat(200_000))]);
    let tag = tag(&stage);
    stage.script(tag, "sleep 0.5; yes | head -n 200000");
    let judge = stage.command(&format!("check {tag} -p p")).stdout(Stdio::piped()).spawn().unwrap();
    assert!(eventually(|| !scripts_named(tag).is_empty()));
    kill_process(Pid::from_child(&judge), Signal::STOP).unwrap();
    let was_given_up = eventually(|| scripts_named(tag).is_empty());
    kill_process(Pid::from_child(&judge), Signal::CONT).unwrap();
    let output = judge.wait_with_output().unwrap();
    assert!(was_given_up && output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
}

/// A cgroup of version 1 below this process's own, which stands for a small container.
struct Container(PathBuf);

impl Container {
    fn with_memory(stage: &Stage, limit: &str) -> Option<Self> {
        let memberships = fs::read_to_string("/proc/self/cgroup").ok()?;
        let (_, own) = memberships.lines().find_map(|line| line.split_once(":memory:/"))?;
        let container = Self(Path::new("/sys/fs/cgroup/memory").join(own).join(tag(stage)));
        fs::create_dir(&container.0).ok()?;
        fs::write(container.0.join("memory.limit_in_bytes"), limit).unwrap();
        fs::write(container.0.join("memory.swappiness"), "0").unwrap();
        Some(container)
    }

    fn check(&self, stage: &Stage, words: &str) -> Value {
        let enter = format!("echo $$ >{}/cgroup.procs", self.0.display());
        after(stage, &enter, &format!("check {words} -p p --json --no-hints")).json()
    }
}

impl Drop for Container {
    fn drop(&mut self) {
        eventually(|| fs::remove_dir(&self.0).is_ok() || !self.0.exists());
    }
}

#[test]
fn a_container_that_is_smaller_than_the_limit_gives_no_verdict() {
    let stage = Stage::with("limits = { memory = 256, time = 20 }", &[("", "100000000\n")]);
    // Only root can make such a cgroup, and only on a machine with version 1.
    let Some(container) = Container::with_memory(&stage, "64M") else { return };
    stage.script("s", "head -c 100000000 /dev/zero | tail | wc -c");
    stage.script("t", "exec dd if=/dev/zero of=/dev/null bs=100M count=1");
    for words in ["s", "t", "t --isolation none"] {
        let document = container.check(&stage, words);
        assert_eq!(document["verdict"], "JE", "{words}: {document}");
        assert!(document.to_string().contains("this machine ran out of memory"));
    }
    assert_eq!(container.check(&stage, "t --memory-limit 16")["verdict"], "MLE");
    stage.script("u", "kill -9 $$").expect("u", "RE");
}

#[test]
fn a_container_of_768_megabytes_gets_one_job() {
    let stage = Stage::with("", &[("", ""), ("", ""), ("", "")]);
    let Some(container) = Container::with_memory(&stage, "768M") else { return };
    container.check(stage.script("s", "date +%s%N; sleep 0.1; date +%s%N"), "s --keep kept");
    let outputs: String = (1..=3).map(|test| stage.read(&format!("kept/{test}.stdout"))).collect();
    assert!(outputs.lines().count() == 6 && outputs.lines().is_sorted(), "{outputs}");
}

#[test]
fn text_that_cannot_be_printed_is_an_error() {
    let stage = Stage::with("", &[("1 2", "3")]);
    stage.write("sum", SUM);
    for words in ["check sum -p p --report json=report.json", "list"] {
        let full = fs::File::options().write(true).open("/dev/full").unwrap();
        Ran::of(stage.command(words).stdout(full)).ends(2, &["cannot write stdout: No space left"]);
    }
    assert!(stage.read("report.json").contains("AC"));
}

#[test]
fn no_trace_of_a_run_reaches_the_next() {
    let stage = Stage::with("", &[("1", "clean\n"), ("2", "clean\n")]);
    stage.script("s", "[ $(stat -c %X .) = 1234 -o $(stat -c %Y .) = 1234 ] || echo clean; touch -d @1234 .; true");
    // Without isolation the run owns its folder, whoever runs the test.
    stage.expect("s -j1 --isolation none", "AC");
    stage.expect("s -j1", "AC");
}

#[test]
fn a_visible_test_cannot_count_the_processes_of_a_hidden_one() {
    let stage = Stage::with("tests = [{ names = ['2'], visible = true }]", &[("30", ""), ("0", "")]);
    stage.script("s", "read -r n; for i in $(seq $n); do /bin/true; done; echo $$");
    stage.check("s -j1 --keep kept --no-hints");
    let [hidden, visible] = ["kept/1.stdout", "kept/2.stdout"].map(|name| stage.read(name));
    // Without a PID namespace, the ids are those of the whole machine.
    if hidden == "2\n" {
        assert_eq!(visible, hidden);
    }
}

#[test]
fn data_files_of_graders_and_jury_programs_lie_in_the_working_folder() {
    needs!("python3");
    let spec = "check.program = 'checker'\ngrader.folders = { default = 'given' }";
    let stage = Stage::with(spec, &[("1", ""), ("2", "")]);
    stage.write("p/given/words/first.txt", "apple").write("p/checker/wanted.txt", "apple");
    stage.write("p/checker/check.py", "import sys\nsys.exit(open(sys.argv[2]).read() != open('wanted.txt').read())");
    stage.write("a.py", "print(open('words/first.txt').read(), end='')\nopen('words/first.txt', 'w').write('pear')");
    stage.expect("a.py -j1", "AC");
}

#[test]
fn an_interrupted_judge_leaves_no_temporary_cache() {
    for signal in [Signal::INT, Signal::KILL] {
        let stage = Stage::with("limits.time = 20", &[("", "")]);
        let tag = tag(&stage);
        stage.script(tag, "sleep 30; true").write("file", CAT);
        let mut command = stage.interruptible(&format!("check {tag} -p p"));
        command.env_remove("PANSA_CACHE_DIR").env("XDG_CACHE_HOME", stage.path("file")).stdout(Stdio::null());
        let mut judge = command.spawn().unwrap();
        let is_empty = || fs::read_dir(stage.path("tmp")).unwrap().next().is_none();
        assert!(eventually(|| !scripts_named(tag).is_empty()) && !is_empty());
        kill_process(Pid::from_child(&judge), signal).unwrap();
        assert_eq!(judge.wait().unwrap().signal(), Some(signal.as_raw()));
        assert!(eventually(is_empty), "{signal:?}");
    }
}

#[test]
fn a_frozen_sandbox_does_not_count_the_time_that_it_stood_still() {
    let stage = Stage::with("limits.time = '200ms'", &[("", "")]);
    let tag = tag(&stage);
    stage.script(tag, "sleep 0.3; sleep 0.3; true");
    let mut judge = stage.command(&format!("check {tag} -p p")).stdout(Stdio::null()).spawn().unwrap();
    assert!(eventually(|| !scripts_named(tag).is_empty()));
    let script = *scripts_named(tag).iter().min().unwrap();
    let status = fs::read_to_string(format!("/proc/{script}/status")).unwrap();
    let helper = status.lines().find_map(|line| line.strip_prefix("PPid:")?.trim().parse().ok()).unwrap();
    let frozen = [helper, script].map(|pid| Pid::from_raw(pid).unwrap());
    for signal in [Signal::STOP, Signal::CONT] {
        for pid in frozen {
            let _ = kill_process(pid, signal);
        }
        if signal == Signal::STOP {
            std::thread::sleep(Duration::from_millis(1600));
        }
    }
    assert!(judge.wait().unwrap().success());
}
