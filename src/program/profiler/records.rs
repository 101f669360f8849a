//! Reads what a sampler has written. Each line is one record, and each number but a line's is in hexadecimal.
//!
//! | Record | Meaning |
//! |-|-|
//! | `root FOLDER` | The paths of the program's own files begin with this |
//! | `stack`, and for each frame a tab and `FUNCTION LINE PATH` | A sample, with the innermost call first |
//! | `Stack (…):`, and for each frame a line `  File "PATH", line LINE in FUNCTION` | The same, from CPython |
//! | `addresses ADDRESS…` | The same, from a native program |
//! | `anchor ADDRESS` | Where the symbol `pansa_anchor` lies |
//! | `memory BYTES` | The memory in use. What it has grown by was taken during the samples since the last such record |
//! | `globals START LENGTH USED` | So much of this stretch of the global variables is in memory |
//! | `large TYPE NAME` | A variable of Python holds many items |

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Component, Path, PathBuf};

use super::symbols::{GlobalVariable, Stretch, Symbols};
use crate::program::source::Source;

/// An inlined operator is not expected to be longer than this.
const MAX_INLINED_BYTES: u64 = 2048;

/// A line of one of the user's own files.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub file: PathBuf,
    pub line: usize,
}

#[derive(Clone)]
pub struct Frame {
    /// As the runtime names it. For a native program, that is the linker's name.
    pub function: String,
    /// There is none in a library.
    pub place: Option<Place>,
}

/// Where the program was at one moment.
#[derive(Default)]
pub struct Sample {
    /// The innermost call comes first.
    pub frames: Vec<Frame>,
    /// By how much the peak memory has grown at about that moment.
    pub new_bytes: u64,
}

impl Sample {
    /// The user's lines that were running, from the innermost to the outermost.
    pub fn places(&self) -> impl Iterator<Item = &Place> {
        self.frames.iter().filter_map(|frame| frame.place.as_ref())
    }

    /// The functions of libraries that the innermost of the user's lines had called.
    pub fn library_calls(&self) -> impl Iterator<Item = &str> {
        self.frames.iter().take_while(|frame| frame.place.is_none()).map(|frame| frame.function.as_str())
    }
}

#[derive(Default)]
pub struct Profile {
    pub samples: Vec<Sample>,
    /// Those that take up memory.
    pub globals: Vec<GlobalVariable>,
    /// The type and the name of each variable of Python that has held many items.
    pub large_values: BTreeSet<(String, String)>,
    /// The most memory that a record has stated.
    pub peak_bytes: u64,
    /// How many samples had been taken at the last record of memory.
    charged_samples: usize,
}

impl Profile {
    /// `symbols` are those of a native program. A record that makes no sense is left out.
    pub(super) fn read(text: &str, source: &Source, symbols: Option<&Symbols<'_>>) -> Self {
        let mut profile = Self::default();
        let mut files = OwnFiles { source, root: String::new() };
        let mut load_offset = 0;
        let mut stretches = BTreeMap::new();
        let mut known_addresses: HashMap<u64, Vec<Frame>> = HashMap::new();
        for record in text.lines() {
            let (word, rest) = record.split_once([' ', '\t']).unwrap_or((record, ""));
            let numbers = || rest.split(' ').filter_map(|number| u64::from_str_radix(number, 16).ok());
            match (word, symbols) {
                ("root", _) => files.root = format!("{rest}/"),
                ("stack", _) => profile.add_sample(rest.split('\t').filter_map(|frame| files.frame(frame)).collect()),
                ("Stack", _) => profile.add_sample(Vec::new()),
                ("", _) => {
                    if let Some(sample) = profile.samples.last_mut() {
                        sample.frames.extend(files.cpython_frame(rest));
                    }
                }
                ("memory", _) => profile.note_memory(numbers().next().unwrap_or(0)),
                ("large", _) => {
                    profile.large_values.extend(rest.split_once(' ').map(|(kind, name)| (kind.into(), name.into())));
                }
                ("anchor", Some(symbols)) => load_offset = numbers().next().unwrap_or(0).wrapping_sub(symbols.anchor),
                ("addresses", Some(symbols)) => {
                    let mut frames = Vec::new();
                    for address in numbers().map(|address| address.wrapping_sub(load_offset)) {
                        let find = || files.native_frames(symbols, address);
                        frames.extend_from_slice(known_addresses.entry(address).or_insert_with(find));
                    }
                    profile.add_sample(frames);
                }
                ("globals", _) => {
                    if let [start, length, used] = numbers().collect::<Vec<_>>()[..] {
                        stretches.insert(start, Stretch { start: start.wrapping_sub(load_offset), length, used });
                    }
                }
                _ => {}
            }
        }
        if let Some(symbols) = symbols {
            profile.globals = symbols.globals_in(&Vec::from_iter(stretches.into_values()));
        }
        profile
    }

    fn add_sample(&mut self, frames: Vec<Frame>) {
        self.samples.push(Sample { frames, new_bytes: 0 });
    }

    /// Shares what the memory has grown by among the samples since it was last noted.
    pub fn note_memory(&mut self, bytes: u64) {
        // The first figure includes all that the runtime needs to start.
        let is_first = self.peak_bytes == 0 && self.samples.len() <= 1;
        let growth = if is_first { 0 } else { bytes.saturating_sub(self.peak_bytes) };
        let recent = &mut self.samples[self.charged_samples..];
        let each = growth.checked_div(recent.len() as u64).unwrap_or(0);
        for sample in recent {
            sample.new_bytes = each;
        }
        self.peak_bytes = self.peak_bytes.max(bytes);
        self.charged_samples = self.samples.len();
    }
}

/// Tells the user's own files from those of libraries.
struct OwnFiles<'a> {
    source: &'a Source,
    root: String,
}

impl OwnFiles<'_> {
    fn frame(&self, text: &str) -> Option<Frame> {
        let (function, rest) = text.split_once(' ')?;
        let (line, path) = rest.split_once(' ')?;
        Some(Frame { function: function.to_owned(), place: self.place(path, line.parse().ok()?) })
    }

    fn native_frames(&self, symbols: &Symbols<'_>, address: u64) -> Vec<Frame> {
        let frames_at = |address| symbols.frames_at(address, &|path, line| self.place(path, line));
        let is_functions_end =
            |place: &Place| self.source.text(&place.file).lines().nth(place.line - 1).map(str::trim_end) == Some("}");
        let mut frames = frames_at(address);
        // GCC files an inlined operator whose result is an object, as in `s = s + t`, under the function's last brace.
        // The code that takes the result follows soon, and has the right line.
        if let Some(own) = frames.iter().position(|frame| frame.place.is_some())
            && frames[..own].last().is_some_and(|inlined| inlined.function.starts_with("_ZStpl"))
            && frames[own].place.as_ref().is_some_and(is_functions_end)
        {
            let later = (1..MAX_INLINED_BYTES).step_by(4).map(|offset| frames_at(address.wrapping_add(offset)));
            let mut places = later.filter_map(|frames| frames.into_iter().find_map(|frame| frame.place));
            frames[own].place = places.find(|place| Some(place) != frames[own].place.as_ref());
        }
        frames
    }

    fn cpython_frame(&self, text: &str) -> Option<Frame> {
        let (path, rest) = text.strip_prefix(" File \"")?.rsplit_once("\", line ")?;
        let (line, function) = rest.split_once(" in ")?;
        Some(Frame { function: function.to_owned(), place: self.place(&unescaped(path), line.parse().ok()?) })
    }

    fn place(&self, path: &str, line: usize) -> Option<Place> {
        let path = Path::new(path.strip_prefix(&self.root).unwrap_or(path));
        let path: PathBuf = path.components().filter(|part| *part != Component::CurDir).collect();
        // Java's traces have only a file's name, without its folder.
        let is_meant =
            |file: &&PathBuf| **file == path || (self.source.language.uses_class_names() && file.ends_with(&path));
        let file = self.source.own_code_files().find(is_meant)?;
        (line > 0).then(|| Place { file: file.clone(), line })
    }
}

/// Undoes the escapes, like `\ud55c`, that CPython writes for letters beyond ASCII.
fn unescaped(path: &str) -> String {
    let mut pieces = path.split('\\');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let digits = match piece.as_bytes().first() {
            Some(b'x') => 2,
            Some(b'u') => 4,
            Some(b'U') => 8,
            _ => 0,
        };
        let code = piece.get(1..=digits).and_then(|code| u32::from_str_radix(code, 16).ok());
        match code.and_then(char::from_u32) {
            Some(letter) => text.push_str(&format!("{letter}{}", &piece[digits + 1..])),
            None => text.push_str(&format!("\\{piece}")),
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::program::Language;

    fn read(text: &str) -> Profile {
        let main = PathBuf::from("풀이.py");
        let files = BTreeMap::from([(main.clone(), Default::default())]);
        Profile::read(text, &Source::new(Language::default(), files, main.clone(), vec![main]), None)
    }

    #[test]
    fn time_in_a_library_and_new_memory_go_to_the_users_line() {
        let stack = "Stack (most recent call first):\n  File \"/lib/풀이.py\", line 9 in f\n  File \"/p/\\ud480\\uc774.py\", line 4 in <module>\n";
        let profile = read(&format!("root /p\n{stack}memory 100\n{stack}{stack}memory 500\n"));
        let bytes: Vec<u64> = profile.samples.iter().map(|sample| sample.new_bytes).collect();
        assert_eq!(bytes, [0, 0x200, 0x200]);
        assert_eq!(Vec::from_iter(profile.samples[0].places()), [&Place { file: "풀이.py".into(), line: 4 }]);
        assert_eq!(Vec::from_iter(profile.samples[0].library_calls()), ["f"]);
    }

    #[test]
    fn a_program_that_writes_nonsense_gets_no_line() {
        let profile = read(
            "  File \"\\u\", line 1 in f\nmemory ffffffffffffffff\nstack\tf 0 풀이.py\tf -1 x\t\nglobals 1\naddresses 1",
        );
        assert!(profile.samples.iter().all(|sample| sample.places().next().is_none()));
    }
}
