//! What the testbench printed, kept in memory that does not grow with the length of the run.

use std::collections::{HashMap, VecDeque};
use std::io::{self, BufReader, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};

use tempfile::SpooledTempFile;

use crate::bits::Bits;
use crate::error::{Error, Result};

/// A probe prints a beat in whole words of 64 bits, the highest first.
const WORD_DIGITS: usize = 16;
/// A probe's beats go to a temporary file beyond this size.
const BYTES_IN_MEMORY: usize = 1 << 18;

/// The cycles of the first and the last beat of the frames that have passed a probe.
pub struct Passages {
    pub count: usize,
    first: (i64, i64),
    latest: VecDeque<(i64, i64)>,
}

impl Passages {
    /// `None` for a frame that has not passed, or that is no longer kept.
    pub fn get(&self, frame: usize) -> Option<(i64, i64)> {
        if frame == 0 {
            return Some(self.first);
        }
        self.latest.get(frame.checked_sub(self.count - self.latest.len())?).copied()
    }
}

/// The beats that a probe has printed so far.
struct Recording {
    /// Each beat's words, the lowest first.
    file: BufWriter<SpooledTempFile>,
    beat_words: usize,
    count: usize,
}

/// The beats that a probe printed, to be read once.
pub struct Beats {
    file: BufReader<SpooledTempFile>,
    folder: PathBuf,
    beat_words: usize,
    pub left: usize,
}

impl Beats {
    /// The next `count`, or as many as are left.
    pub fn take(&mut self, count: usize) -> Result<Vec<Bits>> {
        let mut beats = vec![Bits::default(); count.min(self.left)];
        self.left -= beats.len();
        let mut word = [0; 8];
        for beat in &mut beats {
            for _ in 0..self.beat_words {
                self.file.read_exact(&mut word).map_err(|cause| Error::file("read in", &self.folder)(cause))?;
                beat.push(u64::from_le_bytes(word).into(), u64::BITS);
            }
        }
        Ok(beats)
    }
}

#[derive(Default)]
pub struct Log {
    /// For the temporary files.
    folder: PathBuf,
    timed_frames: usize,
    recordings: HashMap<String, Recording>,
    pub frames: HashMap<String, Passages>,
    /// What the testbench counted, and the registers that it read.
    pub counts: HashMap<String, u64>,
    /// The first that the testbench found.
    pub fault: Option<String>,
    pub hang_cycle: Option<u64>,
    pub blocked: Vec<String>,
    pub starved: Vec<String>,
    pub is_done: bool,
}

/// The words of a beat, the lowest first.
fn words(digits: &str) -> Option<Vec<u64>> {
    let word = |digits| u64::from_str_radix(str::from_utf8(digits).ok()?, 16).ok();
    digits.as_bytes().rchunks(WORD_DIGITS).map(word).collect()
}

impl Log {
    /// It keeps the cycles of each probe's first frame and of its last `timed_frames`.
    pub fn new(folder: &Path, timed_frames: usize) -> Self {
        Self { folder: folder.to_path_buf(), timed_frames, ..Self::default() }
    }

    fn record(&mut self, probe: &str, words: &[u64]) -> io::Result<()> {
        let Some(recording) = self.recordings.get_mut(probe) else {
            let file = BufWriter::new(tempfile::spooled_tempfile_in(BYTES_IN_MEMORY, &self.folder));
            self.recordings.insert(probe.to_string(), Recording { file, beat_words: words.len(), count: 0 });
            return self.record(probe, words);
        };
        recording.count += 1;
        words.iter().try_for_each(|word| recording.file.write_all(&word.to_le_bytes()))
    }

    fn pass(&mut self, probe: &str, cycles: (i64, i64)) {
        let new = || Passages { count: 0, first: cycles, latest: VecDeque::new() };
        let passages = self.frames.entry(probe.to_string()).or_insert_with(new);
        passages.count += 1;
        passages.latest.push_back(cycles);
        if passages.latest.len() > self.timed_frames {
            passages.latest.pop_front();
        }
    }

    /// `None` if the line is garbled.
    fn note(&mut self, line: &str, progress: &mut impl FnMut(u64)) -> Option<()> {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["beat", ..] => return None,
            ["frame", probe, first, last] => self.pass(probe, (first.parse().ok()?, last.parse().ok()?)),
            ["count", name, count] => drop(self.counts.insert(name.to_string(), count.parse().ok()?)),
            ["cycle", cycle] => progress(cycle.parse().ok()?),
            ["hang", cycle] => self.hang_cycle = cycle.parse().ok(),
            ["blocked", stream] => self.blocked.push(stream.to_string()),
            ["starved", stream] => self.starved.push(stream.to_string()),
            ["fault", ref words @ ..] => drop(self.fault.get_or_insert_with(|| words.join(" "))),
            ["done:", ..] => self.is_done = true,
            _ => {}
        }
        Some(())
    }

    /// Takes the next line, and tells `progress` a cycle that it names.
    pub fn read(&mut self, line: &str, progress: &mut impl FnMut(u64)) -> Result<()> {
        if let Some((probe, digits)) = line.strip_prefix("beat ").and_then(|beat| beat.rsplit_once(' '))
            && let Some(words) = words(digits)
        {
            return self.record(probe.trim(), &words).map_err(|cause| Error::file("write in", &self.folder)(cause));
        }
        if self.note(line, progress).is_none() {
            self.fault.get_or_insert_with(|| format!("it printed {line:?}"));
        }
        Ok(())
    }

    /// Takes a probe's beats out of the log.
    pub fn take_beats(&mut self, probe: &str) -> Result<Beats> {
        let folder = self.folder.clone();
        let Some(Recording { file, beat_words, count }) = self.recordings.remove(probe) else {
            return Ok(Beats { file: BufReader::new(tempfile::spooled_tempfile(0)), folder, beat_words: 0, left: 0 });
        };
        let mut file = file.into_inner().map_err(io::Error::from).map_err(Error::file("write in", &folder))?;
        file.rewind().map_err(Error::file("read in", &folder))?;
        Ok(Beats { file: BufReader::new(file), folder, beat_words, left: count })
    }
}
