//! Changes to a model that leave it a valid protobuf message, and so reach the operators.

use fastrand::Rng;
use onnx_protobuf::attribute_proto::AttributeType;
use onnx_protobuf::{AttributeProto, GraphProto, ModelProto, NodeProto, TensorProto};

use crate::support::net::FLOAT;
use crate::support::operators::QONNX;

/// Each is small or past a limit. Sizes in between are valid, and merely slow.
const WHOLE: [i64; 16] = [0, 0, 1, 1, 2, 2, 3, 4, 7, -1, -1, -2, 1 << 31, 1 << 32, i64::MAX, i64::MIN];
const REAL: [f32; 16] =
    [0.0, -0.0, 1.0, -1.0, 0.5, 2.0, 17.0, 33.0, 64.0, 1e-45, 1e-20, 1e12, f32::MAX, f32::MIN, f32::INFINITY, f32::NAN];
const ATTRIBUTES: &str = "allowzero alpha auto_pad axes axis beta block_size blocksize ceil_mode channels_last \
    count_include_pad data_layout dilations epsilon group k keepdims kernel_shape largest mode narrow output_dtype \
    output_padding output_shape pads perm rounding_mode signed split strides to transA transB";
const WORDS: &str = "SAME_UPPER SAME_LOWER VALID NHWC NC FLOOR UP CRD reflect wrap edge nearest";

fn word(words: &str, random: &mut Rng) -> String {
    random.choice(words.split_whitespace().collect::<Vec<_>>()).unwrap().to_string()
}

fn any_operator(random: &mut Rng) -> String {
    let quoted = include_str!("../../../docs/operators.md").split('`').skip(1).step_by(2);
    random.choice(quoted.filter(|word| word.starts_with(char::is_uppercase)).collect::<Vec<_>>()).unwrap().to_string()
}

fn change_list<T: Clone>(list: &mut Vec<T>, value: T, random: &mut Rng) {
    let at = random.usize(..list.len().max(1));
    match random.u8(..8) {
        _ if list.is_empty() => list.push(value),
        0 => drop(list.remove(at)),
        1 => list.push(value),
        2 => list.swap(0, at),
        3 => list.fill(value),
        _ => list[at] = value,
    }
}

fn change_attribute(attribute: &mut AttributeProto, random: &mut Rng) {
    let whole = random.choice(WHOLE).unwrap();
    match attribute.type_.enum_value_or_default() {
        AttributeType::INTS => change_list(&mut attribute.ints, whole, random),
        AttributeType::FLOAT => attribute.f = random.choice(REAL).unwrap(),
        AttributeType::STRING => attribute.s = word(WORDS, random).into(),
        _ => attribute.i = whole,
    }
}

fn new_attribute(random: &mut Rng) -> AttributeProto {
    use AttributeType::{FLOAT, INT, INTS, STRING};
    let (name, type_) = (word(ATTRIBUTES, random), random.choice([INT, INT, INTS, FLOAT, STRING]).unwrap().into());
    let mut attribute = AttributeProto { name, type_, ..Default::default() };
    (0..random.u8(..5)).for_each(|_| change_attribute(&mut attribute, random));
    attribute
}

fn change_node(node: &mut NodeProto, tensor: String, random: &mut Rng) {
    match random.u8(..10) {
        0..=2 => change_list(&mut node.input, tensor, random),
        3 => change_list(&mut node.output, tensor, random),
        4 => node.attribute.push(new_attribute(random)),
        5 if !node.attribute.is_empty() => drop(node.attribute.remove(random.usize(..node.attribute.len()))),
        _ => random.choice(&mut node.attribute).into_iter().for_each(|attribute| change_attribute(attribute, random)),
    }
}

fn change_constant(tensor: &mut TensorProto, random: &mut Rng) {
    let (whole, real) = (random.choice(WHOLE).unwrap(), random.choice(REAL).unwrap());
    match random.u8(..10) {
        0 => tensor.data_type = random.i32(0..25),
        1 => change_list(&mut tensor.dims, whole, random),
        2 => tensor.dims.insert(random.usize(..=tensor.dims.len()), 1),
        3 => *tensor = TensorProto { name: tensor.name.clone(), dims: vec![0], data_type: FLOAT, ..Default::default() },
        _ => {
            let changes_all = random.bool();
            let mut floats =
                if tensor.data_type == FLOAT { tensor.raw_data.chunks_exact_mut(4).collect() } else { vec![] };
            random.shuffle(&mut floats);
            for bytes in floats.into_iter().take(if changes_all { usize::MAX } else { 1 }) {
                bytes.copy_from_slice(&real.to_le_bytes());
            }
            random.choice(&mut tensor.int64_data).into_iter().for_each(|value| *value = whole);
            random.choice(&mut tensor.int32_data).into_iter().for_each(|value| *value = whole as i32);
        }
    }
}

/// Puts any operator behind a node, with any constants as its other inputs.
fn insert_node(graph: &mut GraphProto, at: usize, random: &mut Rng) {
    let Some(output) = graph.node[at].output.first_mut() else { return };
    let inner = format!("{output}_{}", random.u32(..));
    let (op_type, output) = (any_operator(random), vec![std::mem::replace(output, inner.clone())]);
    let mut input = vec![inner];
    for _ in 0..random.choice([0, 0, 1, 1, 1, 2, 3, 4]).unwrap() {
        let name = format!("list_{}", random.u32(..));
        let int64_data: Vec<i64> =
            (0..random.usize(..5)).map(|_| random.choice(&WHOLE[..13]).copied().unwrap()).collect();
        let dims = vec![int64_data.len() as i64];
        graph.initializer.push(TensorProto { name, dims, int64_data, data_type: 7, ..Default::default() });
        let choice = if random.bool() { graph.initializer.last() } else { random.choice(&graph.initializer) };
        input.push(if random.u8(..6) == 0 { input[0].clone() } else { choice.unwrap().name.clone() });
    }
    let domain = if random.u8(..20) == 0 { QONNX } else { "" }.to_string();
    graph.node.insert(at + 1, NodeProto { op_type, domain, input, output, ..Default::default() });
}

pub fn change(model: &mut ModelProto, random: &mut Rng) {
    let graph = model.graph.as_mut().unwrap();
    let names = graph.node.iter().flat_map(|node| node.input.iter().chain(&node.output)).cloned();
    let tensor = random.choice(names.chain([String::new()]).collect::<Vec<_>>()).unwrap();
    let (at, whole) = (random.usize(..graph.node.len()), random.choice(WHOLE).unwrap());
    match random.u8(..20) {
        0..=4 => change_node(&mut graph.node[at], tensor, random),
        5..=10 => change_constant(random.choice(&mut graph.initializer).unwrap(), random),
        11..=15 => insert_node(graph, at, random),
        16 => (graph.node[at].op_type, graph.node[at].attribute) = (any_operator(random), Vec::new()),
        17 => (graph.output[0].name, model.opset_import[0].version) = (tensor, random.i64(0..25)),
        18 => graph.input[0].type_.as_mut().unwrap().mut_tensor_type().elem_type = random.i32(0..25),
        _ => {
            let mut extent = onnx_protobuf::tensor_shape_proto::Dimension::new();
            extent.set_dim_value(whole);
            let shape = &mut graph.input[0].type_.as_mut().unwrap().mut_tensor_type().shape;
            change_list(&mut shape.mut_or_insert_default().dim, extent, random);
        }
    }
}
