//! Puts a build into its folder. Nothing there changes until all new files are on the disk, and only files
//! that pleat wrote are replaced or removed.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Component, Path, PathBuf};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use tempfile::TempPath;

use crate::backend::Files;
use crate::error::{Error, Result};
use crate::report::synthesis::NETLIST_SIMULATION;
use crate::report::{ROUTING, SIMULATION, STEP_TIMES, SYNTHESIS};

pub const FOLDING_FILE: &str = "folding.yaml";
pub const WAVEFORM_FILE: &str = "sim/waveform.fst";
const MANIFEST_FILE: &str = "state/files.json";

/// What the last build wrote.
#[derive(Default, Serialize, Deserialize)]
struct Manifest {
    digests: IndexMap<String, String>,
    folding: String,
}

fn stage(path: &Path, contents: &[u8]) -> Result<TempPath> {
    let write = || -> std::io::Result<TempPath> {
        let folder = path.parent().unwrap_or(Path::new(""));
        fs::create_dir_all(folder)?;
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(if contents.starts_with(b"#!") {
            0o777
        } else {
            0o666
        }));
        let mut file = builder.tempfile_in(folder)?;
        file.write_all(contents)?;
        Ok(file.into_temp_path())
    };
    write().map_err(Error::file("write", path))
}

/// Writes a file whole or not at all.
pub fn replace(path: &Path, contents: &[u8]) -> Result<()> {
    stage(path, contents)?.persist(path).map_err(Error::file("write", path))
}

pub fn remove(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(cause) if cause.kind() != ErrorKind::NotFound => Err(Error::file("remove", path)(cause)),
        _ => Ok(()),
    }
}

fn digest(contents: &[u8]) -> String {
    blake3::hash(contents).to_hex().to_string()
}

/// Whether the new folding file says all that the edited one did: it does if the build read it, and it has no
/// comments of the user's own.
fn edits_carry_over(edited: &[u8], written: &str, was_read: bool) -> bool {
    let is_ours = |line: &str| line.split_once('#').is_none_or(|(_, comment)| written.contains(comment.trim_end()));
    was_read && String::from_utf8_lossy(edited).lines().all(is_ours)
}

pub fn free_backup_name(path: &Path) -> PathBuf {
    let numbered = |number: usize| PathBuf::from(format!("{}.edited-{number}", path.display()));
    numbered((1..).find(|&number| !numbered(number).exists()).unwrap_or(0))
}

/// `folding_source` is the folding file that the build read, if any.
pub fn install(
    folder: &Path,
    mut files: Files,
    folding_source: Option<&Path>,
    warnings: &mut Vec<Error>,
) -> Result<()> {
    let mut old: Manifest = fs::read(folder.join(MANIFEST_FILE))
        .ok()
        .and_then(|bytes| serde_json::from_slice(&bytes).ok())
        .unwrap_or_default();
    old.digests.retain(|name, _| Path::new(name).components().all(|part| matches!(part, Component::Normal(_))));
    let digests = files
        .iter()
        .filter(|(name, _)| *name != STEP_TIMES)
        .map(|(name, text)| (name.clone(), digest(text.as_bytes())));
    let new = Manifest { digests: digests.collect(), folding: files.get(FOLDING_FILE).cloned().unwrap_or_default() };

    let mut edited = Vec::new();
    for name in new.digests.keys().chain(old.digests.keys().filter(|name| !new.digests.contains_key(*name))) {
        let path = folder.join(name);
        let Ok(present) = fs::read(&path) else { continue };
        let was_read = || folding_source.and_then(|source| source.canonicalize().ok()) == path.canonicalize().ok();
        let is_known = [&old, &new].iter().any(|manifest| manifest.digests.get(name) == Some(&digest(&present)));
        if !(is_known || name == FOLDING_FILE && edits_carry_over(&present, &old.folding, was_read())) {
            edited.push(path);
        }
    }
    let is_same_design = old.digests == new.digests && edited.iter().all(|path| path.ends_with(FOLDING_FILE));
    files.insert(MANIFEST_FILE.to_string(), serde_json::json!(new).to_string());
    let staged = files
        .iter()
        .map(|(name, text)| Ok((stage(&folder.join(name), text.as_bytes())?, folder.join(name))))
        .collect::<Result<Vec<_>>>()?;

    let results = [
        SIMULATION,
        NETLIST_SIMULATION,
        SYNTHESIS,
        ROUTING,
        WAVEFORM_FILE,
        "synth/work/netlist.json",
        "synth/work/routed.json",
        "synth/work/longest_path.txt",
    ];
    if !is_same_design {
        edited.extend(
            results.iter().map(|name| folder.join(name)).filter(|path| old.digests.is_empty() && path.exists()),
        );
    }
    for path in edited {
        let backup = free_backup_name(&path);
        fs::rename(&path, &backup).map_err(Error::file("rename", &path))?;
        let message = format!("{} was not as pleat wrote it, and is kept as {}", path.display(), backup.display());
        let remedy = if path.ends_with(FOLDING_FILE) {
            "a folding file counts only where --folding names it"
        } else {
            "remove it if you do not need it"
        };
        warnings.push(Error::warning("kept-edits", message, remedy));
    }
    let dropped = old.digests.keys().map(String::as_str).filter(|name| !files.contains_key(*name));
    for name in results.into_iter().filter(|_| !is_same_design).chain(dropped) {
        remove(&folder.join(name))?;
    }
    staged.into_iter().try_for_each(|(file, path)| file.persist(&path).map_err(Error::file("write", &path)))
}
