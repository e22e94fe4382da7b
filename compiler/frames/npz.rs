//! Named arrays in NumPy's `.npz` format: a ZIP archive with one `.npy` file for each.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use zip::{CompressionMethod, ZipArchive};

use super::npy::{self, Array};
use crate::error::{Code, Error, Result};

/// How every ZIP archive starts.
pub const MAGIC: &[u8] = b"PK";
pub const MEMBER_SUFFIX: &str = ".npy";

pub struct Archive {
    path: PathBuf,
    file: File,
    zip: ZipArchive<File>,
    /// The number of each array's member, by its key.
    members: IndexMap<String, usize>,
}

fn unusable(path: &Path, cause: impl std::fmt::Display) -> Error {
    let message = format!("{} is not a usable .npz file: {cause}", path.display());
    Error::input(Code::Npy, message, "save arrays of numbers with numpy.savez, each under its tensor's name")
}

impl Archive {
    pub fn new(path: &Path, file: File) -> Result<Self> {
        let reader = file.try_clone().map_err(Error::file("read", path))?;
        let mut zip = ZipArchive::new(reader).map_err(|cause| unusable(path, cause))?;
        let mut members = IndexMap::new();
        for number in 0..zip.len() {
            let member = zip.by_index_raw(number).map_err(|cause| unusable(path, cause))?;
            if let Some(key) = String::from_utf8_lossy(member.name_raw()).strip_suffix(MEMBER_SUFFIX) {
                members.insert(key.to_string(), number);
            }
        }
        if members.is_empty() {
            return Err(unusable(path, "it is an archive without NumPy arrays, as torch.save writes"));
        }
        Ok(Self { path: path.to_path_buf(), file, zip, members })
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> + Clone {
        self.members.keys().map(String::as_str)
    }

    pub fn has(&self, key: &str) -> bool {
        self.members.contains_key(key)
    }

    /// How errors name one of its arrays.
    fn place(&self, key: &str) -> String {
        format!("{}[{key:?}]", self.path.display())
    }

    /// The array under a key that it `has`.
    pub fn array(&mut self, key: &str) -> Result<Array> {
        let place = self.place(key);
        let mut member = self.zip.by_index(self.members[key]).map_err(|cause| unusable(&self.path, cause))?;
        let Some(start) = member.data_start().filter(|_| member.compression() == CompressionMethod::Stored) else {
            return Array::copied_from(member, &place);
        };
        // Reading it to its end checks the CRC.
        let length = io::copy(&mut member, &mut io::sink()).map_err(|cause| npy::unusable(&place, cause))?;
        Array::in_file(self.file.try_clone().map_err(Error::file("read", &self.path))?, start..start + length, &place)
    }
}
