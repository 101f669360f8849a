//! Makes mutants: copies of a right program with one small mistake each, of the kinds that people make.
//!
//! Nothing here parses a language. `code` cuts a file into tokens, and each other file proposes changes from the tokens
//! around a place. A change that makes no sense does not compile, and one that changes nothing is never shown.

mod code;
mod constants;
mod operators;
mod rounds;
mod statements;
#[cfg(test)]
mod tests;
mod types;

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::path::PathBuf;

use self::code::{Code, Dialect};
use crate::input::{NotableValues, Random};
use crate::program::Source;

/// The kinds of mistake. Mutants are tried one of each kind in turn, so that a short budget leaves no kind out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum MistakeKind {
    Boundary,
    NarrowType,
    SmallLimit,
    Constant,
    Branch,
    StaleState,
    Operator,
    Statement,
    Variable,
}

/// One mistake in one file.
struct Change {
    kind: MistakeKind,
    line: usize,
    /// What was changed, like "> to >=".
    description: String,
    /// The bytes to replace and what takes their place, in the order of the file.
    edits: Vec<(Range<usize>, String)>,
}

/// A mistake that can be made in a source.
pub struct Mutation {
    pub file: PathBuf,
    change: Change,
}

impl Mutation {
    pub fn line(&self) -> usize {
        self.change.line
    }

    pub fn description(&self) -> &str {
        &self.change.description
    }

    /// The mutant of `original`, which is the source that this mutation was found in.
    pub fn apply(&self, original: &Source) -> Source {
        original.with_text(&self.file, &self.change.applied_to(&original.text(&self.file)))
    }
}

impl Change {
    fn applied_to(&self, text: &str) -> String {
        let mut changed = text.to_owned();
        for (range, replacement) in self.edits.iter().rev() {
            changed.replace_range(range.clone(), replacement);
        }
        changed
    }
}

/// Whether programs in the language of `source` can be mutated.
pub fn can_mutate(source: &Source) -> bool {
    Dialect::of(source.language.family()).is_some()
}

/// Lists the mistakes that can be made in the user's own files of `source`, in the order in which to try them.
pub fn mutations(source: &Source, random: &mut Random) -> Vec<Mutation> {
    let Some(dialect) = Dialect::of(source.language.family()) else { return Vec::new() };
    let mut by_kind: BTreeMap<MistakeKind, Vec<Mutation>> = BTreeMap::new();
    for file in source.own_code_files() {
        for change in changes(&source.text(file), dialect) {
            by_kind.entry(change.kind).or_default().push(Mutation { file: file.to_owned(), change });
        }
    }
    let mut numbered = Vec::new();
    for mut of_kind in by_kind.into_values() {
        random.shuffle(&mut of_kind);
        numbered.extend(of_kind.into_iter().enumerate());
    }
    numbered.sort_by_key(|(turn, _)| *turn);
    numbered.into_iter().map(|(_, mutation)| mutation).collect()
}

fn changes(text: &str, dialect: Dialect) -> Vec<Change> {
    let code = Code::new(text, dialect);
    let mut changes = types::narrowed_everywhere(&code);
    let partners = operators::partners(&code);
    let wide_names = types::wide_names(&code);
    let sizes = rounds::size_names(&code);
    for at in code.used_tokens() {
        changes.extend(operators::at(&code, at));
        changes.extend(operators::other_variable(&code, at, &partners));
        changes.extend(constants::at(&code, at));
        changes.extend(types::narrowed_at(&code, at, &wide_names));
        changes.extend(rounds::at(&code, at, &sizes));
        changes.extend(statements::at(&code, at));
    }
    let mut seen = HashSet::new();
    changes.retain(|change| seen.insert(change.edits.clone()));
    changes
}

/// The numbers and letters that are written in `source`.
pub fn notable_values(source: &Source) -> NotableValues {
    let mut notable = NotableValues::default();
    let text = source.text(&source.main);
    let code = Code::new(&text, Dialect::of(source.language.family()).unwrap_or(Dialect::Java));
    for at in code.used_tokens() {
        notable.numbers.extend(constants::integer(code.text(at)).map(|(value, _)| value));
        let quoted = code.text(at).strip_prefix(['"', '\'']).filter(|text| text.len() <= 12 && !text.contains('%'));
        notable.letters.extend(quoted.iter().flat_map(|text| text.chars()).filter(|letter| !"\"'\\".contains(*letter)));
    }
    notable.numbers.sort_unstable();
    notable.numbers.dedup();
    notable
}
