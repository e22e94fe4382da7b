//! TFLite's operators, with the arithmetic of tflite-micro's reference kernels. Each hands its sums, windows and
//! layouts to the import of an ONNX operator, in whole numbers, and adds TFLite's roundings as pending steps.

mod activation;
mod binary;
mod convert;
mod kernel;
mod layout;
mod linear;
mod lstm;
mod pool;
mod resize;
mod sigmoid16;

use kernel::Kernel;

use crate::error::{Code, Error, Result};
use crate::frontend::body::Loop;
use crate::frontend::builder::Builder;
use crate::frontend::node::Node;
use crate::frontend::proto::NodeProto;
use crate::frontend::tflite::CONVERT_AGAIN;
use crate::frontend::value::Value;
use crate::frontend::{damaged, refuse};

#[derive(Clone, Copy)]
enum Import {
    One(fn(&mut Builder, Kernel) -> Result<Value>),
    Several(fn(&mut Builder, Kernel) -> Result<Vec<Value>>),
}

use Import::{One, Several};

const OPERATORS: &[(&str, Import)] = &[
    ("QUANTIZE", One(convert::quantize)),
    ("DEQUANTIZE", One(convert::dequantize)),
    ("CONV_2D DEPTHWISE_CONV_2D", One(linear::conv)),
    ("TRANSPOSE_CONV", One(linear::transposed_conv)),
    ("FULLY_CONNECTED", One(linear::fully_connected)),
    ("BATCH_MATMUL", One(linear::batch_mat_mul)),
    ("AVERAGE_POOL_2D MAX_POOL_2D", One(pool::windowed)),
    ("MEAN SUM", One(pool::sum)),
    ("REDUCE_MAX", One(pool::greatest)),
    ("ARG_MAX ARG_MIN", One(pool::index)),
    ("ADD SUB", One(binary::add)),
    ("MUL", One(binary::multiply)),
    ("MINIMUM MAXIMUM", One(binary::extreme)),
    ("RELU", One(activation::relu)),
    ("RELU6", One(activation::relu6)),
    ("LEAKY_RELU", One(activation::leaky_relu)),
    ("PRELU", One(activation::parametric_relu)),
    ("HARD_SWISH", One(activation::hard_swish)),
    ("LOGISTIC TANH", One(activation::sigmoid)),
    ("SOFTMAX", One(activation::softmax)),
    ("RESHAPE SQUEEZE EXPAND_DIMS", One(layout::reshape)),
    ("TRANSPOSE", One(layout::transpose)),
    ("PAD PADV2 MIRROR_PAD", One(layout::pad)),
    ("CONCATENATION PACK", One(layout::join)),
    ("SPLIT SPLIT_V UNPACK", Several(layout::split)),
    ("SLICE", One(layout::slice)),
    ("STRIDED_SLICE", One(layout::strided_slice)),
    ("SPACE_TO_DEPTH DEPTH_TO_SPACE", One(layout::blocks)),
    ("RESIZE_NEAREST_NEIGHBOR", One(resize::nearest)),
    ("RESIZE_BILINEAR", One(resize::bilinear)),
];

const IN_LSTM: &[(&str, Import)] =
    &[(lstm::STEP, Several(lstm::step)), (lstm::LIMITS, One(lstm::limits)), (lstm::CODES, One(lstm::codes))];

fn find(node: &NodeProto) -> Result<Import> {
    let remedy = "docs/tflite.md lists what pleat imports; replace the layer, or cut the model ahead of it";
    let in_lstm = IN_LSTM.iter().find(|operator| operator.0 == node.op_type);
    let found =
        OPERATORS.iter().find(|operator| operator.0.split_whitespace().any(|name| name == node.op_type)).or(in_lstm);
    found.map(|operator| operator.1).ok_or_else(|| refuse("the operator is not supported", remedy))
}

/// The reader has refused the options that no kernel here reads.
pub fn check(node: &NodeProto) -> Result<()> {
    find(node).map(drop)
}

fn results(builder: &mut Builder, kernel: Kernel) -> Result<Vec<Value>> {
    let results = match find(kernel.node.proto)? {
        One(import) => vec![import(builder, kernel)?],
        Several(import) => import(builder, kernel)?,
    };
    // The kernels go by the stated shape, so with another they would compute something else.
    let stated = kernel.output_shape()?;
    match results.first().map(Value::shape) {
        Some(shape) if shape != stated => {
            Err(damaged(format!("its result has the shape {shape:?}, but the file states {stated:?}")))
        }
        _ => Ok(results),
    }
}

/// The code that TFLite shares with ONNX names ONNX's remedy for a damaged model.
fn for_tflite(mut error: Error) -> Error {
    if error.code == Code::DamagedModel {
        error.remedy = CONVERT_AGAIN.to_string();
    }
    error
}

pub fn lstm_loop(node: &Node) -> Result<Loop> {
    lstm::lstm(Kernel { node }).map_err(for_tflite)
}

pub fn import(builder: &mut Builder, node: &Node) -> Result<Vec<Value>> {
    results(builder, Kernel { node }).map_err(for_tflite)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_manual_lists_every_operator() {
        let manual = include_str!("../../../../docs/tflite.md");
        for name in super::OPERATORS
            .iter()
            .flat_map(|operator| operator.0.split_whitespace())
            .chain([crate::frontend::tflite::LSTM])
        {
            assert!(manual.contains(&format!("`{name}`")), "docs/tflite.md lacks {name}");
        }
    }
}
