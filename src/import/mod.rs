//! Other judges' packages. Each reader translates one into a [`Draft`] of a native problem, which is
//! then read like any other, so that a package and its import cannot be judged differently.

mod companion;
mod draft;
mod kattis;
mod library_checker;
mod numbered;
mod polygon;
mod root;
mod unzip;
mod xml;
mod yaml;

use std::path::Path;

pub use companion::{Sent, cph_file, read_cph};
pub use draft::{Draft, Timing};
pub use numbered::{is_judges_program, is_numbered};
use root::Root;
pub use root::name_of;
pub use unzip::{is_archive, unzip};

use crate::diagnostic::{Error, Result};
use crate::problem::child;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PackageFormat {
    Kattis,
    Polygon,
    LibraryChecker,
    Numbered,
}

const MARKERS: [(&str, PackageFormat); 4] = [
    (kattis::SPEC, PackageFormat::Kattis),
    (kattis::DOMJUDGE, PackageFormat::Kattis),
    (polygon::SPEC, PackageFormat::Polygon),
    (library_checker::SPEC, PackageFormat::LibraryChecker),
];

pub fn is_marker(path: &Path) -> bool {
    path.file_name().is_some_and(|name| MARKERS.iter().any(|(marker, _)| name.eq_ignore_ascii_case(marker)))
}

impl PackageFormat {
    /// By the file that describes a package.
    pub fn of(dir: &Path) -> Result<Option<Self>> {
        let mut found: Option<(&str, Self)> = None;
        for (name, format) in MARKERS {
            match (child(dir, name)?, found) {
                (Some(_), Some((other, first))) if first != format => {
                    return Err(Error::input(format!("{} has both {other} and {name}", dir.display())).help("keep one"));
                }
                (Some(_), _) => found = Some((name, format)),
                (None, _) => {}
            }
        }
        Ok(found.map(|(_, format)| format))
    }

    /// `has_pypy` says whether Python may run as Kattis runs it.
    pub fn read(self, dir: &Path, has_pypy: bool) -> Result<Draft> {
        let root = Root::open(dir)?;
        match self {
            Self::Kattis => kattis::read(&root, has_pypy),
            Self::Polygon => polygon::read(&root),
            Self::LibraryChecker => library_checker::read(&root),
            Self::Numbered => numbered::read(&root),
        }
    }
}

/// For what could change a verdict.
fn unsupported(what: impl std::fmt::Display) -> String {
    format!("{what} is not supported, and judging without it could give a wrong verdict")
}
