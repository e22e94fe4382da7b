//! A table's module. The contents stand in the source, so that no file has to be found at run time.

use askama::Template;

use crate::bits::{Bits, index_bits};
use crate::dataflow::instance::{Bank, Table};

/// Tools limit the length of a literal.
const MAX_LITERAL_BITS: usize = 4096;
/// A simulator compiles one statement for each word slowly, so deep banks are filled by loops, page by page.
const MAX_LISTED_WORDS: usize = 256;
const PAGE_BITS: usize = 2048;

struct Page {
    start: usize,
    words: usize,
    literal: String,
}

struct BankView {
    constant: Option<String>,
    style: &'static str,
    width: usize,
    depth: usize,
    data_start: usize,
    address_start: usize,
    address_bits: u32,
    pages: Vec<Page>,
}

#[derive(Template)]
#[template(path = "table.v")]
pub struct TableModule {
    pub module: String,
    contents: String,
    pub address_width: usize,
    pub data_width: usize,
    banks: Vec<BankView>,
}

fn literal(bits: &Bits, start: usize, width: usize) -> String {
    let part = |low: usize| {
        let length = (width - low).min(MAX_LITERAL_BITS);
        format!("{length}'h{}", bits.hex(start + low, length))
    };
    let parts: Vec<String> = (0..width).step_by(MAX_LITERAL_BITS).rev().map(part).collect();
    if let [only] = &parts[..] { only.clone() } else { format!("{{{}}}", parts.join(",\n      ")) }
}

fn is_constant(bank: &Bank) -> bool {
    let length = bank.words.len() - bank.width;
    (0..length).step_by(64).all(|at| {
        let width = (length - at).min(64) as u32;
        bank.words.field(at, width) == bank.words.field(at + bank.width, width)
    })
}

impl TableModule {
    pub fn new(module: String, contents: String, table: &Table) -> Self {
        let mut data_width = 0;
        let view = |(index, bank): (usize, &Bank)| {
            let (width, depth) = (bank.width, bank.depth());
            let constant = is_constant(bank).then(|| literal(&bank.words, 0, width));
            let page_words = if depth > MAX_LISTED_WORDS { (PAGE_BITS / width).max(1) } else { 1 };
            let page = |start: usize| {
                let words = page_words.min(depth - start);
                Page { start, words, literal: literal(&bank.words, start * width, words * width) }
            };
            data_width += width;
            BankView {
                pages: (0..depth).step_by(page_words).take_while(|_| constant.is_none()).map(page).collect(),
                constant,
                style: if bank.is_block { "block" } else { "logic" },
                width,
                depth,
                data_start: data_width - width,
                address_start: index * table.address_bits as usize,
                address_bits: index_bits(depth),
            }
        };
        let banks = table.banks.iter().enumerate().map(view).collect();
        Self { module, contents, address_width: table.banks.len() * table.address_bits as usize, data_width, banks }
    }
}
