//! Turns the addresses of a native program into functions, lines and global variables.

use addr2line::gimli::{Dwarf, EndianSlice, RunTimeEndian, SectionId};
use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};

use super::records::{Frame, Place};

pub struct Symbols<'a> {
    debug_information: addr2line::Context<EndianSlice<'a, RunTimeEndian>>,
    /// In the order of their addresses. The system's libraries have no debug information, but are named here.
    functions: Vec<Symbol<'a>>,
    variables: Vec<Symbol<'a>>,
    /// The address of `pansa_anchor`.
    pub anchor: u64,
}

struct Symbol<'a> {
    name: &'a str,
    start: u64,
    length: u64,
}

/// A part of the global variables, and how many of its bytes are in memory.
pub struct Stretch {
    pub start: u64,
    pub length: u64,
    pub used: u64,
}

pub struct GlobalVariable {
    /// The linker's name for it.
    pub symbol: String,
    pub declared_bytes: u64,
    /// At least this much of it is in memory.
    pub used_bytes: u64,
}

impl<'a> Symbols<'a> {
    pub fn read(executable: &'a [u8]) -> Option<Self> {
        let file = object::File::parse(executable).ok()?;
        let endian = if file.is_little_endian() { RunTimeEndian::Little } else { RunTimeEndian::Big };
        let section = |id: SectionId| {
            let data = file.section_by_name(id.name()).and_then(|section| section.data().ok());
            Ok::<_, ()>(EndianSlice::new(data.unwrap_or_default(), endian))
        };
        let debug_information = addr2line::Context::from_dwarf(Dwarf::load(section).ok()?).ok()?;

        let of_kind = |kind: SymbolKind| {
            let mut symbols = Vec::new();
            for symbol in file.symbols().filter(|symbol| symbol.kind() == kind) {
                let name = symbol.name().unwrap_or_default();
                symbols.push(Symbol { name, start: symbol.address(), length: symbol.size() });
            }
            symbols.sort_by_key(|symbol| symbol.start);
            symbols
        };
        let anchor = file.symbol_by_name("pansa_anchor")?.address();
        Some(Self {
            debug_information,
            functions: of_kind(SymbolKind::Text),
            variables: of_kind(SymbolKind::Data),
            anchor,
        })
    }

    /// The function at `address`, after those that were inlined into it there. `place` recognises the user's lines.
    pub fn frames_at(&self, address: u64, place: &dyn Fn(&str, usize) -> Option<Place>) -> Vec<Frame> {
        let mut frames = Vec::new();
        if let Ok(mut found) = self.debug_information.find_frames(address).skip_all_loads() {
            while let Ok(Some(frame)) = found.next() {
                let function = frame.function.and_then(|name| Some(name.raw_name().ok()?.into_owned()));
                let place = frame.location.and_then(|location| place(location.file?, location.line? as usize));
                frames.push(Frame { function: function.unwrap_or_default(), place });
            }
        }
        if frames.is_empty() {
            let before = &self.functions[..self.functions.partition_point(|function| function.start <= address)];
            let function = before.last().filter(|function| address - function.start < function.length);
            frames.extend(function.map(|function| Frame { function: function.name.to_owned(), place: None }));
        }
        frames
    }

    /// The variables that are known to take up memory in `stretches`.
    pub fn globals_in(&self, stretches: &[Stretch]) -> Vec<GlobalVariable> {
        let mut globals = Vec::new();
        for variable in &self.variables {
            let mut used_bytes: u64 = 0;
            for stretch in stretches {
                let end =
                    variable.start.saturating_add(variable.length).min(stretch.start.saturating_add(stretch.length));
                let overlap = end.saturating_sub(variable.start.max(stretch.start));
                // What is in memory may lie in the rest of the stretch, as far as it fits there.
                let surely_its_own = stretch.used.saturating_sub(stretch.length - overlap).min(overlap);
                used_bytes = used_bytes.saturating_add(surely_its_own);
            }
            if used_bytes > 0 {
                let symbol = variable.name.to_owned();
                globals.push(GlobalVariable { symbol, declared_bytes: variable.length, used_bytes });
            }
        }
        globals
    }
}
