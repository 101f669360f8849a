//! Turns the text of a description into a [`Description`].

mod block;
mod condition;
mod expression;
mod lexer;
mod link;
mod lists;
mod row;
mod symbols;

use super::model::Description;
use super::script::{DescriptionSource, Narrowing};
use crate::diagnostic::Result;
use symbols::SymbolTable;

/// Parses `script`, and applies each narrowing to the range that it names.
pub fn parse(script: DescriptionSource, narrowings: Vec<Narrowing>) -> Result<Description> {
    let lines = lexer::tokenize(&script)?;
    if lines.is_empty() {
        return Err(script.error(0..0, "the description is empty").help("begin with a line like `n: int 1..100`"));
    }
    let mut symbols = SymbolTable::new(&narrowings);
    let root = block::parse_lines(lines, &mut symbols)?;
    symbols.check_narrowings_are_used()?;
    let SymbolTable { mut variables, mut conditions, .. } = symbols;
    link::link(&root, &mut variables, &script)?;
    condition::link(&root, &mut variables, &mut conditions);
    Ok(Description { script, narrowings, root, variables, conditions })
}
