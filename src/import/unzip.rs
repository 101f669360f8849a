//! Unpacks a package's zip into the cache.

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::fs::File;
use std::io::BufReader;
use std::path::{Path, PathBuf};

use zip::ZipArchive;

use crate::blob::Blob;
use crate::diagnostic::{Error, IoResultExt, Result};
use crate::problem::{MAX_TESTS, has_extension};
use crate::store::archive::{self, Member};
use crate::store::{Cache, CacheEntry, Digest, EntryWriter};
use crate::text::quote;
use crate::units::{GIB, Size};

const MOST_BYTES: u64 = 8 * GIB;
const MOST_FILES: usize = 3 * MAX_TESTS;
/// A link may lead to another, this many times.
const LINK_HOPS: usize = 8;

pub fn is_archive(path: &Path) -> bool {
    has_extension(path, "zip") || has_extension(path, "kpp")
}

pub fn unzip(path: &Path, cache: &Cache) -> Result<CacheEntry> {
    let mut key = Digest::default();
    Blob::open(path).and_then(|zip| key.add("zip").add_blob(&zip).map(drop)).cannot("read", path)?;
    let refuse = |why: String| Error::input(format!("cannot unpack {}: {why}", path.display()));
    let Ok(entry) = cache.entry(&key, |writer| {
        let zip = ZipArchive::new(BufReader::new(File::open(path).cannot("read", path)?));
        zip.map_err(|error| error.to_string())
            .and_then(|zip| unpack(zip, writer))
            .map(Ok::<(), Infallible>)
            .map_err(refuse)
    })?;
    Ok(entry)
}

fn unpack(mut zip: ZipArchive<BufReader<File>>, writer: &EntryWriter) -> Result<(), String> {
    if zip.len() > MOST_FILES {
        return Err(format!("it has more than {MOST_FILES} files"));
    }
    let members = archive::members(&zip)?;
    if members.iter().fold(0u64, |sum, member| sum.saturating_add(member.size)) > MOST_BYTES {
        return Err(format!("it holds more than {}", Size(MOST_BYTES)));
    }
    let (mut files, mut links) = (BTreeMap::new(), Vec::new());
    for member in members.iter().filter(|it| !it.is_folder && it.path.first().is_some_and(|top| top != "__MACOSX")) {
        let name: PathBuf = member.path.iter().collect();
        let fault = |why: &dyn std::fmt::Display| format!("{}: {why}", quote(member.path.join("/")));
        if member.refusal == Some(archive::LINK) {
            links.extend(
                target_of(member, &archive::extract(&mut zip, member.index, 4096).map_err(|why| fault(&why))?)
                    .map(|to| (name, to)),
            );
        } else if let Some(why) = member.refusal.or(files.contains_key(&name).then_some("it is there twice")) {
            return Err(fault(&why));
        } else {
            let contents = zip.by_index(member.index).map_err(|error| fault(&error))?;
            writer.put_exactly(&name, contents, member.size).map_err(|error| fault(&error))?;
            files.insert(name.clone(), name);
        }
    }
    // Links become further names of the files that they lead to, so that none can lead elsewhere.
    for _ in 0..LINK_HOPS {
        for (link, target) in &links {
            let below = files
                .range(target.clone()..)
                .map_while(|(name, original)| Some((name.strip_prefix(target).ok()?, original)));
            let named: Vec<_> = below
                .map(|(rest, original)| (link.iter().chain(rest).collect::<PathBuf>(), original.clone()))
                .collect();
            for (name, original) in named {
                if files.len() > MOST_FILES {
                    return Err(format!("its links make more than {MOST_FILES} files"));
                }
                if files.insert(name.clone(), original.clone()).is_none() {
                    writer.link(&original, &name).map_err(|error| format!("{}: {error}", name.display()))?;
                }
            }
        }
    }
    Ok(())
}

/// `None` for a link that leads outside, or to a folder that holds it.
fn target_of(link: &Member, written: &[u8]) -> Option<PathBuf> {
    let written = Some(archive::decode_name(written)).filter(|written| !written.starts_with('/'))?;
    let mut path: Vec<&str> = link.path[..link.path.len() - 1].iter().map(String::as_str).collect();
    for name in written.split('/').filter(|name| !matches!(*name, "" | ".")) {
        if name == ".." { path.pop().map(drop)? } else { path.push(name) }
    }
    Some(PathBuf::from_iter(path)).filter(|target| !PathBuf::from_iter(&link.path).starts_with(target))
}
