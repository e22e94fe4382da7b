//! Tells the products around a masked Softmax which of their work the mask makes needless.

use crate::integer::RowMask;
use crate::integer::matmul::{MatMul, Skips};
use crate::network::{Layer, LayerId, Network, Op};

fn product_of(layer: &Layer) -> Option<&MatMul> {
    if let Op::MatMul(product) = &layer.op { Some(product) } else { None }
}

/// The mask's reach for each row, if some rows end early and the pattern starts again with each matrix.
fn reaches_for(product: &MatMul, mask: &RowMask) -> Option<Vec<usize>> {
    let reaches = mask.reaches();
    let saves_work = reaches.iter().any(|&reach| reach < mask.rows[0].len());
    (saves_work && product.skips.is_none() && product.vectors.is_multiple_of(reaches.len())).then_some(reaches)
}

/// The product whose results only this Softmax reads, and the scores that it need not work out.
fn skipped_scores(network: &Network, softmax: &Layer, mask: &RowMask) -> Option<(LayerId, Skips)> {
    let scores = softmax.operands[0];
    let producer = scores.stream.layer().filter(|&layer| network.readers()[layer] == 1)?;
    let product = product_of(&network.layers[producer]).filter(|product| product.outputs == scores.channels)?;
    Some((producer, Skips::Outputs(reaches_for(product, mask)?)))
}

/// The terms that a `reader` of the Softmax's probabilities can leave out, if those of masked scores are its zeros.
fn skipped_terms(reader: &Layer, softmax: &Layer, mask: &RowMask) -> Option<Skips> {
    let product = product_of(reader).filter(|product| product.terms == softmax.output.channels())?;
    let zero = product.zeros[0];
    let gives_zeros =
        softmax.requant.as_ref().map_or(zero == 0, |map| map.curves.iter().all(|curve| curve.at(0) == zero));
    reaches_for(product, mask).filter(|_| gives_zeros).map(Skips::Terms)
}

pub fn skip_masked_work(network: &mut Network) {
    for id in network.layer_ids() {
        let softmax = &network.layers[id];
        let Op::Softmax(operator) = &softmax.op else { continue };
        let Some(mask) = operator.mask() else { continue };
        let readers = network.layer_ids().filter(|&reader| network.layers[reader].operands[0].stream == id.into());
        let of_readers =
            readers.filter_map(|reader| Some((reader, skipped_terms(&network.layers[reader], softmax, mask)?)));
        let found: Vec<(LayerId, Skips)> = of_readers.chain(skipped_scores(network, softmax, mask)).collect();
        for (layer, skips) in found {
            if let Op::MatMul(product) = &mut network.layers[layer].op {
                product.skips = Some(skips);
            }
        }
    }
}
