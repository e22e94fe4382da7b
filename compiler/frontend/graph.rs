//! An ONNX file as a graph: the nodes that the output depends on, in an order that can be walked.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use prost::Message;

use super::constant::{Constant, Scalar};
use super::proto::{GraphProto, ModelProto, NodeProto, TensorProto, ValueInfo, lookup};
use super::{damaged, refuse, shape};
use crate::error::{Error, Result};

const QUANTIZERS: [&str; 5] = ["Quant", "IntQuant", "BipolarQuant", "QuantizeLinear", "MultiThreshold"];

/// The model's input, with a batch of one frame.
pub struct GraphInput {
    pub name: String,
    pub shape: Vec<usize>,
    pub scalar: Scalar,
    pub annotation: Option<String>,
}

pub struct Graph {
    pub nodes: Vec<NodeProto>,
    pub initializers: HashMap<String, TensorProto>,
    pub input: GraphInput,
    pub output: String,
    /// Absent where the file leaves the output's type open.
    pub output_scalar: Option<Scalar>,
    pub opset: i64,
    pub folder: PathBuf,
    readers: HashMap<String, Vec<usize>>,
}

pub fn describe(node: &NodeProto) -> String {
    match (node.name.as_str(), node.output.first()) {
        ("", Some(output)) => format!("the {} node that gives {output:?}", node.op_type.escape_debug()),
        (name, _) => format!("node {name:?} ({})", node.op_type.escape_debug()),
    }
}

/// The files that hold a model's external tensors. A model that cannot be read has none.
pub fn data_files(path: &Path) -> BTreeSet<PathBuf> {
    let model = std::fs::read(path).ok().and_then(|bytes| ModelProto::decode(bytes.as_slice()).ok());
    let graph = model.and_then(|model| model.graph).unwrap_or_default();
    let constants = graph.node.iter().flat_map(|node| &node.attribute).filter_map(|attribute| attribute.t.as_ref());
    let locations =
        graph.initializer.iter().chain(constants).filter_map(|tensor| lookup(&tensor.external_data, "location"));
    locations.map(|location| path.with_file_name("").join(location)).collect()
}

impl Graph {
    pub fn load(path: &Path) -> Result<Self> {
        let bytes = std::fs::read(path).map_err(Error::file("read", path))?;
        let not_onnx = |cause: String| damaged(format!("{} is not a whole ONNX model: {cause}", path.display()));
        let model = ModelProto::decode(bytes.as_slice()).map_err(|cause| not_onnx(cause.to_string()))?;
        let mut proto = model.graph.ok_or_else(|| not_onnx("it has no graph".to_string()))?;
        let standard = model.opset_import.iter().find(|set| matches!(set.domain.as_str(), "" | "ai.onnx"));
        let initializers: HashMap<_, _> =
            proto.initializer.drain(..).map(|tensor| (tensor.name.clone(), tensor)).collect();
        let input = only("input", proto.input.iter().filter(|input| !initializers.contains_key(&input.name)))?;
        let output = only("output", proto.output.iter())?;
        let mut graph = Self {
            nodes: needed_nodes(&proto.node, &output.name)?,
            initializers,
            input: read_input(input, &proto).map_err(|error| error.at(format!("input {:?}", input.name)))?,
            output: output.name.clone(),
            output_scalar: output.tensor_type().and_then(|kind| Scalar::from_onnx(kind.elem_type.into()).ok()),
            opset: standard.map_or(13, |set| set.version),
            folder: path.parent().unwrap_or(Path::new("")).to_path_buf(),
            readers: HashMap::new(),
        };
        graph.index_readers();
        graph.quantize_ahead_of_max_pools();
        Ok(graph)
    }

    fn index_readers(&mut self) {
        self.readers.clear();
        for (index, node) in
            self.nodes.iter().enumerate().filter(|(_, node)| !matches!(&*node.op_type, "Shape" | "Size"))
        {
            for input in &node.input {
                self.readers.entry(input.clone()).or_default().push(index);
            }
        }
    }

    /// The nodes that read a tensor's values, once for each input at which they do.
    pub fn readers(&self, tensor: &str) -> &[usize] {
        self.readers.get(tensor).map_or(&[], Vec::as_slice)
    }

    pub fn is_used(&self, tensor: &str) -> bool {
        tensor == self.output || !self.readers(tensor).is_empty()
    }

    /// Whether a tensor goes to a quantizer through nothing but activations, so that only its order matters.
    pub fn reaches_only_quantizers(&self, tensor: &str) -> bool {
        let readers = self.readers(tensor);
        let passes = |node: &NodeProto| match node.op_type.as_str() {
            "Relu" | "Clip" | "LeakyRelu" | "Identity" | "BatchNormalization" | "Transpose" => {
                node.output.iter().all(|output| self.reaches_only_quantizers(output))
            }
            op => QUANTIZERS.contains(&op),
        };
        !readers.is_empty() && readers.iter().all(|&reader| passes(&self.nodes[reader]))
    }

    /// Whether a node is a non-decreasing function of its first input that is the same for all elements.
    fn keeps_order(&self, node: &NodeProto) -> bool {
        let number = |name: &String| {
            let constant = Constant::decode(self.initializers.get(name)?, &self.folder).ok()?;
            (constant.values.len() == 1).then(|| constant.values[0])
        };
        let numbers: Option<Vec<f64>> = node.input.iter().skip(1).filter(|name| !name.is_empty()).map(number).collect();
        numbers.is_some_and(|numbers| match node.op_type.as_str() {
            "Relu" | "Clip" | "Sigmoid" | "Tanh" => true,
            "Quant" | "IntQuant" | "BipolarQuant" | "QuantizeLinear" => {
                numbers.first().is_some_and(|&scale| scale > 0.0)
            }
            _ => false,
        })
    }

    /// A maximum commutes with a non-decreasing function, and a pool of codes is far narrower than one of sums.
    fn quantize_ahead_of_max_pools(&mut self) {
        for pool in (0..self.nodes.len()).rev() {
            if self.nodes[pool].op_type != "MaxPool" || self.nodes[pool].input.is_empty() {
                continue;
            }
            let mut chain = vec![pool];
            let mut last = pool;
            while !QUANTIZERS.contains(&self.nodes[last].op_type.as_str())
                && let [output] = &self.nodes[last].output[..]
                && let [next] = *self.readers(output)
                && self.nodes[next].output.len() == 1
                && self.nodes[next].input[0] == *output
                && self.keeps_order(&self.nodes[next])
            {
                chain.push(next);
                last = next;
            }
            if QUANTIZERS.contains(&self.nodes[last].op_type.as_str()) && !self.shape_is_read(&chain) {
                for pair in chain.windows(2) {
                    let (mut first, mut second) = (self.nodes[pair[0]].clone(), self.nodes[pair[1]].clone());
                    std::mem::swap(&mut first.input[0], &mut second.input[0]);
                    std::mem::swap(&mut first.output, &mut second.output);
                    (self.nodes[pair[0]], self.nodes[pair[1]]) = (second, first);
                }
                self.index_readers();
            }
        }
    }

    /// Whether a Shape node looks at a tensor inside the chain, whose shape would change if the pool moved.
    fn shape_is_read(&self, chain: &[usize]) -> bool {
        let inner = &chain[..chain.len() - 1];
        let uses = |tensor: &String| self.nodes.iter().filter(|node| node.input.contains(tensor)).count();
        inner.iter().any(|&node| uses(&self.nodes[node].output[0]) > 1)
    }
}

fn only<'a>(role: &str, tensors: impl Iterator<Item = &'a ValueInfo>) -> Result<&'a ValueInfo> {
    match tensors.collect::<Vec<_>>()[..] {
        [tensor] => Ok(tensor),
        ref tensors => {
            let names: Vec<&str> = tensors.iter().map(|tensor| tensor.name.as_str()).collect();
            let message =
                format!("the model has {} {role}s {names:?}, but the accelerator has one {role} stream", names.len());
            Err(refuse(
                message,
                format!("export the model with one {role}; Concat and Split can pack several into one"),
            ))
        }
    }
}

fn read_input(input: &ValueInfo, graph: &GraphProto) -> Result<GraphInput> {
    let open = || refuse("its shape is not fixed", "export the model with fixed sizes on all axes but the batch");
    let kind = input.tensor_type().ok_or_else(open)?;
    let dims = &kind.shape.as_ref().ok_or_else(open)?.dim;
    let mut extents: Vec<Option<i64>> = dims.iter().map(|dim| dim.dim_value.filter(|&extent| extent > 0)).collect();
    if extents.len() > 1 {
        extents[0] = Some(1);
    }
    let annotation = graph.quantization_annotation.iter().find(|annotation| annotation.tensor_name == input.name);
    Ok(GraphInput {
        name: input.name.clone(),
        shape: shape::extents(&extents.into_iter().collect::<Option<Vec<_>>>().ok_or_else(open)?)?,
        scalar: Scalar::from_onnx(kind.elem_type.into())?,
        annotation: annotation.and_then(|annotation| lookup(&annotation.entries, "finn_datatype")).map(str::to_string),
    })
}

/// The nodes that `output` depends on, in the file's order as far as that puts producers first.
fn needed_nodes(nodes: &[NodeProto], output: &str) -> Result<Vec<NodeProto>> {
    let mut producers: HashMap<&str, usize> = HashMap::new();
    for (index, node) in nodes.iter().enumerate() {
        for name in node.output.iter().filter(|name| !name.is_empty()) {
            if producers.insert(name, index).is_some() {
                return Err(damaged(format!("two nodes give the tensor {name:?}")));
            }
        }
    }
    let feeders = |node: usize| nodes[node].input.iter().filter_map(|name| producers.get(name.as_str()).copied());
    let mut needed = vec![false; nodes.len()];
    let mut pending: Vec<usize> = producers.get(output).copied().into_iter().collect();
    while let Some(node) = pending.pop() {
        if !std::mem::replace(&mut needed[node], true) {
            pending.extend(feeders(node));
        }
    }
    let (mut placed, mut waiting) = (vec![false; nodes.len()], vec![false; nodes.len()]);
    let mut order = Vec::new();
    pending = (0..nodes.len()).rev().filter(|&node| needed[node]).collect();
    while let Some(&node) = pending.last() {
        match feeders(node).find(|&feeder| !placed[feeder]) {
            Some(feeder) if waiting[feeder] => {
                return Err(damaged(format!("{} is part of a loop", describe(&nodes[node]))));
            }
            Some(feeder) => {
                waiting[node] = true;
                pending.push(feeder);
            }
            None => {
                pending.pop();
                if !std::mem::replace(&mut placed[node], true) {
                    order.push(nodes[node].clone());
                }
            }
        }
    }
    Ok(order)
}
