//! Devices: what each holds, and the shapes of its family's cells.

use std::iter::Sum;
use std::ops::{Add, Mul};
use std::sync::LazyLock;

use serde::Deserialize;

use crate::error::{Error, Result, suggest};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Family {
    Ice40,
    Ecp5,
    Xc7,
    Xcup,
}

impl Family {
    pub fn is_amd(self) -> bool {
        matches!(self, Self::Xc7 | Self::Xcup)
    }

    pub fn lut_inputs(self) -> u32 {
        if self.is_amd() { 6 } else { 4 }
    }

    /// The (depth, width) settings of one block RAM, the widest last.
    pub fn block_shapes(self) -> &'static [(usize, usize)] {
        match self {
            Self::Ice40 => &[(2048, 2), (1024, 4), (512, 8), (256, 16)],
            _ => &[(16384, 1), (8192, 2), (4096, 4), (2048, 9), (1024, 18), (512, 36)],
        }
    }

    pub fn block_bits(self) -> usize {
        self.block_shapes().last().map_or(0, |(depth, width)| depth * width)
    }

    /// The operand widths of one hard multiplier, the wider first.
    pub fn multiplier_bits(self) -> (u32, u32) {
        match self {
            Self::Ice40 => (16, 16),
            Self::Ecp5 => (18, 18),
            Self::Xc7 => (25, 18),
            Self::Xcup => (27, 18),
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
pub struct Resources {
    pub lut: f64,
    pub ff: f64,
    pub bram: f64,
    pub uram: f64,
    pub dsp: f64,
    /// The bits that are stored in the block RAM.
    #[serde(skip)]
    pub bram_bits: f64,
}

impl Resources {
    pub fn logic(lut: f64, ff: f64) -> Self {
        Self { lut, ff, ..Self::default() }
    }

    pub fn named(&self) -> [(&'static str, f64); 5] {
        [("LUT", self.lut), ("FF", self.ff), ("BRAM", self.bram), ("URAM", self.uram), ("DSP", self.dsp)]
    }
}

impl Add for Resources {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            lut: self.lut + other.lut,
            ff: self.ff + other.ff,
            bram: self.bram + other.bram,
            uram: self.uram + other.uram,
            dsp: self.dsp + other.dsp,
            bram_bits: self.bram_bits + other.bram_bits,
        }
    }
}

impl Mul<usize> for Resources {
    type Output = Self;

    fn mul(self, copies: usize) -> Self {
        let copies = copies as f64;
        Self {
            lut: self.lut * copies,
            ff: self.ff * copies,
            bram: self.bram * copies,
            uram: self.uram * copies,
            dsp: self.dsp * copies,
            bram_bits: self.bram_bits * copies,
        }
    }
}

impl Sum for Resources {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), Add::add)
    }
}

#[derive(Debug, Deserialize)]
pub struct Device {
    pub name: String,
    pub family: Family,
    /// Present, like `package`, for the devices that nextpnr routes.
    pub part: Option<String>,
    pub package: Option<String>,
    pub capacity: Resources,
}

static DEVICES: LazyLock<Vec<Device>> =
    LazyLock::new(|| serde_saphyr::from_str(include_str!("devices.yaml")).expect("the device list is valid"));

impl Device {
    pub fn named(name: &str) -> Result<&'static Device> {
        DEVICES.iter().find(|device| device.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            let remedy = suggest(name, DEVICES.iter().map(|device| device.name.as_str()));
            Error::input("device", format!("unknown device `{name}`"), remedy)
        })
    }

    /// One figure, in LUTs, for comparing two ways to build the same thing.
    pub fn price(&self, used: Resources) -> f64 {
        // Hard blocks are priced below their share of the device, since they otherwise lie idle.
        let block = 0.4 * self.capacity.lut / self.capacity.bram;
        used.lut + 0.25 * used.ff + block * used.bram + 50.0 * used.dsp
    }

    /// Each resource of which `used` needs more than there is.
    pub fn shortages(&self, used: Resources) -> Vec<String> {
        (used.named().into_iter().zip(self.capacity.named()))
            .filter(|((_, needed), (_, present))| needed.round() > *present)
            .map(|((name, needed), (_, present))| format!("{needed:.0} {name} of {present}"))
            .collect()
    }
}
