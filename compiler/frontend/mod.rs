//! ONNX to `Network`, in one walk over the graph and with no rewriting of floats.
//!
//! Each tensor is an integer stream with a layout and pending real functions (`tensor`). Operators extend
//! those (`ops`), and only a consumer that needs integers turns them into hardware (`settle`, `arrange`).

mod align;
mod arrange;
mod builder;
mod constant;
mod declared;
mod entry;
mod exit;
mod graph;
mod lattice;
mod node;
mod ops;
mod proto;
mod rank;
mod settle;
mod shape;
mod steps;
mod tensor;

use std::collections::{HashMap, HashSet};
use std::fmt::Display;
use std::path::Path;

use builder::Builder;
use constant::{Constant, Scalar};
use entry::{Entry, Lessons};
use graph::Graph;
pub use graph::data_files;
use node::Node;
use tensor::{Origin, Tensor, Value};

use crate::error::{Error, Result};
use crate::network::Network;
use crate::network::datatype::{Datatype, Element};
use crate::network::function::Function;
use crate::network::host::{InputPort, ModelTensor, OutputPort};

fn refuse(message: impl Display, remedy: impl Display) -> Error {
    Error::input("unsupported", message, remedy)
}

fn damaged(message: impl Display) -> Error {
    Error::input("damaged-model", message, "export the model again, and check it with onnx.checker")
}

#[derive(Clone, Copy, Default)]
pub struct ImportOptions {
    pub input_datatype: Option<Datatype>,
    pub top_k: Option<usize>,
    /// Makes the layers and their widths follow from the model's types, so that a retrained model gives the same.
    pub keeps_types: bool,
}

impl ImportOptions {
    /// The model's input is the raw value times `scale`.
    pub fn new(raw: Option<Datatype>, scale: Option<f64>, top_k: Option<usize>) -> Self {
        let input_datatype = raw.map(|raw| Datatype { step: raw.step * scale.unwrap_or(1.0), ..raw });
        Self { input_datatype, top_k, keeps_types: false }
    }
}

/// The network, and warnings about it.
pub fn import(path: &Path, options: &ImportOptions) -> Result<(Network, Vec<Error>)> {
    let graph = Graph::load(path)?;
    let raw = options.input_datatype.or_else(|| match graph.input.scalar {
        Scalar::Integer { signed, bits: bits @ ..=16 } => Some(Datatype::integer(signed, bits)),
        _ => graph.input.annotation.as_ref()?.parse().ok(),
    });
    let expects_images = graph.nodes.iter().any(|node| node.op_type.contains("Conv") || node.op_type.contains("Pool"));
    let mut walk = Walk { graph: &graph, constants: HashMap::new(), tensors: HashMap::new(), failed: HashSet::new() };
    let mut lessons = Lessons::default();
    loop {
        let mut builder = Builder::new(Entry::new(graph.input.shape.clone(), expects_images, lessons));
        builder.keeps_types = options.keeps_types;
        let network =
            walk.run(&mut builder, raw).and_then(|output| finish(&graph, &mut builder, &output, raw, options.top_k));
        if !builder.entry.must_start_again {
            return Ok((network?, builder.warnings));
        }
        lessons = builder.entry.lessons;
    }
}

struct Walk<'a> {
    graph: &'a Graph,
    /// Kept from one walk to the next.
    constants: HashMap<&'a str, Constant>,
    tensors: HashMap<&'a str, Tensor>,
    /// The outputs of the nodes that could not be imported, and of all that follow them.
    failed: HashSet<&'a str>,
}

impl<'a> Walk<'a> {
    fn run(&mut self, builder: &mut Builder, raw: Option<Datatype>) -> Result<Tensor> {
        let graph = self.graph;
        self.tensors.clear();
        self.failed.clear();
        let input = Tensor::over(Origin::RealInput, graph.input.shape.clone(), vec![Function::default()]);
        let input = raw.map_or(Ok(input.clone()), |datatype| builder.entry.open_raw(&input, datatype))?;
        self.tensors.insert(&graph.input.name, input);
        let last_reader: HashMap<&str, usize> = graph
            .nodes
            .iter()
            .enumerate()
            .flat_map(|(index, node)| node.input.iter().map(move |name| (name.as_str(), index)))
            .collect();
        let mut errors = Vec::new();
        for (index, proto) in graph.nodes.iter().enumerate() {
            if let Err(error) = self.visit(builder, proto) {
                self.failed.extend(proto.output.iter().map(String::as_str));
                errors.push(error.at(graph::describe(proto)));
                if builder.entry.must_start_again {
                    break;
                }
            }
            for name in proto.input.iter().filter(|name| last_reader[name.as_str()] == index) {
                self.tensors.remove(name.as_str());
            }
        }
        Error::gather(errors)?;
        self.value(&graph.output)?.tensor().cloned().map_err(|error| error.at("the model's output"))
    }

    fn value(&mut self, name: &'a str) -> Result<Value> {
        if let Some(tensor) = self.tensors.get(name) {
            return Ok(Value::Tensor(tensor.clone()));
        }
        if let Some(constant) = self.constants.get(name) {
            return Ok(Value::Constant(constant.clone()));
        }
        let stored =
            self.graph.initializers.get(name).ok_or_else(|| damaged(format!("nothing gives the tensor {name:?}")))?;
        Ok(Value::Constant(
            Constant::decode(stored, &self.graph.folder).map_err(|error| error.at(format!("constant {name:?}")))?,
        ))
    }

    fn visit(&mut self, builder: &mut Builder, proto: &'a proto::NodeProto) -> Result<()> {
        if proto.output.iter().all(|name| self.constants.contains_key(name.as_str())) {
            return Ok(());
        }
        let operator = ops::find(proto)?;
        let follows_failure = proto.input.iter().any(|name| !name.is_empty() && self.failed.contains(name.as_str()));
        let mut inputs = Vec::new();
        for name in &proto.input {
            inputs.push(
                (!name.is_empty() && !self.failed.contains(name.as_str())).then(|| self.value(name)).transpose()?,
            );
        }
        let node = Node { proto, graph: self.graph, inputs };
        if follows_failure {
            self.failed.extend(proto.output.iter().map(String::as_str));
            return ops::check_weights(&node);
        }
        builder.node = if proto.name.is_empty() { proto.output[0].clone() } else { proto.name.clone() };
        let mut outputs = operator.import(builder, &node)?.into_iter();
        for (index, name) in proto.output.iter().enumerate() {
            match outputs.next() {
                Some(Value::Constant(constant)) => drop(self.constants.insert(name, constant)),
                Some(Value::Tensor(tensor)) => {
                    drop(self.tensors.insert(name, self.ready_for_readers(builder, name, tensor)?))
                }
                None if node.output_is_used(index) => {
                    return Err(refuse(
                        format!("its output {index} ({name:?}) is not supported"),
                        "use its first output only",
                    ));
                }
                None => {}
            }
        }
        Ok(())
    }

    fn ready_for_readers(&self, builder: &mut Builder, name: &str, tensor: Tensor) -> Result<Tensor> {
        if tensor.len() == 0 {
            return Err(refuse(format!("its result has the empty shape {:?}", tensor.shape), "remove the node"));
        }
        if self.graph.readers(name).len() > 1 { builder.share(&tensor) } else { Ok(tensor) }
    }
}

fn finish(
    graph: &Graph,
    builder: &mut Builder,
    output: &Tensor,
    raw: Option<Datatype>,
    top_k: Option<usize>,
) -> Result<Network> {
    let at_output = |error: Error| error.at(format!("output {:?}", graph.output));
    let output = top_k.map_or(Ok(output.clone()), |k| builder.best_classes(output, k)).map_err(at_output)?;
    let exit = builder.exit(&output).map_err(at_output)?;
    let element = match graph.output_scalar {
        Some(scalar) if top_k.is_none() => scalar.element(),
        _ if exit.ranked => Element::Int64,
        _ => Element::Float32,
    };
    let has_batch = graph.input.shape.len() > 1;
    let frame = |shape: &[usize]| shape.strip_prefix(&[1]).filter(|_| has_batch).unwrap_or(shape).to_vec();
    let input = ModelTensor {
        name: graph.input.name.clone(),
        shape: frame(&graph.input.shape),
        element: graph.input.scalar.element(),
    };
    let tensor = ModelTensor { name: graph.output.clone(), shape: frame(&output.shape), element };
    Ok(Network {
        layers: builder.finished_layers(exit.stream),
        input: InputPort { tensor: input, raw, stages: builder.entry.stages.clone(), port: builder.entry.port },
        input_stream: builder.entry.stream.clone(),
        output: OutputPort { tensor, stages: exit.stages, port: exit.port, ranked: exit.ranked },
    })
}
