//! The module of a unit's circuit of adders and multipliers.

use askama::Template;

use super::concatenation;
use crate::units::arithmetic::circuit::{Circuit, MultiplierRegisters, Net, Op, Wire, inverse};
use crate::units::instance::Arithmetic;

pub struct Input {
    pub name: &'static str,
    /// For one copy, and for all.
    width: usize,
    pub port_width: usize,
    /// The bits that the last copy has beyond the port.
    idle_bits: usize,
}

#[derive(Template)]
#[template(path = "circuit.v")]
pub struct CircuitModule {
    pub module: String,
    owner: String,
    pub inputs: Vec<Input>,
    output_width: usize,
    pub port_width: usize,
    idle_bits: usize,
    copies: usize,
    cycles: usize,
    /// The statements of each stage.
    stages: Vec<Vec<String>>,
    output: String,
    unused: String,
}

struct Printer<'a>(&'a Circuit);

impl Printer<'_> {
    fn name(&self, net: u32) -> String {
        match self.0.nets[net as usize].op {
            Op::Input(name) => format!("own_{name}"),
            Op::Register => format!("r{net}"),
            Op::Add => format!("s{net}"),
            Op::MultiplyAdd(_) => format!("p{net}"),
            _ => format!("g{net}"),
        }
    }

    /// Neighbouring bits of one net, or constants, or copies of one bit.
    fn run(&self, wires: &[Wire]) -> String {
        let first = wires[0];
        let count = wires.len();
        if first.is_constant() {
            return format!(
                "{count}'b{}",
                wires.iter().rev().map(|wire| if wire.inverted { '1' } else { '0' }).collect::<String>()
            );
        }
        let name = format!("{}{}", if first.inverted { "~" } else { "" }, self.name(first.net));
        match wires[count - 1].index {
            last if last == first.index && count > 1 => format!("{{{count}{{{name}[{last}]}}}}"),
            _ if count == self.0.nets[first.net as usize].width => name,
            last if count == 1 => format!("{name}[{last}]"),
            last => format!("{name}[{last}:{}]", first.index),
        }
    }

    fn runs(&self, mut row: &[Wire]) -> Vec<String> {
        let mut runs = Vec::new();
        while !row.is_empty() {
            let length = |continues: fn(&Wire, &Wire) -> bool| row.chunk_by(continues).next().map_or(1, <[Wire]>::len);
            let rising = length(|a, b| a.next() == *b || a.is_constant() && b.is_constant());
            let (run, rest) = row.split_at(rising.max(length(|a, b| a == b)));
            runs.push(self.run(run));
            row = rest;
        }
        runs
    }

    fn row(&self, row: &[Wire]) -> String {
        concatenation(self.runs(row).into_iter())
    }

    fn adder(&self, name: &str, net: &Net) -> String {
        let above = vec![Wire::ZERO; net.width - net.operands[0].len()];
        let [first, second] = [0, 1].map(|operand| [&net.operands[operand][..], &above].concat());
        let carry = &net.operands[2][..];
        let top = net.width - 1;
        if self.0.family.carry_chain.merges_logic {
            // In a difference, synthesis cannot swap the operands, and so the second one's logic joins the adder's LUTs.
            // A difference adds one, which a bit below the sum turns into the carry. An inverted carry takes two such
            // bits, and then no LUT.
            let (first_low, second_low) = match carry[0] {
                wire if wire.inverted && !wire.is_constant() => (vec![Wire::ZERO, !Wire::ZERO], vec![Wire::ZERO, wire]),
                wire => (vec![wire], vec![Wire::ZERO]),
            };
            let unused = format!("wire [{}:0] unused_{name};", first_low.len() - 1);
            let first = [first_low, first].concat();
            let second = inverse(&[second_low, second].concat());
            let difference = format!("{} - {}", self.row(&first), self.row(&second));
            return format!("wire [{top}:0] {name}; {unused} assign {{{name}, unused_{name}}} = {difference};");
        }
        let carry = (carry != [Wire::ZERO]).then(|| [carry, &vec![Wire::ZERO; top]].concat());
        let operands: Vec<String> = [first, second].into_iter().chain(carry).map(|row| self.row(&row)).collect();
        format!("wire [{top}:0] {name} = {};", operands.join(" + "))
    }

    /// In the shape in which synthesis finds a hard multiplier with its registers and its post-adder.
    fn multiply_add(&self, name: &str, net: &Net, registers: MultiplierRegisters) -> String {
        let mut lines = Vec::new();
        let mut define = |name: String, width: usize, value: String, is_register: bool| {
            let top = width - 1;
            lines.push(if is_register {
                format!("reg [{top}:0] {name}; always @(posedge clk) {name} <= {value};")
            } else {
                format!("wire [{top}:0] {name} = {value};")
            });
            name
        };
        let [first, second] = [("a", &net.operands[0]), ("b", &net.operands[1])].map(|(port, row)| {
            let delayed = |value: String, depth: usize| define(format!("{name}_{port}{depth}"), row.len(), value, true);
            (1..=registers.inputs).fold(self.row(row), delayed)
        });
        let product = format!("$signed({first}) * $signed({second})");
        // Synthesis finds no post-adder behind a register that repeats the product's sign.
        let product_bits = net.width.min(net.operands[0].len() + net.operands[1].len());
        let product = define(format!("{name}_m"), product_bits, product, registers.product);
        let product = match net.width - product_bits {
            0 => product,
            signs => format!("{{{{{signs}{{{product}[{}]}}}}, {product}}}", product_bits - 1),
        };
        let sum = match net.operands.get(2) {
            Some(addend) => format!("$signed({product}) + $signed({})", self.row(addend)),
            None => product,
        };
        define(name.to_string(), net.width, sum, registers.sum);
        lines.join("\n      ")
    }

    fn statement(&self, number: usize, net: &Net) -> Option<String> {
        let name = self.name(number as u32);
        let top = net.width - 1;
        let rows = || net.operands.iter().map(|row| self.row(row)).collect::<Vec<_>>();
        let value = match net.op {
            Op::Input(_) => return None,
            Op::Add => return Some(self.adder(&name, net)),
            Op::Register => {
                // Registers in a row would become a LUT, which is dearer and slower than a few flip-flops.
                let keep = if self.0.family.shift_register.is_some() { "(* keep *) " } else { "" };
                return Some(format!("{keep}reg [{top}:0] {name}; always @(posedge clk) {name} <= {};", rows()[0]));
            }
            Op::Copy | Op::And => rows().join(" & "),
            Op::Xor => rows().join(" ^ "),
            Op::Majority => {
                let rows = rows();
                format!("{0} & {1} | {2} & ({0} | {1})", rows[0], rows[1], rows[2])
            }
            Op::Choose => {
                let rows = rows();
                format!("{} & {} | {} & {}", rows[0], rows[1], self.row(&inverse(&net.operands[0])), rows[2])
            }
            Op::MultiplyAdd(registers) => return Some(self.multiply_add(&name, net, registers)),
        };
        Some(format!("wire [{top}:0] {name} = {value};"))
    }

    /// The nets with bits that nothing reads.
    fn partly_used(&self) -> Vec<String> {
        let mut is_read: Vec<Vec<bool>> = self.0.nets.iter().map(|net| vec![false; net.width]).collect();
        for wire in self.0.nets.iter().flat_map(|net| &net.operands).flatten().chain(&self.0.output) {
            is_read[wire.net as usize][wire.index as usize] = true;
        }
        let unread = |(net, is_read): (usize, Vec<bool>)| {
            let bits = (0..is_read.len() as u32).filter(|&index| !is_read[index as usize]);
            self.runs(&bits.map(|index| Wire { net: net as u32, index, inverted: false }).collect::<Vec<_>>())
        };
        is_read.into_iter().enumerate().skip(1).flat_map(unread).collect()
    }
}

impl CircuitModule {
    pub fn new(module: String, owner: String, arithmetic: &Arithmetic) -> Self {
        let circuit = &*arithmetic.circuit;
        let copies = arithmetic.copies;
        let printer = Printer(circuit);
        let input = |(name, width)| {
            let all_bits = if name == "codes" && arithmetic.shares_codes { width } else { width * copies };
            let idle_bits = if name == "weights" { arithmetic.idle_weight_bits } else { 0 };
            Input { name, width, port_width: all_bits - idle_bits, idle_bits }
        };
        let mut stages = vec![Vec::new(); circuit.cycles + 1];
        for (number, net) in circuit.nets.iter().enumerate().skip(1) {
            stages[net.stage].extend(printer.statement(number, net));
        }
        Self {
            module,
            owner,
            inputs: circuit.inputs().map(input).collect(),
            output_width: circuit.output.len(),
            port_width: circuit.output.len() * copies - arithmetic.idle_sum_bits,
            idle_bits: arithmetic.idle_sum_bits,
            copies,
            cycles: circuit.cycles,
            stages,
            output: printer.row(&circuit.output),
            unused: concatenation(printer.partly_used().into_iter().chain(["clk", "1'b0"].map(String::from))),
        }
    }
}
