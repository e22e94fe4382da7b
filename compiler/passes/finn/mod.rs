//! Reads FINN's folding files, by mapping their nodes to layers.

mod attributes;
mod defaults;
pub mod fifos;
mod nodes;
mod order;

use std::collections::BTreeMap;

use indexmap::IndexMap;

use super::folding_file::{Settings, weights};
use super::plan::NetworkPlan;
use super::search::least_interval;
use crate::error::{Error, Result};
use crate::network::{Layer, LayerId, Network, StreamId};
use crate::target::Device;
use crate::yaml::Entry;
use attributes::Target;
use defaults::Rule;
use nodes::{Backend, Kind, MAX_POOL, Node, NodeType, nearest_type};

/// By the file's outermost keys.
pub fn is_folding(keys: &[Entry]) -> bool {
    let is_node = |entry: &Entry| {
        // `requant_0` is a layer of ours that has lost its `layers`.
        let is_known = entry.name.starts_with(char::is_uppercase) && Node::of(entry).is_some();
        is_known || ["_hls_", "_rtl_"].iter().any(|mark| entry.key.contains(mark))
    };
    keys.iter().any(|entry| if entry.key == "defaults" { defaults::are_finns(entry) } else { is_node(entry) })
}

struct Mapper<'a> {
    network: &'a Network,
    device: &'a Device,
    rules: Vec<Rule<'a>>,
    /// Of each layer.
    kinds: Vec<Option<Kind>>,
    settings: Settings,
    /// Nodes whose layer was only found by ruling out the others, each with that layer.
    inferred: Vec<(usize, &'a Node<'a>)>,
    /// The names of the nodes without a layer, by their type and the reason.
    ignored: IndexMap<(&'a str, String), Vec<&'a str>>,
    errors: Vec<Error>,
    warnings: &'a mut Vec<Error>,
}

impl<'a> Mapper<'a> {
    fn ignore(&mut self, node: &'a Node, reason: &str) {
        self.ignored.entry((node.type_name(), reason.to_string())).or_default().push(&node.entry.name);
    }

    /// What a node would set in any layer, with the defaults for its type.
    fn settings_of(&self, node: &Node) -> BTreeMap<String, String> {
        let defaults = self.rules.iter().filter(|rule| rule.applies_to(node.of_type)).map(|rule| rule.value.clone());
        let all = defaults.chain(node.entry.entries(&mut Vec::new()));
        all.filter(|entry| !attributes::is_ignored(entry)).map(|entry| (entry.key.clone(), entry.text())).collect()
    }

    /// The layers that the `nodes` of a kind may stand for.
    fn candidates(&self, kind: Kind, nodes: &[&Node], all: &[Node]) -> Vec<usize> {
        let mut indices: Vec<usize> = (0..self.kinds.len()).filter(|&layer| self.kinds[layer] == Some(kind)).collect();
        let is_max_pool = |layer: &usize| Kind::usual(&self.network.layers[*layer]) == Some(MAX_POOL);
        let max_pools = indices.iter().copied().filter(is_max_pool).count();
        if order::least_count(nodes) < indices.len() && MAX_POOL.count_in(all) >= max_pools {
            indices.retain(|layer| !is_max_pool(layer));
        }
        indices
    }

    /// The layer of each node of a kind that has one, unless it is inferred.
    fn map(&mut self, kind: Kind, all: &'a [Node]) -> Vec<(usize, &'a Node<'a>)> {
        let network = self.network;
        let nodes: Vec<&Node> = all.iter().filter(|node| node.of_type.kind == kind).collect();
        let indices = self.candidates(kind, &nodes, all);
        let Some(first) = nodes.first() else { return Vec::new() };
        let question = order::Question {
            kind,
            nodes: &nodes,
            layers: &indices,
            network,
            thresholds: Kind::Thresholds.count_in(all),
            are_alike: &|first, second| self.settings_of(first) == self.settings_of(second),
        };
        let is_complete = order::least_count(&nodes) == self.kinds.iter().filter(|&&own| own == Some(kind)).count();
        // FINN's thresholds may also belong to the host or to other layers, so only their number can tell.
        let may_map = kind != Kind::Thresholds || is_complete;
        let placement = match question.place() {
            Ok(placement) if may_map => placement,
            Err(error) if kind.has_weights() => {
                self.errors.push(error);
                return Vec::new();
            }
            _ => {
                let reason = match indices.len() {
                    0 if kind == Kind::TopK => "the design ranks no classes without --top-k".to_string(),
                    0 => format!("the design has no {}", kind.layers()),
                    count => format!("ambiguous among the {count} {}, which keep the others' pace", kind.layers()),
                };
                nodes.iter().for_each(|node| self.ignore(node, &reason));
                return Vec::new();
            }
        };
        if let Some(pair) = order::side_by_side(network, &indices) {
            let [earlier, later] = pair.map(|layer| &network.layers[layer].name);
            self.warnings.push(first.entry.warning(
                format!("{earlier} and {later} lie on parallel branches, which FINN may have numbered the other way"),
                "the nodes follow the model's order here; check the mapping, and swap their numbers if it is wrong",
            ));
        }
        let pairs = placement.positions.into_iter().map(|position| indices[position]).zip(nodes);
        if kind.has_weights() || is_complete && placement.is_only_order {
            return pairs.collect();
        }
        self.inferred.extend(pairs);
        Vec::new()
    }

    /// Sets the layer's lanes as the node does, and returns what the layer then has. Nothing is set if the ports or the
    /// interval could change, since a stored file keeps those.
    fn try_lanes(&mut self, plans: &NetworkPlan, index: usize, node: &Node) -> Option<String> {
        let layer = &self.network.layers[index];
        let reads_port = layer.operands.iter().any(|operand| matches!(operand.stream, StreamId::Input(_)));
        let feeds_port = self.network.outputs.iter().any(|output| output.layer == LayerId(index));
        // Without other lanes, these would set the pace.
        if reads_port || feeds_port || !self.settings.sets_lanes() {
            return None;
        }
        let pe = node.entry.entries(&mut Vec::new()).into_iter().find(|attribute| attribute.key == "pe")?;
        let mut trial = self.settings.clone();
        let pinned = &mut trial.layers[index];
        let site = &mut trial.sites[index];
        let mut target = Target { kind: node.of_type.kind, layer, device: self.device, pinned, site };
        target.set(&pe, self.warnings).ok()?;
        let outcome = target.pairs().join(", ");
        if least_interval(plans, &trial) != least_interval(plans, &self.settings) {
            return None;
        }
        self.settings = trial;
        Some(outcome)
    }

    fn apply_inferred(&mut self) {
        if self.inferred.is_empty() {
            return;
        }
        let plans = NetworkPlan::new(self.network, self.device);
        for (index, node) in std::mem::take(&mut self.inferred) {
            let layer = &self.network.layers[index].name;
            let outcome = self.try_lanes(&plans, index, node);
            if let Some([name, _, set]) = self.settings.finn_nodes.iter_mut().find(|[_, own, _]| own == layer) {
                name.clone_from(&node.entry.name);
                *set =
                    outcome.unwrap_or_else(|| format!("{set}; ignored: PE, so that the ports and the interval stay"));
            }
        }
    }

    /// For a layer without a node, only those that hold whichever backend FINN gave it.
    fn defaults(&mut self, kind: Kind, layer: &Layer, node: Option<&Node>) -> Vec<Entry<'a>> {
        let backends = match node {
            Some(node) => vec![node.of_type.backend],
            None if kind == Kind::Thresholds || kind.has_weights() && order::may_be_rtl(self.network, layer) => {
                vec![Some(Backend::Hls), Some(Backend::Rtl)]
            }
            None => vec![Some(Backend::Hls)],
        };
        let mut values: IndexMap<&str, Vec<Option<&Entry>>> = IndexMap::new();
        for (index, &backend) in backends.iter().enumerate() {
            for rule in self.rules.iter().filter(|rule| rule.applies_to(NodeType { kind, backend })) {
                values.entry(&rule.value.key).or_insert(vec![None; backends.len()])[index] = Some(&rule.value);
            }
        }
        let agreed = |values: Vec<Option<&Entry<'a>>>| {
            let value = values.iter().find_map(|value| *value)?;
            if values.iter().all(|other| other.is_some_and(|other| other.text() == value.text())) {
                return Some(value.clone());
            }
            self.warnings.push(value.warning(
                format!("the default for `{}` is ambiguous for {}, which may be HLS or RTL", value.name, layer.name),
                "it is left open; give the layer a node, or name the type without its backend",
            ));
            None
        };
        values.into_values().filter_map(agreed).collect()
    }

    fn apply(&mut self, index: usize, node: Option<&Node<'a>>) {
        let (Some(kind), layer) = (self.kinds[index], &self.network.layers[index]) else { return };
        let own = node.map_or(Vec::new(), |node| node.entry.entries(&mut self.errors));
        self.errors.extend(own.iter().filter_map(|attribute| attributes::check_name(attribute).err()));
        let mut all = self.defaults(kind, layer, node);
        all.retain(|default| own.iter().all(|attribute| attribute.key != default.key));
        let pinned = &mut self.settings.layers[index];
        let site = &mut self.settings.sites[index];
        let mut target = Target { kind, layer, device: self.device, pinned, site };
        let mut ignored = Vec::new();
        all.extend(own);
        // What `ram_style` can be depends on where the weights come from.
        all.sort_by_key(|attribute| ![weights::RELOADABLE, weights::MODE].contains(&attribute.key.as_str()));
        for attribute in &all {
            match target.set(attribute, self.warnings) {
                Ok(is_used) => ignored.extend((!is_used).then_some(attribute.name.as_str())),
                // A default would fail again for each layer.
                Err(error) if self.errors.iter().any(|earlier| earlier.message == error.message) => {}
                Err(error) => self.errors.push(error),
            }
        }
        if let Some(node) = node.filter(|node| kind.has_weights() && !order::divides(node, layer)) {
            let name = &layer.name;
            let outputs = layer.max_pe();
            let terms = layer.max_simd().unwrap_or(1);
            self.warnings.push(node.entry.warning(
                format!("PE and SIMD of `{}` do not divide the {outputs} x {terms} weights of {name}", node.entry.name),
                "pleat builds it, but FINN would not; check that the file was made for this model",
            ));
        }
        let pairs = target.pairs();
        let mut outcome = if pairs.is_empty() { "left open".to_string() } else { pairs.join(", ") };
        if !ignored.is_empty() {
            outcome += &format!("; ignored: {}", ignored.join(", "));
        }
        let name = node.map_or(if all.is_empty() { "-" } else { "Defaults" }, |node| &node.entry.name);
        self.settings.finn_nodes.push([name.to_string(), layer.name.clone(), outcome]);
    }
}

pub fn settings(root: &Entry, network: &Network, device: &Device, warnings: &mut Vec<Error>) -> Result<Settings> {
    let mut errors = Vec::new();
    let mut nodes = Vec::new();
    let mut rules = Vec::new();
    for entry in root.entries(&mut errors) {
        match Node::of(&entry) {
            Some(node) => nodes.push(node),
            None if entry.key == "defaults" => rules = defaults::read(&entry, &mut errors, warnings),
            None => warnings.push(entry.warning(
                format!("`{}` is ignored, as it is no node of FINN's that pleat knows", entry.name),
                nearest_type(&entry.name),
            )),
        }
    }
    errors.extend(rules.iter().filter_map(|rule| attributes::check_name(&rule.value).err()));
    let kinds = network.layers.iter().map(|layer| Kind::of(layer, &nodes)).collect();
    let settings = Settings::open(network.layers.len());
    let mut mapper = Mapper {
        network,
        device,
        rules,
        kinds,
        settings,
        inferred: Vec::new(),
        ignored: IndexMap::new(),
        errors,
        warnings,
    };
    let mapped: IndexMap<usize, &Node> =
        Kind::WITH_LAYERS.into_iter().flat_map(|kind| mapper.map(kind, &nodes)).collect();
    (0..network.layers.len()).for_each(|layer| mapper.apply(layer, mapped.get(&layer).copied()));
    if mapper.settings.sets_lanes() {
        mapper.settings.pin_one_pixel(&network.layers);
    }
    mapper.apply_inferred();
    for node in &nodes {
        if let Kind::Ignored(reason) = node.of_type.kind {
            mapper.ignore(node, reason);
        }
    }
    let Mapper { mut settings, ignored, errors, .. } = mapper;
    settings.finn_nodes.extend(ignored.into_iter().map(|((type_name, reason), names)| {
        let name = if let [only] = names[..] { only.to_string() } else { format!("{type_name} x {}", names.len()) };
        [name, "-".to_string(), format!("ignored: {reason}")]
    }));
    Error::gather(errors).map(|()| settings)
}
