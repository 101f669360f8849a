//! Turns a problem into the files of another judge's package. Nothing here runs a program or writes a file.

pub mod kattis;
mod latex;
mod statement;

pub use statement::{Statement, StatementImage};

use crate::blob::Blob;

/// The files of a package, and what it has had to leave behind.
#[derive(Default)]
pub struct ExportedPackage {
    /// Each has its path in the package.
    pub files: Vec<(String, PackageFile)>,
    /// A sentence for each thing that could not be carried over.
    pub losses: Vec<String>,
}

pub enum PackageFile {
    Plain(Blob),
    Script(Blob),
    /// A symbolic link with this target.
    Link(String),
}

impl ExportedPackage {
    fn add_text(&mut self, path: impl Into<String>, text: &str) {
        self.files.push((path.into(), PackageFile::Plain(text.as_bytes().into())));
    }

    fn add_script(&mut self, path: impl Into<String>, text: &str) {
        self.files.push((path.into(), PackageFile::Script(text.as_bytes().into())));
    }
}
