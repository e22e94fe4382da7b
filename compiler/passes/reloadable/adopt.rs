//! Fits a retrained model into the limits of the first one's hardware, or says why it does not go in.
//!
//! No Verilog is written to compare, so these checks must cover all that a lowering reads of a layer: its shape and the
//! bits of its streams, then its constants if it is baked or its limits if it is not, and any `operand_ranges`.

use std::mem::discriminant;

use super::limits::is_uniform;
use crate::design::Design;
use crate::error::{Code, Error, Result};
use crate::integer::Range;
use crate::integer::map::Map;
use crate::integer::reload_limits::{Curves, ReloadLimits};
use crate::integer::separable::Partition;
use crate::integer::window::Window;
use crate::network::datatype::Encoding;
use crate::network::host::ModelTensor;
use crate::network::ops::Pool;
use crate::network::{Input, Layer, Network, Op};
use crate::units::requant::reloadable as curves;

const OTHER_ARCHITECTURE: &str =
    "retrain the same architecture with the same types, or build this model a design of its own";
const BUILD_FROM_IT: &str = "build the design from this model, which may then take the first one";

fn misfit(layer: &str, reason: impl std::fmt::Display, remedy: impl std::fmt::Display) -> Error {
    Error::input(Code::OtherHardware, format!("{layer} does not fit the hardware: {reason}"), remedy)
}

/// The operation without the constants that training decides.
fn outline(op: &Op) -> Op {
    let mut outline = op.clone();
    outline.forget_trained_constants();
    outline
}

/// Another release may have cut the same pixels into other rows.
fn adopt_window(layer: &mut Layer, built: &Layer) {
    let take = |own: &mut Window, theirs: &Window| {
        if own.taps() == theirs.taps() && own.visited_pixels().is_some_and(|own| Some(own) == theirs.visited_pixels()) {
            *own = theirs.clone();
        }
    };
    if let (Op::Gather(own), Op::Gather(theirs)) = (&mut layer.op, &built.op) {
        take(&mut own.window, &theirs.window);
    } else if let (Op::Pool(Pool { window: Some(own), .. }), Op::Pool(Pool { window: Some(theirs), .. })) =
        (&mut layer.op, &built.op)
    {
        take(own, theirs);
    }
}

fn check_shape(layer: &Layer, built: &Layer) -> Result<()> {
    let shape = |Layer { operands, result, trips, .. }: &Layer| {
        let trips = if *trips > 1 { format!(" in {trips} trips") } else { String::new() };
        format!("{} channels to {} x {}{trips}", operands[0].channels, result.rows, result.channels())
    };
    let reason = if layer.name != built.name || discriminant(&layer.op) != discriminant(&built.op) {
        format!("the model has {} in its place", layer.name)
    } else if shape(layer) != shape(built) {
        format!("it takes {}, and was built for {}", shape(layer), shape(built))
    } else if layer.operands != built.operands || outline(&layer.op) != outline(&built.op) {
        "its inputs, window or groups differ".to_string()
    } else if layer.requant.is_some() != built.requant.is_some() {
        format!("only the {} has a requantizer there", if built.requant.is_some() { "design" } else { "model" })
    } else {
        return Ok(());
    };
    Err(misfit(&built.name, reason, OTHER_ARCHITECTURE))
}

fn check_baked(layer: &Layer, built: &Layer) -> Result<()> {
    let differing = if layer.has_weights() && layer.op.factors() != built.op.factors() {
        "weights"
    } else if layer.op != built.op {
        "constants"
    } else if layer.requant != built.requant {
        "thresholds"
    } else {
        return Ok(());
    };
    let remedy = format!("build the design with `runtime_writeable_weights: true` for {}", built.name);
    Err(misfit(&built.name, format!("its {differing} are baked in, and the model has others"), remedy))
}

/// The same map with the rows in the classes of `built`, unless it tells rows apart that are one class there.
fn regrouped(map: &Map, built: &Map, rows: usize) -> Option<Map> {
    let partition = Partition::by(&[map.row_classes.over(rows).keys(), built.row_classes.over(rows).keys()]);
    let mut classes: Vec<Option<&Vec<u32>>> = vec![None; built.classes.len()];
    for row in partition.firsts.iter() {
        let own = &map.classes[map.row_classes.of(row)];
        let of_earlier_rows = *classes[built.row_classes.of(row)].get_or_insert(own);
        if of_earlier_rows != own {
            return None;
        }
    }
    let classes = classes.into_iter().map(Option::<&Vec<u32>>::cloned).collect::<Option<_>>()?;
    Some(Map {
        curves: map.curves.clone(),
        classes,
        row_classes: built.row_classes.clone(),
        zero_level: None,
        may_dip: map.may_dip,
    })
}

fn fit_limits(layer: &mut Layer, built: &Layer, limits: ReloadLimits) -> Result<()> {
    let refuse = |reason: &str| Err(misfit(&built.name, reason, BUILD_FROM_IT));
    let factors = layer.op.factors();
    if let Some(set) = limits.factors
        && let Some(factor) = factors.iter().find(|&&factor| !set.holds(factor))
    {
        let Range { low, high } = set.range;
        let between = if set.has_only_ends { "and" } else { "to" };
        let kind = if layer.has_weights() { "weight" } else { "factor" };
        return refuse(&format!("it has the {kind} {factor}, and there is room for {low} {between} {high}"));
    }
    if limits.is_uniform && !is_uniform(layer) {
        return refuse("its channels have constants of their own, and there is one set for all");
    }
    let (Some(map), Some(built_map), Some(form)) = (&layer.requant, &built.requant, limits.curves) else {
        return Ok(());
    };
    if !curves::holds(form, map, &built.result) {
        return refuse(match form {
            Curves::Monotone => "its activation both rises and falls, and thresholds hold only one direction",
            Curves::Steps { .. } => "its activation has more steps than there are thresholds",
            Curves::Scaled { .. } => "the multiplier of its requantizer cannot give its levels exactly",
        });
    }
    match regrouped(map, built_map, built.result.rows) {
        Some(map) => layer.requant = Some(map),
        None => return refuse("it needs thresholds of their own for pixels that share a set"),
    }
    Ok(())
}

fn adopt_layer(layer: &mut Layer, built: &Layer) -> Result<()> {
    for (what, own, theirs) in [("outputs", &layer.output, &built.output), ("sums", &layer.result, &built.result)] {
        if own.bits > theirs.bits {
            let reason = format!("its {what} have {} bits, and there are {}", own.bits, theirs.bits);
            return Err(misfit(&built.name, reason, BUILD_FROM_IT));
        }
    }
    layer.result.bits = built.result.bits;
    layer.output.bits = built.output.bits;
    layer.reload_limits = built.reload_limits;
    // The Verilog names the node in a comment.
    layer.node.clone_from(&built.node);
    Ok(())
}

/// The adders of an unrolled layer are only as wide as the codes of the first model need.
fn check_operand_ranges(network: &Network, design: &Design) -> Result<()> {
    let mut misfits = Vec::new();
    for unit in design.units.iter().filter(|unit| !unit.operand_ranges.is_empty()) {
        let Some(id) = design.blocks[unit.block].layer else { continue };
        let layer = &network.layers[id];
        let operand = network.operands(layer).swap_remove(0);
        let mut channels = operand.ranges.iter().zip(&unit.operand_ranges);
        if let Some((own, built)) = channels.find(|(own, built)| built.union(**own) != **built) {
            let reason = format!(
                "it is unrolled for the codes {} to {}, and the model gives it {} to {}",
                built.low, built.high, own.low, own.high
            );
            let remedy = format!("build the design with `runtime_writeable_weights: true` for {}", layer.name);
            misfits.push(misfit(&layer.name, reason, remedy));
        }
    }
    Error::gather(misfits)
}

/// How a message calls a port.
fn port_subject(side: &str, tensor: &ModelTensor, ports: usize) -> String {
    if ports > 1 { format!("the {side} {:?}", tensor.name) } else { format!("the {side}") }
}

fn check_ports(network: &Network, built: &Network) -> Result<()> {
    let counts = |network: &Network| format!("{} and {}", network.inputs.len(), network.outputs.len());
    if counts(network) != counts(built) {
        let reason = format!("its inputs and outputs number {}, and the design's {}", counts(network), counts(built));
        return Err(misfit("the model", reason, OTHER_ARCHITECTURE));
    }
    // Several ports are told apart by their names.
    let inputs = |network: &Network| network.inputs.iter().map(|input| input.tensor.name.clone()).collect::<Vec<_>>();
    let outputs = |network: &Network| network.outputs.iter().map(|output| output.tensor.name.clone()).collect();
    for (side, own, theirs) in
        [("inputs", inputs(network), inputs(built)), ("outputs", outputs(network), outputs(built))]
    {
        if own.len() > 1 && own != theirs {
            let reason = format!("its {side} are {own:?}, and the design's are {theirs:?}");
            return Err(misfit("the model", reason, "export it with the same names, in the same order"));
        }
    }
    for (input, theirs) in network.inputs.iter().zip(&built.inputs) {
        if input.stream != theirs.stream || input.port != theirs.port {
            let describe = |Input { stream, port, .. }: &Input| {
                format!("{} x {} of {port} with {} values", stream.rows, stream.channels(), stream.range().span() + 1)
            };
            let reason = format!("it is {}, and the port takes {}", describe(input), describe(theirs));
            return Err(misfit(&port_subject("input", &input.tensor, built.inputs.len()), reason, OTHER_ARCHITECTURE));
        }
    }
    Ok(())
}

fn adopt_outputs(network: &mut Network, built: &Network) -> Result<()> {
    for (output, theirs) in network.outputs.iter_mut().zip(&built.outputs) {
        // More bits change no value of an unsigned port.
        let is_widened = output.port.encoding == Encoding::Unsigned && theirs.port.encoding == Encoding::Unsigned;
        let reason = if output.layer != theirs.layer {
            let [own, theirs] = [output.layer, theirs.layer].map(|layer| &built.layers[layer].name);
            format!("it comes from {own}, and the port from {theirs}")
        } else if output.port != theirs.port && !is_widened {
            format!("it is {}, and the port gives {}", output.port, theirs.port)
        } else {
            output.port = theirs.port;
            continue;
        };
        return Err(misfit(&port_subject("output", &output.tensor, built.outputs.len()), reason, OTHER_ARCHITECTURE));
    }
    Ok(())
}

/// For a network that was imported with its types, and the `design` that holds the `built` one. All layers that do not
/// fit are named.
pub fn adopt(network: &mut Network, built: &Network, design: &Design) -> Result<()> {
    check_ports(network, built)?;
    network.layers.iter_mut().zip(&built.layers).for_each(|(layer, built)| adopt_window(layer, built));
    network.layers.iter().zip(&built.layers).try_for_each(|(layer, built)| check_shape(layer, built))?;
    if network.layers.len() != built.layers.len() {
        let reason = format!("it has {} layers, and the design {}", network.layers.len(), built.layers.len());
        return Err(misfit("the model", reason, OTHER_ARCHITECTURE));
    }
    let mut misfits = Vec::new();
    for (layer, built) in network.layers.iter_mut().zip(&built.layers) {
        let filled = match built.reload_limits {
            Some(limits) => fit_limits(layer, built, limits),
            None => check_baked(layer, built),
        };
        misfits.extend(filled.and_then(|()| adopt_layer(layer, built)).err());
    }
    Error::gather(misfits)?;
    check_operand_ranges(network, design)?;
    adopt_outputs(network, built)
}
