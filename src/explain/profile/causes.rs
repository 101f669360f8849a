//! Well-known slow ways to write something. One is named only if the samples are inside it.

use regex_lite::{Regex, escape};

use super::{code_at, percent};
use crate::blob::Blob;
use crate::program::{Place, Profile, Profiler, Sample, Source};

/// A cause must account for this share of the time, in percent.
const LEAST_SHARE: u64 = 35;
/// Reading line by line is slow only for so many lines.
const MANY_LINES: usize = 20_000;

pub struct CauseEvidence<'a> {
    pub source: &'a Source,
    pub profile: &'a Profile,
    /// Those of the profile's samples that count.
    pub samples: &'a [Sample],
    pub hottest: &'a Place,
    pub input: &'a Blob,
}

/// A library's function that is slow when it is called often.
struct SlowCall {
    /// Each of these must match the name of a function that the user's line has called, directly or not.
    functions: &'static [&'static str],
    /// This must match the user's line.
    code: &'static str,
    advice: &'static str,
}

/// In place of a pattern, this stands for a line like `s = s + t` or `s += t`, which no pattern can tell.
const SELF_ASSIGNMENT: &str = "self-assignment";

/// The names are those of the linker. The first that fits is given.
const IN_CPP: [SlowCall; 7] = [
    SlowCall {
        functions: &["4endl|5flush", "write"],
        code: r"\bendl\b",
        advice: "`endl` sends the output off at every line; `'\\n'` does not.",
    },
    SlowCall {
        functions: &["^_ZNSi6sentry", "5flush", "write"],
        code: "",
        advice: "Each read from `cin` first sends the output off; `cin.tie(nullptr)` at the start of `main` stops that.",
    },
    SlowCall {
        functions: &["stdio_sync_filebuf|^(_IO_)?(un)?getc$"],
        code: r"\bc(in|out)\b",
        advice: "The streams pass each letter through C's stdio; `ios::sync_with_stdio(false)` at the start of `main` stops that.",
    },
    SlowCall {
        functions: &["^_ZStplIc|^operator\\+"],
        code: SELF_ASSIGNMENT,
        advice: "`+` copies the whole string each time; `+=` adds to its end without a copy.",
    },
    SlowCall {
        functions: &["6vector.*(5erase|8_M_erase)|^_M_erase$|^erase$", "mem(move|cpy)"],
        code: r"\berase\b",
        advice: "`erase` moves all the items behind the one that goes; a `deque` drops its first item without that.",
    },
    SlowCall {
        functions: &["__find_if|__count_if"],
        code: r"(^|[^.\w])(find|count)\s*\(",
        advice: "`find` and `count` walk the whole range each time; a `set` or a `map` does not.",
    },
    SlowCall {
        functions: &["strlen"],
        code: r"\b(for|while)\b.*\bstrlen\b",
        advice: "`strlen` walks the whole string in every round of the loop; call it once, before the loop.",
    },
];

const IN_JAVA: [SlowCall; 6] = [
    SlowCall {
        functions: &[r"^java\.util\.Scanner\."],
        code: "",
        advice: "`Scanner` reads each value with a regular expression; a `BufferedReader` with a `StringTokenizer` is many times as fast.",
    },
    SlowCall {
        functions: &[r"^java\.io\.PrintStream\.", r"^java\.io\.FileOutputStream\.write"],
        code: r"System\.out",
        advice: "`System.out` sends the output off at every line; gather it in a `StringBuilder`, and print that once.",
    },
    SlowCall {
        functions: &[r"StringConcatHelper|^java\.lang\.String\.concat"],
        code: SELF_ASSIGNMENT,
        advice: "`+` copies the whole string each time; a `StringBuilder` does not.",
    },
    SlowCall {
        functions: &[r"^java\.util\.(Array|Linked)List\.(contains|indexOf)"],
        code: "",
        advice: "A list is searched from its start each time; a `HashSet` or a `HashMap` is not.",
    },
    SlowCall {
        functions: &[r"^java\.util\.ArrayList\.(fastRemove|remove)"],
        code: r"remove\s*\(\s*0\s*\)",
        advice: "`remove(0)` moves all the other items; an `ArrayDeque` does not.",
    },
    SlowCall {
        functions: &[r"^java\.util\.LinkedList\.node"],
        code: "",
        advice: "A `LinkedList` walks to the index each time; an `ArrayList` does not.",
    },
];

/// For a variable of Python that is known to be large: its type, a pattern in which `{}` is its name, and the advice.
const ON_LARGE_VALUES: [(&str, &str, &str); 6] = [
    (
        "list",
        r"\b{}\.pop\(\s*0\s*\)",
        "`pop(0)` moves all the other items; `popleft()` of a `collections.deque` does not.",
    ),
    (
        "list",
        r"\b{}\.insert\(\s*0\s*,",
        "`insert(0, …)` moves all the other items; `appendleft()` of a `collections.deque` does not.",
    ),
    (
        "list",
        r"(\b(if|elif|while|and|or|return)\b|=)(\s*(not\s+)?[^\s]+)?(\s*[-+*%]\s*\S+)*\s+(not\s+)?in\s+{}\s*($|[:)#]|and\b|or\b|else\b)",
        "`in` walks the whole list each time; a set does not.",
    ),
    (
        "list",
        r"\b{}\.(index|count|remove)\(",
        "That method walks the whole list each time; a dict or a `collections.Counter` does not.",
    ),
    ("list", r"\b{}\s*=\s*{}\s*\+", "`+` copies the whole list each time; `append` does not."),
    (
        "str",
        r"\b{}\s*(\+=|=(.*\+\s*{}\b|\s*{}\s*\+))",
        "Adding to a long string copies it each time; gather the pieces in a list, and `''.join` them once.",
    ),
];

pub fn find(evidence: &CauseEvidence<'_>) -> Option<String> {
    match evidence.source.language.profiler? {
        Profiler::Gcc => evidence.copied_argument().or_else(|| evidence.slow_call(&IN_CPP)),
        Profiler::Java => evidence.slow_call(&IN_JAVA),
        Profiler::Python => evidence.slow_line_of_python(),
        Profiler::Rustc | Profiler::Pypy | Profiler::Go | Profiler::Node => None,
    }
}

fn matches(pattern: &str, text: &str) -> bool {
    Regex::new(pattern).is_ok_and(|regex| regex.is_match(text))
}

impl SlowCall {
    fn fits(&self, code: &str) -> bool {
        if self.code != SELF_ASSIGNMENT {
            return matches(self.code, code);
        }
        let Ok(assignment) = Regex::new(r"(\w+)\s*(\+?)=([^=;][^;]*)") else { return false };
        let is_on_both_sides = |name: &str, right: &str| matches(&format!(r"\b{name}\s*\+|\+\s*{name}\s*$"), right);
        assignment.captures_iter(code).any(|found| !found[2].is_empty() || is_on_both_sides(&found[1], &found[3]))
    }
}

impl CauseEvidence<'_> {
    /// Whether enough samples are inside all of `functions`, called from a line that `is_wanted`.
    fn is_mostly_in(&self, functions: &[&str], is_wanted: impl Fn(&str) -> bool) -> bool {
        let functions: Vec<Regex> = functions.iter().filter_map(|pattern| Regex::new(pattern).ok()).collect();
        let is_inside =
            |sample: &&Sample| functions.iter().all(|regex| sample.library_calls().any(|call| regex.is_match(call)));
        let lines = super::ranked(
            self.samples.iter().filter(is_inside).filter_map(|sample| Some((sample.places().next()?, 1))),
        );
        let wanted = lines.iter().filter(|(place, _)| code_at(self.source, place).is_some_and(|code| is_wanted(&code)));
        percent(wanted.map(|(_, count)| count).sum(), self.samples.len() as u64) >= LEAST_SHARE
    }

    fn slow_call(&self, calls: &[SlowCall]) -> Option<String> {
        let call = calls.iter().find(|call| self.is_mostly_in(call.functions, |code| call.fits(code)))?;
        Some(call.advice.to_owned())
    }

    /// The time goes into copying a container, on a line that calls a function which takes one without `&`.
    fn copied_argument(&self) -> Option<String> {
        const COPYING: &str =
            r"C[124]ERKS|_M_copy|_M_construct|__uninitialized_copy|^(vector|basic_string|set|map|deque)$";
        let by_value = r"\b(\w+)\s*\((?:[^(){};]*,)?\s*(?:const\s+)?(?:std::)?(?:string|(?:vector|deque|(?:unordered_|multi)?(?:set|map))\s*<[^(){};&]*>)\s*(\w+)\s*(?:,[^(){};]*)?\)\s*(?:const\s*)?\{";
        let text = self.source.text(&self.hottest.file);
        for found in Regex::new(by_value).ok()?.captures_iter(&text) {
            let (function, parameter) = (&found[1], &found[2]);
            let is_call = |code: &str| matches(&format!(r"\b{function}\s*\("), code) && !found[0].starts_with(code);
            if self.is_mostly_in(&[COPYING], is_call) {
                return Some(format!(
                    "`{function}` takes `{parameter}` by value, so every call copies it; a reference (`&`) is not copied."
                ));
            }
        }
        None
    }

    /// CPython's samples do not reach into its own functions, so this goes by the line and by the variables.
    fn slow_line_of_python(&self) -> Option<String> {
        for (wanted_type, pattern, advice) in ON_LARGE_VALUES {
            for (_, name) in self.profile.large_values.iter().filter(|(its_type, _)| its_type == wanted_type).take(20) {
                let pattern = pattern.replace("{}", &escape(name));
                let is_loop_over_it =
                    |code: &str| matches(&format!(r"\bfor\s+[\w, ()]+\s+in\s+{}\b", escape(name)), code);
                if self.is_mostly_in(&[], |code| matches(&pattern, code) && !is_loop_over_it(code)) {
                    return Some(advice.to_owned());
                }
            }
        }
        let has_own_input = matches(r"(?m)^\s*(input\s*=|def\s+input\b)", &self.source.text(&self.hottest.file));
        let lines = memchr::memchr_iter(b'\n', &self.input.slice(0, usize::MAX).ok()?).count();
        let is_reading = !has_own_input
            && lines >= MANY_LINES
            && self.is_mostly_in(&[], |code| matches(r"(^|[^.\w])input\(\)", code));
        is_reading
            .then(|| "`input()` is slow for so many lines; `sys.stdin.readline()` is several times as fast.".to_owned())
    }
}
