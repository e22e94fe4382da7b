//! Writing, comparing and keeping single files.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, ErrorKind, Read};
use std::path::{Path, PathBuf};

use crate::error::{Code, Error, Result};
use crate::tools::interrupt::uninterrupted;

pub const BACKUP_MARK: &str = ".edited-";

pub fn digest(contents: &[u8]) -> String {
    blake3::hash(contents).to_string()
}

/// `None` unless a plain file that can be read is there. A link is never pleat's.
pub fn digest_at(path: &Path) -> Option<String> {
    path.symlink_metadata().ok().filter(fs::Metadata::is_file)?;
    Some(blake3::Hasher::new().update_reader(File::open(path).ok()?).ok()?.finalize().to_string())
}

/// The `contents` as pleat wrote them with the digest `written`, or `None` if they were edited. The line ends of Windows
/// are no edit, since Git gives them to every text that it checks out there.
pub fn as_written(contents: Vec<u8>, written: &str) -> Option<Vec<u8>> {
    if digest(&contents) == written {
        return Some(contents);
    }
    let text = String::from_utf8(contents).ok()?.replace("\r\n", "\n");
    (digest(text.as_bytes()) == written).then(|| text.into_bytes())
}

/// Whether a plain file is there that pleat wrote with the digest `written`, and that nobody has edited.
pub fn is_as_written(path: &Path, written: &str) -> bool {
    let Some(present) = digest_at(path) else { return false };
    present == written || fs::read(path).is_ok_and(|contents| as_written(contents, written).is_some())
}

/// Unlike `Path::exists`, true of a link that leads nowhere.
pub fn is_taken(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

pub fn make_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

/// Opens a new file for `contents`. A script can be run.
pub fn create_for(path: &Path, contents: &[u8]) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, if contents.starts_with(b"#!") { 0o777 } else { 0o666 });
    options.write(true).create_new(true).open(path)
}

/// Writes a file whole or not at all, whatever it held. As in a shell, a link is followed, and a pipe or device is
/// written to. Results in a design's folder go through `Folder::write_file` instead.
pub fn replace(path: &Path, contents: &[u8]) -> Result<()> {
    replace_from(path, contents)
}

/// `replace` for contents that may be larger than the memory.
pub fn replace_from(path: &Path, contents: impl Read) -> Result<()> {
    let mut contents = BufReader::new(contents);
    if path.metadata().is_ok_and(|found| !found.is_file()) {
        let copied = File::create(path).and_then(|mut device| io::copy(&mut contents, &mut device));
        return copied.map(drop).map_err(Error::file("write", path));
    }
    let target = path.canonicalize().unwrap_or_else(|_| path.to_path_buf());
    let write = || -> io::Result<()> {
        make_parent(&target)?;
        let folder = target.parent().unwrap_or(Path::new(""));
        let start = contents.fill_buf()?;
        let mut staged = tempfile::Builder::new().make_in(folder, |staged| create_for(staged, start))?;
        io::copy(&mut contents, staged.as_file_mut())?;
        Ok(staged.persist(&target).map(drop)?)
    };
    uninterrupted(write).map_err(Error::file("write", path))
}

pub fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(cause) if is_taken(path) => Err(Error::file("remove", path)(cause)),
        _ => Ok(()),
    }
}

/// Removes a file within `folder`, and the folders that this leaves empty.
pub fn remove_within(folder: &Path, name: &str) -> Result<()> {
    if is_taken(&folder.join(name)) {
        remove(&folder.join(name))?;
        let mut parents = Path::new(name).ancestors().skip(1).filter(|parent| *parent != Path::new(""));
        let _ = parents.try_for_each(|parent| fs::remove_dir(folder.join(parent)));
    }
    Ok(())
}

/// Moves `kept`, which is or was the file at `path`, to a free name beside it. Gives the warning that says so.
pub fn keep_beside(path: &Path, kept: &Path) -> Result<Error> {
    let numbered = |number: usize| {
        let mut name = path.as_os_str().to_owned();
        name.push(format!("{BACKUP_MARK}{number}"));
        PathBuf::from(name)
    };
    let backup = numbered((1..).find(|&number| !is_taken(&numbered(number))).unwrap_or(0));
    let moved = match make_parent(&backup).and_then(|()| fs::rename(kept, &backup)) {
        Err(cause) if cause.kind() == ErrorKind::CrossesDevices => {
            fs::copy(kept, &backup).and_then(|_| fs::remove_file(kept))
        }
        moved => moved,
    };
    moved.map_err(Error::file("rename", kept))?;
    let message = format!("{} was not as pleat wrote it, and is kept as {}", path.display(), backup.display());
    let remedy = if path.ends_with(super::FOLDING_FILE) {
        "a folding file counts only where --folding names it"
    } else {
        "remove it if you do not need it"
    };
    Ok(Error::warning(Code::KeptEdits, message, remedy))
}

pub fn set_aside(path: &Path) -> Result<Error> {
    keep_beside(path, path)
}
