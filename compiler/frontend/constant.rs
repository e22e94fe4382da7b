//! Constant tensors, and the forms in which ONNX stores them.

use std::path::Path;
use std::rc::Rc;

use half::{bf16, f16};

use super::minifloat::Minifloat;
use super::proto::TensorProto;
use super::{damaged, file, refuse, shape};
use crate::error::Result;
use crate::integer::weight_set::WeightSet;
use crate::limits::{GROWN_CONSTANT, STORED_CONSTANT};
use crate::network::datatype::Element;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scalar {
    Float {
        bits: u32,
    },
    BrainFloat,
    Minifloat(Minifloat),
    /// Eight bits of exponent and no others, as the scales of blocks have.
    PowerOfTwo,
    Integer {
        signed: bool,
        bits: u32,
    },
    Bool,
}

impl Scalar {
    pub const FLOAT: Self = Self::Float { bits: 32 };
    pub const INDEX: Self = Self::Integer { signed: true, bits: 64 };

    pub fn from_onnx(data_type: i64) -> Result<Self> {
        let integer = |signed, bits| Self::Integer { signed, bits };
        Ok(match data_type {
            1 => Self::FLOAT,
            2 => integer(false, 8),
            3 => integer(true, 8),
            4 => integer(false, 16),
            5 => integer(true, 16),
            6 => integer(true, 32),
            7 => Self::INDEX,
            9 => Self::Bool,
            10 => Self::Float { bits: 16 },
            11 => Self::Float { bits: 64 },
            12 => integer(false, 32),
            13 => integer(false, 64),
            16 => Self::BrainFloat,
            17 => Self::Minifloat(Minifloat::E4M3),
            18 => Self::Minifloat(Minifloat::E4M3_FNUZ),
            19 => Self::Minifloat(Minifloat::E5M2),
            20 => Self::Minifloat(Minifloat::E5M2_FNUZ),
            21 => integer(false, 4),
            22 => integer(true, 4),
            23 => Self::Minifloat(Minifloat::E2M1),
            24 => Self::PowerOfTwo,
            25 => integer(false, 2),
            26 => integer(true, 2),
            _ => {
                let remedy = "use integers of 2 to 64 bits, or floats of 4, 8, 16, 32 or 64 bits";
                return Err(refuse(format!("ONNX element type {data_type} is not supported"), remedy));
            }
        })
    }

    /// The least and the greatest value of an integer type.
    pub fn limits(self) -> Option<(f64, f64)> {
        let Self::Integer { signed, bits } = self else { return None };
        let low = if signed { -2f64.powi(bits as i32 - 1) } else { 0.0 };
        Some((low, low + 2f64.powi(bits as i32) - 1.0))
    }

    /// The type of an .npy file that holds such values.
    pub fn element(self) -> Element {
        match self {
            Self::Float { bits: 16 } => Element::Float16,
            Self::Float { bits: 64 } => Element::Float64,
            Self::Float { .. } | Self::BrainFloat | Self::Minifloat(_) | Self::PowerOfTwo => Element::Float32,
            Self::Integer { signed: true, bits: ..=8 } => Element::Int8,
            Self::Integer { signed: true, bits: 16 } => Element::Int16,
            Self::Integer { signed: true, bits: 32 } => Element::Int32,
            Self::Integer { signed: true, .. } => Element::Int64,
            Self::Integer { bits: ..=8, .. } | Self::Bool => Element::Uint8,
            Self::Integer { bits: 16, .. } => Element::Uint16,
            Self::Integer { bits: 32, .. } => Element::Uint32,
            Self::Integer { .. } => Element::Uint64,
        }
    }

    fn bits(self) -> u32 {
        match self {
            Self::Float { bits } | Self::Integer { bits, .. } => bits,
            Self::BrainFloat => 16,
            Self::Minifloat(format) => format.bits(),
            Self::Bool | Self::PowerOfTwo => 8,
        }
    }

    /// The value of the low bits of `word`.
    fn decode(self, word: u64) -> f64 {
        let unused = 64 - self.bits();
        match self {
            Self::Float { bits: 16 } => f16::from_bits(word as u16).into(),
            Self::Float { bits: 32 } => f32::from_bits(word as u32).into(),
            Self::Float { .. } => f64::from_bits(word),
            Self::BrainFloat => bf16::from_bits(word as u16).into(),
            Self::Minifloat(format) => format.decode(word),
            Self::PowerOfTwo if word as u8 == u8::MAX => f64::NAN,
            Self::PowerOfTwo => 2f64.powi(i32::from(word as u8) - 127),
            Self::Integer { signed: true, .. } => ((word << unused) as i64 >> unused) as f64,
            Self::Integer { .. } | Self::Bool => (word << unused >> unused) as f64,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Constant {
    pub shape: Vec<usize>,
    pub values: Rc<Vec<f64>>,
    pub scalar: Scalar,
    /// The whole numbers that its quantizer allows, of which the values are multiples.
    pub declared: Option<WeightSet>,
}

impl Constant {
    pub fn new(shape: Vec<usize>, values: Vec<f64>, scalar: Scalar) -> Self {
        Self { shape, values: Rc::new(values), scalar, declared: None }
    }

    pub fn single(value: f64) -> Self {
        Self::new(Vec::new(), vec![value], Scalar::FLOAT)
    }

    pub fn list(values: Vec<f64>, scalar: Scalar) -> Self {
        Self::new(vec![values.len()], values, scalar)
    }

    pub fn integers(&self) -> Vec<i64> {
        self.values.iter().map(|&value| value as i64).collect()
    }

    /// The values as a list along `axis` of a tensor of `rank`, ready to broadcast.
    pub fn along(&self, axis: usize, rank: usize) -> Self {
        let shape = (0..rank).map(|other| if other == axis { self.values.len() } else { 1 }).collect();
        Self { shape, ..self.clone() }
    }

    /// The values, broadcast to `extents`.
    pub fn spread(&self, extents: &[usize]) -> Vec<f64> {
        if self.shape == extents {
            return self.values.to_vec();
        }
        shape::broadcast_indices(&self.shape, extents).pick(&self.values)
    }

    /// Keeps a small file from asking for a huge constant, which is to have these `extents` and be made of `sources`.
    pub fn check_growth<'a>(extents: &[usize], sources: impl IntoIterator<Item = &'a Self>) -> Result<()> {
        let count = shape::size(extents)?;
        let given = sources.into_iter().map(|source| source.values.len()).sum();
        if count > given { GROWN_CONSTANT.check(count) } else { STORED_CONSTANT.check(count) }
    }

    /// Reads a tensor that is stored in the file `model`, or beside it.
    pub fn decode(proto: &TensorProto, model: &Path) -> Result<Self> {
        let scalar = Scalar::from_onnx(proto.data_type.into())?;
        let shape = shape::extents(&proto.dims)?;
        let count = shape::size(&shape)?;
        STORED_CONSTANT.check(count)?;
        let byte_count = (count * scalar.bits() as usize).div_ceil(8);
        let external = if proto.is_external() { file::external_data(proto, model, byte_count)? } else { Vec::new() };
        let bytes = if external.is_empty() { &proto.raw_data } else { &external };
        let mut words: Vec<u64> = (bytes.chunks_exact(scalar.bits().div_ceil(8) as usize))
            .map(|bytes| bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)))
            .chain(proto.float_data.iter().map(|value| value.to_bits().into()))
            .chain(proto.double_data.iter().map(|value| value.to_bits()))
            .chain(proto.int32_data.iter().map(|&value| value as u64))
            .chain(proto.int64_data.iter().map(|&value| value as u64))
            .chain(proto.uint64_data.iter().copied())
            .collect();
        if scalar.bits() < 8 && words.len() == byte_count {
            let fields = |&byte: &u64| (0..8).step_by(scalar.bits() as usize).map(move |start| byte >> start);
            words = words.iter().flat_map(fields).take(count).collect();
        }
        if words.len() != count {
            return Err(damaged(format!("it holds {} values, but its shape {shape:?} needs {count}", words.len())));
        }
        let values: Vec<f64> = words.into_iter().map(|word| scalar.decode(word)).collect();
        if let Some(at) = values.iter().position(|value| value.is_nan()) {
            return Err(damaged(format!("its element {at} is NaN, as after a training run that has diverged")));
        }
        Ok(Self::new(shape, values, scalar))
    }
}
