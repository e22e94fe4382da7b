//! Finds a GRU's update, `(1 − z)·n + z·h`, and makes one node of it.
//!
//! The factor `1 − z` mostly has no level at zero, so its product cannot be made alone in narrow integers.

use std::collections::HashMap;

use super::proto::NodeProto;

/// An Add in this domain stands for a whole update, which is a linear interpolation (lerp). Its inputs are `1 − z`, `n`,
/// `z`, `h` and the 1, and then the constants of the quantizer that alone reads it, if there is one.
pub const DOMAIN: &str = "pleat.lerp";
const INTEGER_QUANTIZERS: [&str; 3] = ["Quant", "IntQuant", "QuantizeLinear"];

/// The inputs of the node that stands for the `sum`, without the quantizer's. `is_private` tensors have one use.
fn factors(
    sum: &NodeProto,
    producers: &HashMap<&str, &NodeProto>,
    is_private: impl Fn(&str) -> bool,
) -> Option<[String; 5]> {
    let pair = |name: &str, op: &str| {
        let node = producers.get(name).filter(|node| node.op_type == op && node.domain.is_empty())?;
        let [first, second] = &node.input[..] else { return None };
        node.attribute.is_empty().then_some([[first, second], [second, first]])
    };
    let product = |name: &String| pair(name, "Mul").filter(|_| is_private(name));
    for [left, right] in pair(sum.output.first()?, "Add")? {
        for [complement, new] in product(left)? {
            let Some([[one, gate], _]) = pair(complement, "Sub") else { continue };
            if let Some([_, old]) = product(right)?.into_iter().find(|[own, _]| *own == gate) {
                return Some([complement, new, gate, old, one].map(String::clone));
            }
        }
    }
    None
}

/// The products that this leaves unread are for the caller to drop.
pub fn join(nodes: &mut [NodeProto], is_private: impl Fn(&str) -> bool) {
    let producers: HashMap<&str, &NodeProto> =
        nodes.iter().filter_map(|node| Some((node.output.first()?.as_str(), node))).collect();
    let mut lerps: HashMap<String, Vec<String>> = HashMap::new();
    for sum in nodes.iter() {
        lerps.extend(factors(sum, &producers, &is_private).map(|factors| (sum.output[0].clone(), factors.to_vec())));
    }
    for quantizer in nodes.iter().filter(|node| INTEGER_QUANTIZERS.contains(&node.op_type.as_str())) {
        let Some((data, constants)) = quantizer.input.split_first() else { continue };
        if let Some(inputs) = lerps.get_mut(data).filter(|_| is_private(data)) {
            inputs.extend_from_slice(constants);
        }
    }
    for node in nodes {
        if let Some(inputs) = node.output.first().and_then(|name| lerps.remove(name)) {
            node.input = inputs;
            node.domain = DOMAIN.to_string();
        }
    }
}
