//! Writes the file of `--output`. Its frames wait in temporary files, so that it appears whole or not at all.

use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;

use half::f16;
use npyz::{AutoSerialize, TypeWrite, WriterBuilder};
use tempfile::SpooledTempFile;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, DateTime, System, ZipWriter};

use super::file::{names, quoted};
use super::npz::MEMBER_SUFFIX;
use crate::error::{Code, Error, Result};
use crate::folder::output;
use crate::network::datatype::Element;
use crate::network::host::ModelTensor;

/// A temporary file stays in memory up to this size.
const BYTES_IN_MEMORY: usize = 1 << 18;

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

/// Fails if the file's name promises what a `Writer` cannot put there.
pub fn check_name(path: &Path, outputs: &[&ModelTensor]) -> Result<()> {
    if outputs.len() > 1 && has_extension(path, "npy") {
        let message =
            format!("an .npy file holds one array, but the model has several outputs: {}", quoted(names(outputs)));
        let remedy = format!("give --output {}", path.with_extension("npz").display());
        return Err(Error::input(Code::Npy, message, remedy).at(path.display()));
    }
    Ok(())
}

/// A piece of an array's file.
enum Piece<'a> {
    Header { shape: &'a [usize] },
    Values(&'a [f64]),
}

fn write_as<T: AutoSerialize>(file: &mut impl Write, piece: Piece, convert: impl Fn(f64) -> T) -> io::Result<()> {
    let dtype = T::default_dtype();
    match piece {
        Piece::Header { shape } => {
            let shape: Vec<u64> = shape.iter().map(|&extent| extent as u64).collect();
            npyz::WriteOptions::new_header_only().dtype(dtype).shape(&shape).writer(file).write_header_only().map(drop)
        }
        Piece::Values(values) => {
            let writer = T::writer(&dtype).map_err(io::Error::other)?;
            values.iter().try_for_each(|&value| writer.write_one(&mut *file, &convert(value)))
        }
    }
}

/// Adds a piece to the file of an array of such elements.
fn write_npy(file: &mut impl Write, piece: Piece, element: Element) -> io::Result<()> {
    match element {
        Element::Float16 => write_as(file, piece, f16::from_f64),
        Element::Float32 => write_as(file, piece, |value| value as f32),
        Element::Float64 => write_as(file, piece, |value| value),
        Element::Int8 => write_as(file, piece, |value| value.round() as i8),
        Element::Int16 => write_as(file, piece, |value| value.round() as i16),
        Element::Int32 => write_as(file, piece, |value| value.round() as i32),
        Element::Int64 => write_as(file, piece, |value| value.round() as i64),
        Element::Uint8 => write_as(file, piece, |value| value.round() as u8),
        Element::Uint16 => write_as(file, piece, |value| value.round() as u16),
        Element::Uint32 => write_as(file, piece, |value| value.round() as u32),
        Element::Uint64 => write_as(file, piece, |value| value.round() as u64),
    }
}

/// On the disk that is to take `path`, unless that is a pipe or a device: the usual folder may lie in memory.
fn temporary_file(path: &Path) -> SpooledTempFile {
    let is_device = path.metadata().is_ok_and(|found| !found.is_file());
    let target = path.canonicalize().or_else(|_| std::path::absolute(path)).ok().filter(|_| !is_device);
    let folder = target.as_ref().and_then(|target| target.ancestors().find(|folder| folder.is_dir()));
    tempfile::spooled_tempfile_in(BYTES_IN_MEMORY, folder.map_or_else(std::env::temp_dir, Path::to_path_buf))
}

pub struct Writer<'a> {
    path: &'a Path,
    outputs: Vec<&'a ModelTensor>,
    /// The `.npy` file of each output.
    arrays: Vec<BufWriter<SpooledTempFile>>,
}

impl<'a> Writer<'a> {
    pub fn new(path: &'a Path, outputs: Vec<&'a ModelTensor>, frames: usize) -> Result<Self> {
        let mut arrays = Vec::new();
        for tensor in &outputs {
            let mut array = BufWriter::new(temporary_file(path));
            let shape = &[&[frames], tensor.shape.as_slice()].concat();
            write_npy(&mut array, Piece::Header { shape }, tensor.element).map_err(Error::file("write", path))?;
            arrays.push(array);
        }
        Ok(Self { path, outputs, arrays })
    }

    /// `frame` has the values of each output.
    pub fn add(&mut self, frame: &[Vec<f64>]) -> Result<()> {
        for ((array, tensor), values) in self.arrays.iter_mut().zip(&self.outputs).zip(frame) {
            write_npy(array, Piece::Values(values), tensor.element).map_err(Error::file("write", self.path))?;
        }
        Ok(())
    }

    /// An archive depends on nothing but its arrays, such as the time.
    fn archive(&mut self) -> io::Result<SpooledTempFile> {
        let options = SimpleFileOptions::default()
            .compression_method(CompressionMethod::Stored)
            .last_modified_time(DateTime::default())
            .system(System::Unix);
        let mut zip = ZipWriter::new(temporary_file(self.path));
        for (tensor, array) in self.outputs.iter().zip(self.arrays.drain(..)) {
            let mut array = array.into_inner()?;
            let is_large = array.stream_position()? >= u32::MAX.into();
            zip.start_file(format!("{}{MEMBER_SUFFIX}", tensor.name), options.large_file(is_large))?;
            array.rewind()?;
            io::copy(&mut array, &mut zip)?;
        }
        Ok(zip.finish()?)
    }

    fn contents(&mut self) -> io::Result<SpooledTempFile> {
        let is_archive = self.outputs.len() > 1 || has_extension(self.path, "npz");
        let mut contents = if is_archive { self.archive()? } else { self.arrays.remove(0).into_inner()? };
        contents.rewind()?;
        Ok(contents)
    }

    /// Puts the file in its place, once it has all frames.
    pub fn finish(mut self) -> Result<()> {
        let contents = self.contents().map_err(Error::file("write", self.path))?;
        output::replace_from(self.path, contents)
    }
}
