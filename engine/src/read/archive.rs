//! The files of a tar archive, read in memory. Their names are only names: nothing is ever opened by them.

use std::io::Read;

use super::{File, InputError};

/// What the first header of a tar archive holds at [`MAGIC_OFFSET`].
const MAGIC: &[u8] = b"ustar";
const MAGIC_OFFSET: usize = 257;

const MAX_ENTRIES: usize = 100_000;

pub fn is_archive(bytes: &[u8]) -> bool {
    // A header pads its fields with NUL, which no text holds.
    bytes
        .split_at_checked(MAGIC_OFFSET)
        .is_some_and(|(fields, rest)| rest.starts_with(MAGIC) && fields.contains(&0))
}

/// An archive that depends on nothing but the names and contents of the files.
pub fn pack(files: impl Iterator<Item = File>) -> Result<Vec<u8>, InputError> {
    const READABLE: u32 = 0o644;
    let write = || {
        let mut archive = tar::Builder::new(Vec::new());
        for file in files {
            let mut header = tar::Header::new_gnu();
            header.set_size(file.bytes.len() as u64);
            header.set_mode(READABLE);
            archive.append_data(&mut header, &file.name, &file.bytes[..])?;
        }
        archive.into_inner()
    };
    write().map_err(|cause| InputError::Compression { codec: "tar", cause })
}

/// Its plain files, in order of name. Links, sparse files and names with `..` are left out, so all the files
/// together are smaller than the archive, and lie within it.
pub fn files(bytes: &[u8]) -> Result<Vec<File>, InputError> {
    let mut entries = 0;
    let mut read = || {
        let mut files = Vec::new();
        for entry in tar::Archive::new(bytes).entries()?.take(MAX_ENTRIES + 1) {
            entries += 1;
            let mut entry = entry?;
            let leaves_archive = entry.path_bytes().split(|&byte| byte == b'/').any(|name| name == b"..");
            if entry.header().entry_type().is_file() && !leaves_archive {
                let name = String::from_utf8_lossy(&entry.path_bytes()).trim_start_matches("./").to_owned();
                let mut content = Vec::new();
                entry.read_to_end(&mut content)?;
                files.push(File::new(name, content));
            }
        }
        files.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(files)
    };
    let files = read().map_err(|cause| InputError::Compression { codec: "tar", cause })?;
    if entries > MAX_ENTRIES {
        return Err(InputError::at("the archive", format!("it has more than {MAX_ENTRIES} entries")));
    }
    Ok(files)
}
