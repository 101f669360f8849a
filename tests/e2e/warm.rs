//! Warm starts, precompiled headers and direct dialogues give what `--cold` gives.

use serde_json::Value;

use crate::needs;
use crate::stage::{Stage, verdicts};

/// Only a forked Python was started with its working folder in this variable.
const IS_WARM: &str = "import os\nis_warm = b'PYTHONPATH=' + os.getcwdb() in open('/proc/self/environ', 'rb').read()\n";

/// Each test's input and answer is its number.
fn counting(spec: &str, tests: usize) -> Stage {
    let numbers: Vec<String> = (1..=tests).map(|number| format!("{number}\n")).collect();
    let tests: Vec<(&str, &str)> = numbers.iter().map(|number| (number.as_str(), number.as_str())).collect();
    Stage::with(spec, &tests)
}

fn has_warning(document: &Value, phrase: &str) -> bool {
    document["warnings"].to_string().contains(phrase)
}

fn count_cached(stage: &Stage, name: &str) -> usize {
    walkdir::WalkDir::new(stage.path("cache")).into_iter().flatten().filter(|it| it.file_name() == name).count()
}

#[test]
fn python_is_warm_after_its_first_test_unless_that_is_turned_off() {
    needs!("python3", "pypy3");
    let stage = Stage::with("limits.time = 10", &[("", "False"), ("", "True"), ("", "True")]);
    stage.write("a.py", format!("{IS_WARM}print(is_warm)"));
    stage.expect("a.py -j1", "AC");
    stage.expect("a.py -j1 --lang pypy", "AC");
    assert_eq!(verdicts(&stage.check("a.py -j1 --cold --no-hints")), "AC WA WA");
    stage.write("own.toml", "[python]\nrun = ['python3', '{dir}/{main}']");
    assert_eq!(verdicts(&stage.check("a.py -j1 --languages own.toml --no-hints")), "AC WA WA");
}

#[test]
fn a_warm_python_is_like_a_cold_one_and_keeps_nothing() {
    needs!("python3");
    let stage = counting("limits.time = 10", 4);
    let program = "
import builtins, fcntl, os, resource, signal, sys
assert __name__ == '__main__' and sys._getframe().f_back is None and sys.argv == [__file__]
assert sys.path[0] == os.path.dirname(__file__) and os.getcwd() not in sys.path + os.getenv('PYTHONPATH', '').split(':')
assert not hasattr(builtins, 'seen') and 'helper' not in sys.modules and os.listdir() == [] and 'SEEN' not in os.environ
assert sys.getprofile() is None and sys.getrecursionlimit() == 1000 and os.umask(0) == 0o22 and resource.getrlimit(resource.RLIMIT_NOFILE)[0] > 20
assert os.dup(0) == 3 and not fcntl.fcntl(1, fcntl.F_GETFL) & os.O_NONBLOCK
import helper
builtins.seen = os.environ['SEEN'] = 'yes'
sys.setrecursionlimit(5000)
resource.setrlimit(resource.RLIMIT_NOFILE, (20, 20))
os.set_blocking(1, False)
os.mkdir('left')
print(open('/dev/stdin').read())
";
    stage.write("a.py", program).write("helper.py", "").write("sitecustomize.py", "print('mine')");
    assert!(!has_warning(&stage.expect("a.py -j1", "AC"), "run again"));
}

#[test]
fn every_way_to_end_gets_the_same_verdict_both_ways() {
    needs!("python3");
    let stage = counting("limits = { time = 1, memory = 128, output = 1 }", 3);
    for (second_test, verdict) in [
        ("print(n); sys.exit(0)", "AC"),
        ("print(n); sys.exit(3)", "RE"),
        ("print(n); raise SystemExit('no')", "RE"),
        ("print(n); 1 / 0", "RE"),
        ("try: print(n); exit(1)\n    finally: pass", "RE"),
        ("print(n); globals().clear(); raise SystemExit(1)", "RE"),
        ("print(n, flush=True); os.abort()", "RE"),
        ("print(n); os._exit(0)", "WA"),
        ("print(n); sys.stdout.close()", "AC"),
        ("out = open(1, 'w', closefd=False); out.write(n)", "AC"),
        ("import atexit; atexit.register(print, n)", "AC"),
        ("import threading; threading.Timer(0.05, print, [n]).start()", "AC"),
        ("print(n); last = type('Last', (), {'__del__': lambda _: print('more')})()", "WA"),
        ("print(n, flush=True); os.fork() or (time.sleep(5), os._exit(0))", "AC"),
        ("while time.process_time() < 0.4: pass\n    print(n)", "AC"),
        ("print(n)\n    while True: pass", "TLE"),
        ("print(n); large = b'x' * (200 << 20)", "MLE"),
        ("print(n * (2 << 20))", "OLE"),
    ] {
        let program =
            format!("import os, sys, time\nn = input()\nif n == '2':\n    {second_test}\nelse:\n    print(n)");
        stage.write("a.py", program);
        let [warm, cold] = ["", "--cold"].map(|flag| stage.check(&format!("a.py -j1 --no-hints {flag}")));
        assert_eq!(verdicts(&warm), format!("AC {verdict} AC"), "{second_test}");
        assert_eq!(verdicts(&cold), verdicts(&warm), "{second_test}");
        assert_eq!(warm["tests"][1]["message"], cold["tests"][1]["message"]);
        assert!(!has_warning(&warm, "run again"), "{second_test}");
    }
}

#[test]
fn a_run_that_stops_or_kills_its_server_harms_no_later_test() {
    needs!("python3");
    let stage = counting("limits.time = 10", 5);
    // The server is the only other process with the same command line.
    let program = "
import os, signal
n = input()
own = open('/proc/self/cmdline').read()
for pid in filter(str.isdigit, os.listdir('/proc')):
    try:
        parent = int(open(f'/proc/{pid}/stat').read().rsplit(')')[-1].split()[1])
        if parent == os.getppid() and int(pid) != os.getpid() and open(f'/proc/{pid}/cmdline').read() == own:
            os.kill(int(pid), {'2': signal.SIGSTOP, '3': signal.SIGKILL, '4': signal.SIGINT}.get(n, 0))
    except OSError:
        pass
print(n)
";
    stage.write("a.py", program).expect("a.py -j1", "AC");
}

#[test]
fn a_program_cannot_try_two_answers_on_each_test() {
    needs!("python3");
    let stage = Stage::with("limits.time = 10", &[("", "NO"), ("", "YES"), ("", "NO"), ("", "YES")]);
    stage.write("a.py", format!("{IS_WARM}print('YES' if is_warm else 'NO')"));
    let document = stage.check("a.py -j1 --no-hints");
    assert_eq!(verdicts(&document), "AC WA AC WA");
    assert!(has_warning(&document, "all tests were run again"));
    stage.pansa("check a.py -p p -j1 --no-hints").ends(1, &["Two runs of one test differ"]);
}

#[test]
fn a_warm_run_that_breaks_a_limit_is_a_failure_and_a_groups_own_limits_keep_runs_cold() {
    needs!("python3");
    let stage = counting("limits = { time = 10, output = 1 }", 2);
    stage.write("a.py", format!("{IS_WARM}print('x' * (2 << 20) if is_warm else input())"));
    assert!(has_warning(&stage.expect("a.py -j1", "AC"), "run again"));
    stage.write("p/problem.toml", "[[groups]]\nname = 'all'\ntests = ['*']\nlimits = { time = 10, memory = 100 }");
    assert!(!has_warning(&stage.expect("a.py -j1", "AC"), "run again"));
}

#[test]
fn a_python_with_a_daemon_thread_shuts_down_as_usual() {
    needs!("python3");
    let stage = counting("limits.time = 10", 2);
    // The thread holds the lock of stdin for good, and Python aborts when it cannot get that lock as it shuts down.
    let program = "
import os, sys, threading, time
n = input()
if n == '2':
    os.dup2(os.pipe()[0], 0)
    threading.Thread(target=sys.stdin.buffer.read, daemon=True).start()
    time.sleep(0.3)
print(n)
";
    stage.write("a.py", program);
    let [warm, cold] = ["", "--cold"].map(|flag| stage.check(&format!("a.py -j1 --no-hints {flag}")));
    assert_eq!([verdicts(&warm), verdicts(&cold)], ["AC RE", "AC RE"]);
}

#[test]
fn harden_writes_the_answers_of_cold_runs() {
    needs!("python3");
    let stage = Stage::new();
    stage.write("p/problem.toml", "reference = 'a.py'\ninput = 'n: int 1..4'\ncheck.program = 'any.sh'");
    stage.write("p/a.py", format!("{IS_WARM}print(is_warm)")).script("p/any.sh", "true");
    stage.pansa("harden p -j1 --write --budget 8s").ends(0, &[]);
    for number in 1..=4 {
        assert_eq!(stage.read(&format!("p/tests/harden-0{number}.ans")), "False\n");
    }
}

#[test]
fn a_search_reports_only_what_a_cold_run_confirms() {
    needs!("python3");
    let stage = Stage::with("reference = 'echo.sh'\ninput = 'n: int 1..1000'", &[("1", "1")]);
    stage.script("p/echo.sh", "cat").write("a.py", format!("{IS_WARM}print(0 if is_warm else input())"));
    stage.pansa("stress a.py -p p -j1 --budget 1s").ends(0, &[]);
}

#[test]
fn a_java_search_starts_each_input_afresh_and_finds_what_a_cold_one_finds() {
    needs!("javac");
    let stage = Stage::with("limits.time = 10\nreference = 'echo.sh'\ninput = 'n: int 1..1000'", &[("1", "1")]);
    stage.script("p/echo.sh", "cat");
    let program = |body: &str| {
        format!(
            "import java.io.*;
            class Main {{ static int runs; static final long WIDE = 1L << 40;
            public static void main(String[] args) throws Exception {{
                BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
                int n = Integer.parseInt(in.readLine()); in.close(); {body} }} }}"
        )
    };
    // Only in the resident JVM is the solution's loader not the system's. So if that JVM is used, the fault is missed.
    let is_cold = "Main.class.getClassLoader() == ClassLoader.getSystemClassLoader()";
    let right = format!("System.out.println(({is_cold} && n == 500) || runs++ > 0 ? 0 : n); System.exit(0);");
    stage.write("p/gen.sh", "#!/bin/sh\n[ $(($1 % 4)) = 1 ] && echo 500 || echo 7").write("Main.java", program(&right));
    let words = "stress Main.java -p p -j1 --budget 2s --seed 1 --no-hints --json";
    stage.pansa(&format!("{words} --generator p/gen.sh")).ends(0, &[]);
    stage.pansa(&format!("{words} --generator p/gen.sh --cold --budget 60s").replace("--budget 2s", "")).ends(1, &[]);

    for (body, verdict) in [
        ("new Thread(() -> System.out.println(n < 500 ? n : 0)).start();", "WA"),
        ("System.out.println(n); System.exit(n < 500 ? 0 : 3);", "RE"),
        ("new PrintStream(new FileOutputStream(FileDescriptor.out), true).println(n < 500 ? n : 0);", "WA"),
    ] {
        let found = stage.write("Main.java", program(body)).pansa(&words.replace("2s", "60s")).json();
        assert_eq!((&found["verdict"], &found["input"]), (&verdict.into(), &"500\n".into()), "{body}");
    }
    assert_eq!(count_cached(&stage, "javac.jsa"), 1);
    let broken = stage.write("Main.java", program("oops;")).expect("Main.java", "CE");
    assert_eq!(broken["compiler_output"], stage.expect("Main.java --cold", "CE")["compiler_output"]);
}

#[test]
fn a_precompiled_header_is_made_when_it_comes_back_and_changes_nothing() {
    needs!("g++");
    let stage = Stage::with("", &[("", "")]);
    let headers = || count_cached(&stage, "pansa-preamble.h.gch");
    let preamble = "// mine\r\n#define NDEBUG\r\n#define min(a, b) oops\r\n#include <string>\r\n#include <cassert>\r\n";
    // The library takes the macro `min` away, and it must stay away.
    let program = |more: &str| format!("{preamble}int main() {{ assert(false); {more} return std::min(0, 1); }}");
    for (student, made) in [0, 0, 1].into_iter().enumerate() {
        stage.write("a.cpp", program(&format!("/* {student} */"))).expect("a.cpp", "AC");
        assert_eq!(headers(), made);
    }
    for (more, verdict) in
        [("if (__LINE__ != 6) return 1;", "AC"), ("std::vector<int> none;", "CE"), ("NDEBUG(1 +);", "CE")]
    {
        stage.write("a.cpp", program(more));
        let [warm, cold] = ["", "--cold"].map(|flag| stage.expect(&format!("a.cpp --no-hints {flag}"), verdict));
        assert_eq!(warm["compiler_output"], cold["compiler_output"]);
    }
    stage.write("a.cpp", "#include <string>\n#include <cassert>\nint main() { assert(false); }");
    stage.expect("a.cpp --no-hints", "RE");
    assert_eq!(headers(), 1);
}

#[test]
fn a_long_dialogue_gets_its_verdict_and_its_transcript() {
    needs!("gcc");
    let stage = counting("limits.time = 10\ncheck = { interactor = 'ask.c', protocol = 'kattis' }", 2);
    let interactor = r#"#include <stdio.h>
        int main() {
            for (int n = 3000, back; n > 0; n--) {
                printf("%d\n", n), fflush(stdout);
                if (scanf("%d", &back) != 1 || back != n) return 43;
            }
            fclose(stdout);
            return scanf("%*d") == EOF ? 42 : 43;
        }"#;
    stage.write("p/ask.c", interactor);
    let solution = |body: &str| {
        format!("#include <stdio.h>\nint main() {{ for (int n; scanf(\"%d\", &n) == 1; fflush(stdout)) {{ {body} }} }}")
    };
    let right = stage.write("a.c", solution(r#"printf("%d\n", n);"#)).expect("a.c -j1", "AC");
    assert!(!has_warning(&right, "run again"));
    for (body, verdict) in
        [(r#"printf("%d\n", n + (n == 9));"#, "WA"), (r#"printf("%d\n", n); if (n == 1) return 1;"#, "RE")]
    {
        stage.write("a.c", solution(body)).expect("a.c -j1 --no-hints", verdict);
    }
    stage
        .write("a.c", solution(r#"printf("%d\n", n == 9 ? 7777 : n);"#))
        .pansa("check a.c -p p --no-hints")
        .ends(1, &["7777"]);
}
