//! Einsum's equation, as a label for each axis.

use super::contraction::contract;
use super::factor::{Label, batch_labels};
use crate::error::Result;
use crate::frontend::builder::Builder;
use crate::frontend::damaged;
use crate::frontend::node::Node;
use crate::frontend::value::Value;

const ELLIPSIS: &str = "...";

fn letters(text: &str) -> Option<Vec<Label>> {
    text.chars().map(|letter| letter.is_ascii_alphabetic().then_some(Label::Letter(letter))).collect()
}

/// The labels of a term whose ellipsis, if it has one, stands for `batch_axes` axes.
fn labels(term: &str, batch_axes: usize) -> Option<Vec<Label>> {
    match term.split_once(ELLIPSIS) {
        Some((before, after)) => Some([letters(before)?, batch_labels(batch_axes), letters(after)?].concat()),
        None => letters(term),
    }
}

/// Without a right side, the result has the batch and then, in alphabetical order, the letters that occur once.
fn implicit_result(used: &[Label], batch_axes: usize) -> Vec<Label> {
    let is_alone = |label: &Label| used.iter().filter(|&other| other == label).count() == 1;
    let mut alone: Vec<Label> =
        used.iter().copied().filter(|label| matches!(label, Label::Letter(_)) && is_alone(label)).collect();
    alone.sort();
    [batch_labels(batch_axes), alone].concat()
}

/// The labels of the operands, which have these `ranks`, and of the result.
fn parse(equation: &str, ranks: &[usize]) -> Option<(Vec<Vec<Label>>, Vec<Label>)> {
    let (terms, stated) = equation.split_once("->").map_or((equation, None), |(terms, result)| (terms, Some(result)));
    let terms: Vec<&str> = terms.split(',').collect();
    if terms.len() != ranks.len() {
        return None;
    }
    let mut operands = Vec::new();
    let mut most_batch_axes = 0;
    for (term, &rank) in terms.iter().zip(ranks) {
        let batch_axes = rank.checked_sub(labels(term, 0)?.len())?;
        operands.push(labels(term, batch_axes).filter(|labels| labels.len() == rank)?);
        most_batch_axes = most_batch_axes.max(batch_axes);
    }
    let used = operands.concat();
    let result = match stated {
        Some(term) => labels(term, most_batch_axes)?,
        None => implicit_result(&used, most_batch_axes),
    };
    let is_valid = (0..result.len()).all(|at| used.contains(&result[at]) && !result[..at].contains(&result[at]));
    is_valid.then_some((operands, result))
}

pub fn einsum(builder: &mut Builder, node: &Node) -> Result<Value> {
    let equation = node.text("equation", "")?.replace(' ', "");
    let values = (0..node.inputs.len()).map(|index| node.input(index)).collect::<Result<Vec<_>>>()?;
    let ranks: Vec<usize> = values.iter().map(|value| value.rank()).collect();
    let (labels, result) = parse(&equation, &ranks)
        .ok_or_else(|| damaged(format!("the equation {equation:?} does not suit operands of the ranks {ranks:?}")))?;
    let operands: Vec<(&Value, Vec<Label>)> = values.into_iter().zip(labels).collect();
    contract(builder, node, &operands, &result)
}
