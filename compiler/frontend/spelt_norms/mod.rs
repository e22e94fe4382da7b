//! Finds the norms that a model spells out, by what their nodes compute.
//!
//! From each tensor with several readers on, the nodes are evaluated as polynomials. A node whose result comes to
//! `gain · (x − mean) / root + bias` stands for the whole norm, in whatever order the exporter has written it.

mod polynomial;

use std::collections::{BTreeSet, HashMap};

use super::builder::Builder;
use super::constant::{Constant, Scalar};
use super::graph::{Graph, SpeltNorm};
use super::integers::result_type;
use super::node::Node;
use super::value::Value;
use super::walk::Walk;
use super::{batch, ops, shape};
use crate::error::{Code, Result};
use polynomial::Polynomial;

/// The evaluation from one tensor `x` on.
struct Trial<'a> {
    /// That of `x`.
    shape: &'a [usize],
    known: HashMap<&'a str, Polynomial>,
}

fn is_float(scalar: Scalar) -> bool {
    matches!(scalar, Scalar::Float { .. } | Scalar::BrainFloat)
}

fn is_zero(constant: &Constant) -> bool {
    constant.values.iter().all(|&value| value == 0.0)
}

impl Trial<'_> {
    fn operand(&self, node: &Node, index: usize) -> Option<Polynomial> {
        match node.input(index).ok()? {
            Value::Constant(constant) => Some(Polynomial::constant(constant.clone())),
            _ => self.known.get(node.proto.input[index].as_str()).filter(|_| is_float(node.input_type(index))).cloned(),
        }
    }

    /// Whether a tensor of this shape broadcasts against `x` with each mean at its own elements.
    fn is_aligned(&self, polynomial: &Polynomial, extents: &[usize]) -> bool {
        let Some(added) = self.shape.len().checked_sub(extents.len()) else { return false };
        let extents = [&vec![1; added], extents].concat();
        let is_reduced = |axis: usize| polynomial.axes.as_ref().is_some_and(|axes| axes.contains(&axis));
        extents == self.shape
            || (0..extents.len()).all(|axis| extents[axis] == if is_reduced(axis) { 1 } else { self.shape[axis] })
    }

    /// The same, or that it lists the values of a statistic in their order, as a reduction without `keepdims` does.
    fn can_follow(&self, polynomial: &Polynomial, extents: &[usize]) -> bool {
        let Some(axes) = polynomial.axes.as_ref().filter(|_| polynomial.is_statistic()) else {
            return self.is_aligned(polynomial, extents);
        };
        let rows: usize =
            (0..self.shape.len()).filter(|axis| !axes.contains(axis)).map(|axis| self.shape[axis]).product();
        self.is_aligned(polynomial, extents) || extents.iter().product::<usize>() == rows
    }

    /// Both operands, unless broadcasting would bring different rows together.
    fn pair(&self, node: &Node) -> Option<[Polynomial; 2]> {
        let [Some(left), Some(right)] = &node.inputs[..] else { return None };
        let pair = [self.operand(node, 0)?, self.operand(node, 1)?];
        let is_single = |value: &Value| matches!(value, Value::Constant(constant) if constant.values.len() == 1);
        let are_statistics = pair.iter().all(Polynomial::is_statistic);
        let go_together = are_statistics && (left.shape() == right.shape() || is_single(left) || is_single(right));
        let is_aligned = |(value, polynomial): (&Value, &Polynomial)| {
            matches!(value, Value::Constant(_)) || self.is_aligned(polynomial, value.shape())
        };
        (go_together || [left, right].into_iter().zip(&pair).all(is_aligned)).then_some(pair)
    }

    fn reduced(&self, node: &Node) -> Option<Polynomial> {
        let rank = self.shape.len();
        let listed = node.list("axes", 1).ok()?.unwrap_or_default();
        let mut axes = match node.op() {
            "GlobalAveragePool" => (2..rank).collect(),
            _ if listed.is_empty() && !node.flag("noop_with_empty_axes", false).ok()? => (0..rank).collect(),
            _ => shape::axes(&listed, rank).ok()?,
        };
        axes.sort_unstable();
        let count: usize = axes.iter().map(|&axis| self.shape[axis]).product();
        let mean =
            self.operand(node, 0).filter(|_| node.input(0).is_ok_and(|data| data.shape() == self.shape))?.mean(axes)?;
        mean.scaled(if node.op() == "ReduceSum" { count as f64 } else { 1.0 })
    }

    fn power(&self, node: &Node) -> Option<Polynomial> {
        let base = self.operand(node, 0)?;
        match node.constant(1).ok()?.values[..] {
            [2.0] => base.times(&base),
            [0.5] => base.square_root(),
            [-0.5] => base.square_root()?.reciprocal(),
            [-1.0] => base.reciprocal(),
            _ => None,
        }
    }

    /// What a node gives, in a tensor of the shape `result`.
    fn evaluate(&self, node: &Node, result: &[usize]) -> Option<Polynomial> {
        let first = || self.operand(node, 0);
        match node.op() {
            "Add" => self.pair(node).and_then(|[left, right]| left.plus(&right)),
            "Sub" => self.pair(node).and_then(|[left, right]| left.plus(&right.scaled(-1.0)?)),
            "Mul" => self.pair(node).and_then(|[left, right]| left.times(&right)),
            "Div" => self.pair(node).and_then(|[left, right]| left.times(&right.reciprocal()?)),
            "Neg" => first()?.scaled(-1.0),
            "Sqrt" => first()?.square_root(),
            "Reciprocal" => first()?.reciprocal(),
            "Pow" => self.power(node),
            "ReduceMean" | "ReduceSum" | "GlobalAveragePool" => self.reduced(node),
            // These guard a variance against the rounding of floats.
            "Relu" => first().filter(Polynomial::is_never_negative),
            "Max" if (0..2).any(|input| node.constant(input).is_ok_and(is_zero)) => {
                self.pair(node).and_then(|[left, right]| left.plus(&right)).filter(Polynomial::is_never_negative)
            }
            "Identity" | "Cast" | "CastLike" if result_type(node, 0).is_ok_and(is_float) => first(),
            "Reshape" | "Unsqueeze" | "Squeeze" => {
                let is_whole = result.iter().product::<usize>() == self.shape.iter().product::<usize>();
                first().filter(|polynomial| polynomial.is_statistic() && !is_whole)
            }
            "Expand" if result == self.shape => {
                first().filter(|polynomial| node.input(0).is_ok_and(|data| self.is_aligned(polynomial, data.shape())))
            }
            _ => None,
        }
    }
}

/// The nodes that complete a norm of the tensor `x`, each with that norm.
fn norms_of<'a>(graph: &'a Graph, walk: &Walk<'a>, x: &'a str) -> Vec<(usize, SpeltNorm)> {
    let Ok(Value::Outline(shape)) = walk.value(x) else { return Vec::new() };
    let mut trial = Trial { shape: &shape, known: HashMap::from([(x, Polynomial::x())]) };
    let mut norms = Vec::new();
    // The nodes have their producers first.
    let mut pending: BTreeSet<usize> = graph.readers(x).iter().copied().collect();
    while let Some(index) = pending.pop_first() {
        let proto = &graph.nodes[index];
        let output = proto.output[0].as_str();
        let (Ok(_), Ok(node), Ok(result)) = (ops::find(proto), walk.node(proto), walk.value(output)) else { continue };
        let Some(polynomial) = trial.evaluate(&node, result.shape()) else { continue };
        if let Some(norm) = polynomial.as_norm().filter(|_| result.shape() == shape) {
            norms.push((index, norm));
        } else if trial.can_follow(&polynomial, result.shape()) {
            trial.known.insert(output, polynomial);
            pending.extend(graph.readers(output));
        }
    }
    norms
}

/// Each norm's last node and its input. Faults are left to the walk that imports the model.
fn find(graph: &Graph) -> Result<Vec<(usize, String, SpeltNorm)>> {
    let mut walk = Walk::new(graph);
    walk.frame_shapes = batch::frame_shapes(graph)?;
    walk.start(graph.all_inputs().map(|input| Value::Outline(input.shape.clone())));
    let builder = &mut Builder::new(Vec::new());
    for proto in &graph.nodes {
        if walk.visit(builder, proto).is_err_and(|error| error.code == Code::TooLarge) {
            break;
        }
    }
    let inputs = graph.all_inputs().map(|input| &input.name);
    let tensors = inputs.chain(graph.nodes.iter().flat_map(|node| &node.output));
    let mut found: Vec<(usize, String, SpeltNorm)> = Vec::new();
    for x in tensors.filter(|tensor| graph.readers(tensor).len() > 1) {
        for (node, norm) in norms_of(graph, &walk, x) {
            // A LayerNorm is also an RMSNorm of its deviations, which come later.
            if found.iter().all(|earlier| earlier.0 != node) {
                found.push((node, x.clone(), norm));
            }
        }
    }
    Ok(found)
}

pub fn recognize(graph: &mut Graph) -> Result<()> {
    let has = |ops: &[&str]| graph.nodes.iter().any(|node| ops.contains(&node.op_type.as_str()));
    if !has(&["Sqrt", "Pow"]) || !has(&["ReduceMean", "ReduceSum", "GlobalAveragePool"]) {
        return Ok(());
    }
    let norms = find(graph)?;
    graph.replace_by_norms(norms)
}
