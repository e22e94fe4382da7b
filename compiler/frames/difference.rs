//! Holds the codes that left the hardware against the reference's.

/// Where a stream's codes first differ from the reference's.
#[derive(Clone, Copy)]
pub struct Difference {
    pub frame: usize,
    pub element: usize,
    pub found: i64,
    pub expected: i64,
}

impl Difference {
    /// In the codes of one frame, of which `found` may lack the end.
    pub fn first(frame: usize, found: &[i64], expected: &[i64]) -> Option<Self> {
        let element = found.iter().zip(expected).position(|(found, expected)| found != expected)?;
        Some(Self { frame, element, found: found[element], expected: expected[element] })
    }

    /// The number of the first output that is wrong in a frame, and where.
    pub fn among_outputs(frame: usize, found: &[Vec<i64>], expected: &[Vec<i64>]) -> Option<(usize, Self)> {
        (0..found.len()).find_map(|output| Some((output, Self::first(frame, &found[output], &expected[output])?)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_wrong_code_is_named_with_its_output() {
        let expected = [vec![4], vec![5, 6]];
        assert!(Difference::among_outputs(1, &[vec![4], vec![5]], &expected).is_none());

        let (output, difference) = Difference::among_outputs(3, &[vec![4], vec![5, 7]], &expected).unwrap();
        assert_eq!([output, difference.frame, difference.element], [1, 3, 1]);
        assert_eq!([difference.found, difference.expected], [7, 6]);
    }
}
