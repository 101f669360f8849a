//! Reads zip files that strangers made.

use std::io::{Read, Seek};

use encoding_rs::{EUC_KR, WINDOWS_1252};
use unicode_normalization::UnicodeNormalization;
use zip::ZipArchive;

use crate::units::Size;

pub const LINK: &str = "it is a symbolic link";

pub struct Member {
    pub path: Vec<String>,
    pub index: usize,
    pub is_folder: bool,
    /// As the archive claims.
    pub size: u64,
    /// Why it must not be unpacked.
    pub refusal: Option<&'static str>,
}

/// A file's name from any system, with Hangul composed.
pub fn decode_name(raw: &[u8]) -> String {
    let korean = || EUC_KR.decode_without_bom_handling_and_without_replacement(raw);
    str::from_utf8(raw)
        .ok()
        .map(Into::into)
        .or_else(korean)
        .unwrap_or_else(|| WINDOWS_1252.decode(raw).0)
        .nfc()
        .collect()
}

pub fn members(archive: &ZipArchive<impl Read + Seek>) -> Result<Vec<Member>, String> {
    let member = |index| {
        let entry = archive.by_index_data(index).map_err(|error| error.to_string())?;
        let name = decode_name(entry.name_raw());
        let path: Vec<String> =
            name.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).map(str::to_owned).collect();
        let refusal = match () {
            () if name.starts_with(['/', '\\']) || path.iter().any(|part| part == "..") => {
                Some("its path climbs out of the archive")
            }

            () if name.contains('\0') || name.len() > 1000 || path.iter().any(|part| part.len() > 255) => {
                Some("its name cannot be a file's")
            }
            () if entry.is_symlink() => Some(LINK),
            () => None,
        };
        Ok(Member { path, index, size: entry.size(), is_folder: name.ends_with(['/', '\\']), refusal })
    };
    (0..archive.len()).map(member).collect()
}

/// Never more than `limit` bytes, whatever size the archive claims.
pub fn extract(archive: &mut ZipArchive<impl Read + Seek>, index: usize, limit: u64) -> Result<Vec<u8>, String> {
    let too_large = || format!("it unpacks to more than the {} that are left of the limit", Size(limit));
    let file = archive.by_index(index).map_err(|error| error.to_string())?;
    if file.size() > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::new();
    file.take(limit + 1).read_to_end(&mut bytes).map_err(|error| error.to_string())?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}
