//! The units that give a layer the pixels under its window: a line buffer, and tap registers where they pay.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::lowering::Context;
use crate::integer::window::{Axis, Window};
use crate::network::folding::Folding;
use crate::units::Format;
use crate::units::line_buffer::{Banks, LineBuffer, Steering};
use crate::units::memory::RamStyle;
use crate::units::padding::Padding;
use crate::units::subgraph::{Subgraph, cheapest};
use crate::units::tap_registers::{Route, TapRegisters};

/// Whether a waiting beat may move depends on all that wait ahead of it, so a longer line would slow the clock.
const MOST_WAITING_BEATS: usize = 32;
/// Each is a trip of a generate loop, and simulators unroll only so many.
const MOST_KEPT_BEATS: usize = 1 << 11;
/// Windows that lie further apart are read one by one.
const MOST_CHOSEN_WORDS: usize = 16;

/// The windows as a layer's arithmetic wants them.
#[derive(Clone, Copy)]
pub struct Request {
    /// The windows that leave together.
    pub pixels: usize,
    /// The channels whose taps leave together, ahead of the next channels'.
    pub word_channels: usize,
    /// The groups among those, which leave interleaved.
    pub groups: usize,
    /// The cycles that a frame may take.
    pub pace: usize,
    pub ram_style: RamStyle,
    /// Whether single windows must do without tap registers.
    pub reads_each_tap: bool,
}

impl Request {
    /// For a layer that treats each channel alone.
    pub fn channelwise(folding: Folding, pace: usize) -> Self {
        let Folding { pe, pixels, reads_each_tap, .. } = folding;
        Self { pixels, word_channels: pe, groups: 1, pace, ram_style: RamStyle::Auto, reads_each_tap }
    }
}

/// What a consumer expects in the lanes that a window's last beat leaves over.
#[derive(Clone, Copy, PartialEq)]
pub enum IdleLanes {
    Ignored,
    Padding,
}

/// A way through the tap registers, and the line buffer that reads its columns.
#[derive(Clone)]
struct Feed {
    route: Rc<Route>,
    steering: Rc<Steering>,
}

/// One layer's window, with what is worked out once for all the foldings that a search tries.
pub struct Windows {
    /// Of a line buffer that reads each tap itself.
    direct: Rc<Steering>,
    has_fixed_padding: bool,
    /// By the number of windows that leave together.
    feeds: RefCell<FxHashMap<usize, Vec<Feed>>>,
}

impl Windows {
    pub fn new(window: &Window, input_pixels: usize) -> Self {
        Self {
            direct: Rc::new(Steering::new(window.clone(), input_pixels)),
            has_fixed_padding: false,
            feeds: RefCell::default(),
        }
    }

    pub fn window(&self) -> &Window {
        self.direct.window()
    }

    /// The pixels after which a beat of several pixels starts afresh. An input that is no image is one long row.
    pub fn input_width(&self) -> usize {
        self.direct.image_width.unwrap_or(self.direct.schedule.input_pixels as usize)
    }

    /// A pool pads with the code 0 in any model.
    pub fn with_fixed_padding(self) -> Self {
        Self { has_fixed_padding: true, ..self }
    }

    fn loads_padding(&self, context: &Context) -> bool {
        context.is_loaded() && !self.has_fixed_padding
    }

    /// The ways through tap registers for so many windows at once.
    fn routes(&self, pixels: usize) -> Vec<Route> {
        let columns = &self.window().columns;
        if pixels == 1 {
            // A line buffer alone does what the other routes do, and loses no cycle to far-reaching padding.
            return Route::sliding(columns, 1, None).into_iter().collect();
        }
        let routes = [
            Route::sliding(columns, pixels, Some(MOST_WAITING_BEATS)),
            Route::choosing(columns, pixels, MOST_CHOSEN_WORDS),
            Route::word_for_each_tap(columns, pixels),
        ];
        routes.into_iter().flatten().collect()
    }

    fn feeds(&self, pixels: usize) -> Vec<Feed> {
        if self.direct.image_width.is_none() {
            return Vec::new();
        }
        let window = self.window();
        let feed = |route: Route| {
            let rows = Axis { pitch: route.reads.extent, ..window.rows.clone() };
            let words = (rows.extent * rows.pitch) as usize;
            let reads = Window { rows, columns: route.reads.clone(), padding: window.padding };
            Feed { route: Rc::new(route), steering: Rc::new(Steering::new(reads, words)) }
        };
        let work_out = || self.routes(pixels).into_iter().map(feed).collect();
        self.feeds.borrow_mut().entry(pixels).or_insert_with(work_out).clone()
    }

    /// A line buffer for single pixels, which gives `ports` taps in each beat of the `output`.
    pub fn line_buffer<'s>(
        &self,
        context: &Context<'s>,
        request: Request,
        ports: usize,
        output: Format,
    ) -> LineBuffer<'s> {
        LineBuffer {
            steering: self.direct.clone(),
            input: context.operand_format(0, request.word_channels),
            output,
            groups: request.groups,
            ports,
            banks: Banks::default(),
            held_pixels: self.direct.schedule.capacity,
            ram_style: request.ram_style,
            is_loaded: self.loads_padding(context),
            device: context.device,
        }
    }

    /// A line buffer that reads columns of the `input`, as few words at a time as the pace allows, and tap registers
    /// that give whole windows.
    fn through_registers<'s>(
        &'s self,
        context: &Context<'s>,
        request: Request,
        feed: Feed,
        [input, output]: [Format; 2],
    ) -> Option<Subgraph<'s>> {
        let Feed { route, steering } = feed;
        let folds = input.beats() / steering.schedule.input_pixels as usize;
        if route.ahead * folds > MOST_WAITING_BEATS || route.behind * folds > MOST_KEPT_BEATS {
            return None;
        }
        let words = steering.window().taps();
        let steps = steering.window().pixels() * folds;
        let columns = Format { rows: steps, channels: words, lanes: words, bits: input.width() as u32 };
        let most_turns = (request.pace.max(input.beats()) / steps).max(1);
        let ports = words.div_ceil(most_turns);
        let takes_a_column_a_cycle = ports == words && request.pace <= steps;
        let in_step = steering.capacity_in_step().filter(|_| takes_a_column_a_cycle);
        let buffer = LineBuffer {
            held_pixels: in_step.unwrap_or(steering.schedule.capacity),
            steering,
            input,
            output: Format { lanes: ports, ..columns },
            groups: 1,
            ..self.line_buffer(context, request, ports, columns)
        };
        let mut units = Subgraph::of(Box::new(buffer.banked()));
        units.convert(units.output(), columns, context.device);
        units.push(Box::new(TapRegisters {
            window: self.window(),
            input: columns,
            output,
            lanes: input.lanes / request.pixels.min(self.input_width()),
            part_lanes: request.word_channels,
            groups: request.groups,
            padding: Padding {
                code: self.window().padding,
                code_bits: input.bits,
                is_loaded: self.loads_padding(context),
            },
            route,
        }));
        Some(units)
    }

    /// The cheapest units that do the work of this line buffer, and give its beats in the `wanted` format.
    pub fn one_by_one<'s>(
        &'s self,
        context: &Context<'s>,
        request: Request,
        mut buffer: LineBuffer<'s>,
        wanted: Format,
        idle_lanes: IdleLanes,
    ) -> Subgraph<'s> {
        if request.reads_each_tap {
            // Banks of the same kind of memory leave the timing as it is with copies.
            buffer.ram_style = buffer.memory().chosen_style(context.device);
        }
        let whole = Format { lanes: wanted.channels, ..wanted };
        // A gearbox may leave anything in idle lanes.
        let takes_gearbox = idle_lanes == IdleLanes::Ignored || wanted.last_lanes() == wanted.lanes;
        let may_slide = buffer.ports > 1 && self.window().columns.taps > 1 && takes_gearbox && !request.reads_each_tap;
        let feeds = if may_slide { self.feeds(1) } else { Vec::new() };
        let formats = [buffer.input, whole];
        let sliding = feeds.into_iter().filter_map(|feed| self.through_registers(context, request, feed, formats));
        let converted = |mut units: Subgraph<'s>| {
            units.convert(units.output(), wanted, context.device);
            units
        };
        let options = [Subgraph::of(Box::new(buffer.banked()))].into_iter().chain(sliding).map(converted);
        cheapest(options, |units| units, request.pace, context.device)
    }

    /// Takes several whole pixels in a beat, and gives the whole windows of as many neighbours in a beat: for each
    /// window its words' channels in turn, and for each of those the taps. A row's last beat may be short.
    pub fn abreast<'s>(&'s self, context: &Context<'s>, request: Request) -> Subgraph<'s> {
        let window = self.window();
        let operand = &context.operands[0];
        let folds = operand.channels().div_ceil(request.word_channels);
        let fold_codes = window.taps() * request.word_channels;
        let in_rows = |rows: usize, width: usize, codes: usize| Format {
            rows,
            channels: width * codes,
            lanes: request.pixels.min(width) * codes,
            bits: operand.bits,
        };
        let input = in_rows(operand.rows / self.input_width(), self.input_width(), operand.channels());
        let output = in_rows(window.rows.positions(), window.columns.positions(), folds * fold_codes);

        // One window at a time is enough for a slow consumer, and serves any window.
        let words = window.pixels() * folds;
        let ports = window.taps().div_ceil((request.pace / words).max(1));
        let taps =
            Format { rows: words, channels: fold_codes, lanes: ports * request.word_channels, bits: operand.bits };
        let buffer = self.line_buffer(context, request, ports, taps).banked();
        let mut in_turn = Subgraph::default();
        in_turn.convert(input, buffer.input, context.device);
        in_turn.push(Box::new(buffer));
        in_turn.convert(taps, output, context.device);

        let feeds = self.feeds(request.pixels).into_iter();
        let together = feeds.filter_map(|feed| self.through_registers(context, request, feed, [input, output]));
        cheapest(together.chain([in_turn]), |units| units, request.pace, context.device)
    }
}
