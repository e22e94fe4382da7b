//! The formats and the timing of a unit of format 1, from its cell's parameters and its layer.

use super::cells::{Cell, Fault};
use super::timing::{self, MatVec, Queue};
use crate::bits::tree_levels;
use crate::design::PlacedUnit;
use crate::integer::window::Window;
use crate::integer::{Matrix, Stream};
use crate::limits::LISTED_BEATS;
use crate::network::{Layer, Op};
use crate::units::Format;
use crate::units::max_plus::Events::In;
use crate::units::max_plus::Timing;

/// From the cycle in which a line buffer starts a read to its address at the memory.
const ADDRESS_CYCLES: usize = 2;
/// The words of a line buffer's memory that the writer stays behind.
const GUARD_WORDS: usize = 2;

/// It takes a cycle for each beat on its busiest pin. Its block is not known yet.
fn unit(cell: &Cell, inputs: Vec<Format>, outputs: Vec<Format>, timing: Timing) -> PlacedUnit {
    PlacedUnit {
        name: cell.name.to_string(),
        block: 0,
        cycles: inputs.iter().chain(&outputs).map(|format| format.beats()).max().unwrap_or(1),
        inputs,
        outputs,
        timing,
        host_tables: Vec::new(),
        operand_ranges: Vec::new(),
    }
}

fn queue(cell: &Cell, delay: usize) -> Result<Queue, Fault> {
    Ok(Queue { delay, credits: cell.count("CREDITS")? })
}

/// The format of a stream in as many lanes as a parameter says.
fn format(cell: &Cell, stream: &Stream, parameter: &str) -> Result<Format, Fault> {
    Ok(Format::of(stream, cell.within(parameter, 1..=stream.channels())?))
}

pub fn is_gearbox(cell: &Cell) -> bool {
    ["narrow", "widen", "gearbox"].contains(&cell.kind)
}

pub fn gearbox(cell: &Cell, input: Format, output: Format) -> Result<PlacedUnit, Fault> {
    if input.rows * input.channels != output.rows * output.channels {
        return Err(cell.misfit("input"));
    }
    let timing = match cell.kind {
        "narrow" => timing::downsizer(input, output),
        "widen" => timing::upsizer(input, output),
        _ => timing::gearbox(input, output, cell.count("CAPACITY")?),
    };
    Ok(unit(cell, vec![input], vec![output], timing))
}

pub fn fork(cell: &Cell, format: Format) -> Result<PlacedUnit, Fault> {
    let branches = cell.streams("out")?.len();
    Ok(unit(cell, vec![format], vec![format; branches], timing::fork(branches)))
}

/// A layer, with its operands as it sees them.
pub struct LayerUnits<'a> {
    pub layer: &'a Layer,
    pub operands: Vec<Stream>,
}

impl LayerUnits<'_> {
    /// For any unit but a gearbox.
    pub fn read(&self, cell: &Cell) -> Result<PlacedUnit, Fault> {
        match (cell.kind, &self.layer.op) {
            ("window" | "window_loaded", Op::Matrix(matrix)) => self.convolution_buffer(cell, matrix),
            ("window", Op::Pool(pool)) => {
                let window = pool.window.as_ref().ok_or_else(|| cell.misfit("module"))?;
                self.line_buffer(cell, window, self.patches(cell, window, "PORTS")?)
            }
            ("window" | "window_loaded", Op::Gather(gather)) => {
                self.line_buffer(cell, &gather.window, format(cell, &self.layer.result, "LANES")?)
            }
            ("matvec" | "matvec_external", Op::Matrix(matrix)) => self.matvec(cell, matrix),
            ("unrolled", Op::Matrix(matrix)) => self.unrolled(cell, matrix),
            ("pool", Op::Pool(pool)) => self.pool(cell, pool.window.as_ref()),
            ("route", Op::Pick(pick)) => self.stream_mux(cell, &pick.sources),
            // A join takes whole rows, so nothing limits its lanes.
            ("join", Op::Pick(_)) => self.joining(cell, usize::MAX, 0),
            ("combine", Op::Elementwise(_)) => {
                self.joining(cell, cell.count("LANES")?, cell.number("DOT_CYCLES")? + cell.count("READ_CYCLES")?)
            }
            ("topk", Op::TopK(_)) => self.top_k(cell),
            ("search" | "bisect" | "scale", _) => self.requantizer(cell),
            // Format 1 has no other unit, and none for a later operator.
            _ => Err(cell.misfit("module")),
        }
    }

    fn line_buffer(&self, cell: &Cell, window: &Window, output: Format) -> Result<PlacedUnit, Fault> {
        let input = format(cell, &self.operands[0], "LANES")?;
        LISTED_BEATS.check(output.beats()).map_err(|_| cell.misfit("output"))?;
        // No window keeps much more than two frames.
        let depth = cell.within("DEPTH", GUARD_WORDS + 1..=4 * input.beats() + 8)?;
        let read_cycles = if cell.number("STYLE")? == 0 { 1 } else { 2 };
        let queue = queue(cell, ADDRESS_CYCLES + read_cycles)?;
        let timing = timing::line_buffer(window, input, output.beats(), depth - GUARD_WORDS, queue);
        Ok(unit(cell, vec![input], vec![output], timing))
    }

    /// What a matrix takes. An element is one code from each of so many `groups`.
    fn vectors(&self, matrix: &Matrix, groups: usize, lanes: usize) -> Format {
        Format {
            rows: self.layer.result.rows * matrix.groups.div_ceil(groups),
            channels: matrix.terms(),
            lanes,
            bits: self.operands[0].bits * groups as u32,
        }
    }

    fn convolution_buffer(&self, cell: &Cell, matrix: &Matrix) -> Result<PlacedUnit, Fault> {
        let window = matrix.window.as_ref().ok_or_else(|| cell.misfit("module"))?;
        let groups = cell.within("GROUPS", 1..=matrix.groups)?;
        let fold_channels = cell.within("LANES", groups..=self.operands[0].channels())? / groups;
        let ports = cell.within("PORTS", 1..=window.taps())?;
        self.line_buffer(cell, window, self.vectors(matrix, groups, fold_channels * ports))
    }

    fn matvec(&self, cell: &Cell, matrix: &Matrix) -> Result<PlacedUnit, Fault> {
        let groups = cell.within("GROUPS", 1..=matrix.groups)?;
        let input = self.vectors(matrix, groups, cell.within("SIMD", 1..=matrix.terms())?);
        let output = format(cell, &self.layer.result, "PE")?;
        let loops = MatVec {
            rows: output.rows,
            vectors: matrix.groups.div_ceil(groups),
            passes: cell.count("PASSES")?,
            folds: output.row_beats(),
            steps: input.row_beats(),
            is_buffered: cell.flag("BUFFERED")?,
            queue: queue(cell, cell.number("DOT_CYCLES")? + cell.count("READ_CYCLES")?)?,
        };
        let cycles = output.beats() * loops.steps;
        Ok(PlacedUnit { cycles, ..unit(cell, vec![input], vec![output], loops.timing()) })
    }

    fn unrolled(&self, cell: &Cell, matrix: &Matrix) -> Result<PlacedUnit, Fault> {
        let input = self.vectors(matrix, matrix.groups, matrix.terms());
        let output = Format { bits: cell.bits("OUT_BITS")?, ..Format::of(&self.layer.result, matrix.outputs()) };
        let timing = queue(cell, cell.number("DOT_CYCLES")?)?.rules(Timing::default(), In(0));
        Ok(PlacedUnit {
            operand_ranges: self.operands[0].ranges.clone(),
            ..unit(cell, vec![input], vec![output], timing)
        })
    }

    /// From a line buffer to a pool, to which a whole word is one element. The parameter `taps` has those of a beat.
    fn patches(&self, cell: &Cell, window: &Window, taps: &str) -> Result<Format, Fault> {
        Ok(Format {
            rows: format(cell, &self.layer.result, "LANES")?.beats(),
            channels: window.taps(),
            lanes: cell.within(taps, 1..=window.taps())?,
            bits: format(cell, &self.operands[0], "LANES")?.width() as u32,
        })
    }

    fn pool(&self, cell: &Cell, window: Option<&Window>) -> Result<PlacedUnit, Fault> {
        let output = format(cell, &self.layer.result, "LANES")?;
        let (input, folds) = match window {
            Some(window) => (self.patches(cell, window, "TAPS")?, 1),
            None => (format(cell, &self.operands[0], "LANES")?, output.row_beats()),
        };
        let steps = input.beats() / output.beats();
        let queue = queue(cell, 1 + tree_levels(cell.count("TAPS")?) as usize)?;
        Ok(unit(cell, vec![input], vec![output], queue.rules_for_last(Timing::default(), In(0), steps * folds, folds)))
    }

    fn operand_formats(&self, lanes: usize) -> Vec<Format> {
        self.operands.iter().map(|operand| Format::of(operand, lanes)).collect()
    }

    fn stream_mux(&self, cell: &Cell, sources: &[(usize, usize)]) -> Result<PlacedUnit, Fault> {
        let result = &self.layer.result;
        let bits = result.bits as usize;
        let lanes = cell.within("WIDTH", bits..=bits * result.channels())? / bits;
        let inputs = self.operand_formats(lanes);
        let kept: Vec<_> = sources.iter().step_by(lanes).map(|&(input, channel)| (input, channel / lanes)).collect();
        let timing = timing::stream_mux(&inputs, &kept, cell.count("CREDITS")?);
        let cycles = inputs.iter().map(|input| input.beats()).sum();
        Ok(PlacedUnit { cycles, ..unit(cell, inputs, vec![Format::of(result, lanes)], timing) })
    }

    /// A unit that takes a beat of each operand at once.
    fn joining(&self, cell: &Cell, lanes: usize, delay: usize) -> Result<PlacedUnit, Fault> {
        let timing = queue(cell, delay)?.rules(Timing::joining(), In(0));
        Ok(unit(cell, self.operand_formats(lanes), vec![Format::of(&self.layer.result, lanes)], timing))
    }

    fn top_k(&self, cell: &Cell) -> Result<PlacedUnit, Fault> {
        let input = format(cell, &self.operands[0], "LANES")?;
        let output = format(cell, &self.layer.result, "K")?;
        let queue = queue(cell, 1 + tree_levels(input.lanes) as usize)?;
        Ok(unit(cell, vec![input], vec![output], queue.rules_for_last(Timing::default(), In(0), input.row_beats(), 1)))
    }

    fn requantizer(&self, cell: &Cell) -> Result<PlacedUnit, Fault> {
        let input = format(cell, &self.layer.result, "LANES")?;
        let output = format(cell, &self.layer.output, "LANES")?;
        let read_cycles = cell.count("READ_CYCLES")?;
        let (beat_cycles, timing) = match cell.kind {
            "search" => {
                let look_up = if cell.flag("LOOKUP")? { read_cycles } else { 0 };
                let delay = (read_cycles + 1) * cell.within("STAGES", 0..=32)? + look_up + 1;
                (1, queue(cell, delay)?.rules(Timing::default(), In(0)))
            }
            "bisect" => {
                let cycles = output.bits as usize * (read_cycles + 1) + 1;
                (cycles, queue(cell, cycles)?.paced_rules(cycles))
            }
            _ => {
                let steps = input.bits.div_ceil(cell.bits("DIGIT_BITS")?) as usize;
                let ties = usize::from(cell.number("TIES")? != 0);
                let delay = steps + read_cycles + cell.number("DOT_CYCLES")? + ties + 1;
                (steps, queue(cell, delay)?.paced_rules(steps))
            }
        };
        Ok(PlacedUnit { cycles: input.beats() * beat_cycles, ..unit(cell, vec![input], vec![output], timing) })
    }
}
