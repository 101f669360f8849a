//! Writes a package out as a native problem.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use super::scaffold::{require_empty, write_folder};
use super::{Context, package};
use crate::blob::Blob;
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::locate::FoundProblem;

pub fn import(context: Context<'_>, found: &mut FoundProblem, dir: &Path) -> Result<()> {
    require_empty(dir)?;
    package::complete(context, found, package::ProgramsNeeded::All)?;
    let FoundProblem { problem, draft: Some(draft) } = found else {
        return Err(Error::input(format!("{} is a native problem already", found.problem.id)));
    };
    problem.require_tests()?;
    if draft.timing.is_some() || problem.limits.flags.time.is_some() {
        draft.set_limit("time", problem.limits.of("").time.as_secs_f64());
    }
    problem
        .limits
        .flags
        .memory
        .iter()
        .for_each(|size| draft.set_limit("memory", size.0 as f64 / crate::units::MIB as f64));
    write_folder(dir, |folder| {
        let place = |name: &str| -> Result<PathBuf> {
            let path = folder.join(name);

            path.parent().map_or(Ok(()), fs::create_dir_all).cannot("write", &dir.join(name)).map(|()| path)
        };
        let write = |path: &Path, contents: &Blob| {
            fs::File::create_new(path).and_then(|mut file| contents.write_to(&mut file)).cannot("write", path)
        };
        for (name, bytes) in draft.files()? {
            write(&place(name)?, &Blob::Memory(bytes))?;
        }
        let mut copies: HashMap<&Path, PathBuf> = HashMap::new();
        for test in &problem.tests {
            for (from, extension) in
                [(&test.input, "in")].into_iter().chain(test.answer.iter().map(|answer| (answer, "ans")))
            {
                let to = place(&format!("tests/{}.{extension}", test.name))?;
                // What was a link takes no more room here.
                if copies.get(from.as_path()).is_none_or(|first| fs::hard_link(first, &to).is_err()) {
                    write(&to, &Blob::open(from).cannot("read", from)?)?;
                    copies.insert(from, to);
                }
            }
            for (name, contents) in test.read_files()? {
                write(&place(&format!("tests/{}.files/{name}", test.name))?, &contents)?;
            }
        }
        Ok(())
    })
}
