//! The state that the steps of reading a Polygon package share.

use std::path::Path;

use crate::diagnostic::Result;
use crate::import::draft::Draft;
use crate::import::root::{PackageRoot, name_of};
use crate::import::xml::XmlElement;

/// Resources with these endings belong to the statement, and no program needs them.
const STATEMENT_RESOURCE_ENDINGS: [&str; 3] = [".sty", ".tex", ".ftl"];

/// A Polygon package that is being translated. Each step of reading adds to `draft`.
pub struct PolygonPackage<'a> {
    pub root: &'a PackageRoot,
    /// The outermost element of `problem.xml`.
    pub problem: &'a XmlElement,
    /// Its `<judging>`.
    pub judging: &'a XmlElement,
    /// The one `<testset>` that is judged.
    pub testset: &'a XmlElement,
    pub draft: Draft,
}

/// The arguments that the checker gets besides the names of its files.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ExtraCheckerArgs {
    None,
    /// It gets `--testset` and `--group`, as validators do.
    TestsetAndGroup,
}

impl PolygonPackage<'_> {
    /// Copies the checker, interactor, validator or generator that `element` describes, and returns its path.
    /// The package's resources, `testlib.h` among them, are copied into the same folder so that it can include them.
    pub fn copy_tool(&mut self, element: &XmlElement) -> Result<String> {
        let source = element.require("source")?.require_attribute("path")?;
        let tool = self.draft.copy(self.root, &self.root.require(source)?)?;

        let listed = self.problem.all("files/resources/file").into_iter().filter_map(|file| file.attribute("path"));
        for resource in listed.chain(["files/testlib.h"]) {
            if STATEMENT_RESOURCE_ENDINGS.iter().any(|ending| resource.ends_with(ending)) {
                continue;
            }
            let Some(path) = self.root.find(resource)? else { continue };
            let beside_tool = Path::new(&tool).with_file_name(name_of(resource.as_ref()));
            let name = beside_tool.to_string_lossy();
            if !self.draft.has_file(&name) {
                self.draft.copy_to(self.root, &path, &name)?;
            }
        }
        Ok(tool)
    }
}
