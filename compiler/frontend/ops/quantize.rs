//! Quantizers of every dialect, as steps of a pending function.

use crate::error::Result;
use crate::frontend::constant::{Constant, Scalar};
use crate::frontend::integers::result_type;
use crate::frontend::node::{Node, unsupported_value};
use crate::frontend::value::Value;
use crate::frontend::{damaged, refuse, shape};
use crate::limits::STORED_CONSTANT;
use crate::network::function::{Rounding, Step};

pub fn rounding(node: &Node, default: &str) -> Result<Rounding> {
    Ok(match node.text("rounding_mode", default)?.to_uppercase().as_str() {
        "ROUND" | "HALF_EVEN" => Rounding::HalfEven,
        "HALF_UP" => Rounding::HalfUp,
        "HALF_DOWN" => Rounding::HalfDown,
        "CEIL" => Rounding::Ceil,
        "FLOOR" => Rounding::Floor,
        "UP" => Rounding::Up,
        "DOWN" => Rounding::Down,
        other => {
            return Err(unsupported_value(
                "rounding_mode",
                other,
                "ROUND, HALF_EVEN, HALF_UP, HALF_DOWN, CEIL, FLOOR, UP or DOWN",
            ));
        }
    })
}

/// Rounds to the integers of a QONNX type.
fn to_levels(mode: Rounding, bits: f64, signed: bool, narrow: bool) -> Result<Step> {
    if bits.fract() != 0.0 || !(1.0..=64.0).contains(&bits) {
        return Err(refuse(format!("its bit width is {bits}"), "use a whole number of bits from 1 to 64"));
    }
    let count = bits.exp2();
    let narrow = f64::from(u8::from(narrow));
    Ok(if signed {
        Step::round(mode, narrow - count / 2.0, count / 2.0 - 1.0)
    } else {
        Step::round(mode, 0.0, count - 1.0 - narrow)
    })
}

fn sign() -> [Step; 2] {
    [Step::Count(vec![0.0]), Step::affine(2.0, -1.0)]
}

pub fn scaled_down(scale: f64, zero_point: f64) -> Result<Step> {
    if scale == 0.0 || !scale.is_finite() {
        return Err(damaged(format!("its scale is {scale}")));
    }
    Ok(Step::affine(1.0 / scale, zero_point))
}

/// Two steps, so that a constant's zero point cancels exactly.
fn scaled_up(scale: f64, zero_point: f64) -> [Step; 2] {
    [Step::affine(1.0, -zero_point), Step::affine(scale, 0.0)]
}

pub fn quant(node: &Node) -> Result<Value> {
    let signed = node.flag("signed", true)?;
    let narrow = node.flag("narrow", false)?;
    let mode = rounding(node, "ROUND")?;
    node.input(0)?.mapped(&[node.constant(1)?, node.constant(2)?, node.constant(3)?], |numbers| {
        let scale = numbers[0];
        let zero_point = numbers[1];
        let bits = numbers[2];
        let levels = if signed && bits == 1.0 { sign().to_vec() } else { vec![to_levels(mode, bits, signed, narrow)?] };
        Ok([scaled_down(scale, zero_point)?].into_iter().chain(levels).chain(scaled_up(scale, zero_point)).collect())
    })
}

pub fn bipolar_quant(node: &Node) -> Result<Value> {
    node.input(0)?
        .mapped(&[node.constant(1)?], |scale| Ok(sign().into_iter().chain([Step::affine(scale[0], 0.0)]).collect()))
}

pub fn trunc(node: &Node) -> Result<Value> {
    let signed = node.flag("signed", true)?;
    let narrow = node.flag("narrow", false)?;
    let mode = rounding(node, "FLOOR")?;
    let parameters = (1..node.inputs.len().max(5)).map(|index| node.constant(index)).collect::<Result<Vec<_>>>()?;
    node.input(0)?.mapped(&parameters, |numbers| {
        let scale = numbers[0];
        let zero_point = numbers[1];
        let (divisor, levels, back) = match numbers[2..] {
            [from_bits, to_bits] => {
                ((from_bits - to_bits).exp2(), Step::round(mode, f64::MIN, f64::MAX), scaled_up(scale, zero_point))
            }
            [_, out_scale, bits] => {
                let divisor = Rounding::HalfEven.apply((out_scale / scale).log2()).exp2();
                (divisor, to_levels(mode, bits, signed, narrow)?, scaled_up(out_scale, zero_point / divisor))
            }
            _ => return Err(damaged("it has more than six inputs")),
        };
        let whole = Step::round(Rounding::HalfEven, f64::MIN, f64::MAX);
        Ok([scaled_down(scale, zero_point)?, whole, Step::affine(1.0 / divisor, 0.0), levels]
            .into_iter()
            .chain(back)
            .collect())
    })
}

fn threshold_axis(node: &Node, extents: &[usize], rows: usize) -> Result<usize> {
    let layout = node.text("data_layout", "")?;
    match (layout.find('C'), extents) {
        // Files of older versions say NCHW for every rank.
        (Some(_), _) if layout.ends_with('C') => shape::axis(-1, extents.len()),
        (Some(axis), _) => shape::axis(axis as i64, extents.len()),
        (None, &[_, middle, last]) if middle == rows && last == rows => Err(refuse(
            "versions of qonnx disagree on the channel axis of a tensor of rank 3",
            "set the attribute `data_layout` to NCW or NWC",
        )),
        (None, &[_, _, last]) if last == rows => Ok(2),
        (None, _) => shape::axis(1, extents.len()),
    }
}

pub fn multi_threshold(node: &Node) -> Result<Value> {
    let data = node.input(0)?;
    let thresholds = node.constant(1)?;
    let [rows, steps] = thresholds.shape[..] else {
        return Err(damaged(format!("its thresholds have the shape {:?}, not channels by steps", thresholds.shape)));
    };
    let mut row_numbers = Constant::single(0.0);
    if rows != 1 {
        let numbers = Constant::list((0..rows).map(|row| row as f64).collect(), Scalar::INDEX);
        row_numbers = numbers.along(threshold_axis(node, data.shape(), rows)?, data.rank());
    }
    let output = Step::affine(node.float("out_scale", 1.0)?, node.float("out_bias", 0.0)?);
    data.mapped(&[&row_numbers], |row| {
        let row = &thresholds.values[row[0] as usize * steps..][..steps];
        let mut row: Vec<f64> = row.iter().map(|threshold| threshold.clamp(f64::MIN, f64::MAX)).collect();
        row.sort_by(f64::total_cmp);
        Ok(vec![Step::Count(row), output.clone()])
    })
}

/// A scale and a zero point, shaped to broadcast against their tensor.
pub struct Quantization {
    scale: Constant,
    zero_point: Constant,
}

impl Quantization {
    /// Reads the scale at input `first` and the zero point after it. Lists run along `axis` of `data`.
    pub fn read(node: &Node, first: usize, data: &Value, axis: i64) -> Result<Self> {
        let block = node.int("block_size", 0)?;
        let spread = |constant: Constant| -> Result<Constant> {
            if constant.values.len() == 1 {
                return Ok(Constant { shape: Vec::new(), ..constant });
            }
            let axis = shape::axis(axis, data.rank())?;
            if block <= 0 {
                return Ok(constant.along(axis, data.rank()));
            }
            if constant.shape.len() != data.rank()
                || constant.shape[axis] != data.shape()[axis].div_ceil(block as usize)
            {
                return Err(damaged(format!("scales of shape {:?} do not suit blocks of {block}", constant.shape)));
            }
            let mut coordinates = shape::whole(&constant.shape);
            coordinates[axis] = (0..data.shape()[axis]).map(|at| at / block as usize).collect();
            let extents: Vec<usize> = coordinates.iter().map(Vec::len).collect();
            STORED_CONSTANT.check(shape::size(&extents)?)?;
            let values = shape::selection(&constant.shape, &coordinates).pick(&constant.values);
            Ok(Constant::new(extents, values, constant.scalar))
        };
        Ok(Self {
            scale: spread(node.constant(first)?.clone())?,
            zero_point: spread(node.constant_or(first + 1, 0.0)?)?,
        })
    }

    pub fn dequantize(&self, data: &Value) -> Result<Value> {
        let real =
            data.mapped(&[&self.scale, &self.zero_point], |numbers| Ok(scaled_up(numbers[0], numbers[1]).to_vec()))?;
        Ok(match real {
            Value::Constant(constant) => Value::Constant(Constant { scalar: Scalar::FLOAT, ..constant }),
            tensor => tensor,
        })
    }

    pub fn divide_by_scale(&self, data: &Value) -> Result<Value> {
        data.mapped(&[&self.scale], |scale| Ok(vec![scaled_down(scale[0], 0.0)?]))
    }

    /// The zero point's type gives the range; without one, `fallback` does.
    pub fn quantize(&self, data: &Value, fallback: Scalar) -> Result<Value> {
        let scalar = if self.zero_point.scalar.limits().is_some() { self.zero_point.scalar } else { fallback };
        let (low, high) = scalar
            .limits()
            .ok_or_else(|| refuse("it quantizes to a float type that it is not defined for", "quantize to integers"))?;
        let codes = data.mapped(&[&self.scale, &self.zero_point], |numbers| {
            Ok(vec![
                scaled_down(numbers[0], 0.0)?,
                Step::Round { mode: Rounding::HalfEven, zero_point: numbers[1], low, high },
            ])
        })?;
        Ok(match codes {
            Value::Constant(constant) => Value::Constant(Constant { scalar, ..constant }),
            tensor => tensor,
        })
    }
}

pub fn quantize_linear(node: &Node) -> Result<Value> {
    let data = node.input(0)?;
    Quantization::read(node, 1, data, node.int("axis", 1)?)?.quantize(data, result_type(node, 0)?)
}

pub fn dequantize_linear(node: &Node) -> Result<Value> {
    let data = node.input(0)?;
    Quantization::read(node, 1, data, node.int("axis", 1)?)?.dequantize(data)
}
