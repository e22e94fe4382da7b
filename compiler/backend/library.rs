//! The hand-written modules. A design gets those that it uses, under its own name, so that two designs can
//! share a project.

use crate::target::Family;

macro_rules! modules {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("../../hdl-templates/units/pleat_", $name, ".v")))),*] };
}

const MODULES: &[(&str, &str)] = &modules![
    "activity" "average" "axil" "checksum" "clamp" "combine" "counter" "delay" "fifo" "fork" "gearbox" "join" "level"
    "matvec" "merge" "meter" "narrow" "noise" "output" "peak" "pool" "ram" "registers" "resize" "results" "route" "scale"
    "search" "select" "sets" "source" "topk" "tree" "unrolled" "widen" "window"
];

/// Ends the lines that only a design with counters has.
const MONITOR_MARK: &str = "  // monitor\n";

pub fn names() -> impl Iterator<Item = &'static str> {
    MODULES.iter().map(|module| module.0)
}

/// Whether the module has ports that show its state to the counters.
pub fn has_monitor(name: &str) -> bool {
    MODULES.iter().any(|module| module.0 == name && module.1.contains(MONITOR_MARK))
}

pub fn renamed(source: &str, top: &str) -> String {
    source.replace("pleat_", &format!("{top}_"))
}

/// The name and source of each of the `used` modules and of all that they instantiate.
pub fn with_dependencies(
    mut used: Vec<&'static str>,
    top: &str,
    family: Family,
    is_monitored: bool,
) -> Vec<(String, String)> {
    let mut next = 0;
    while let Some((_, source)) = used.get(next).and_then(|name| MODULES.iter().find(|module| module.0 == *name)) {
        let needed = |name: &&str| source.contains(&format!("  pleat_{name} ")) && !used.contains(name);
        used.extend(MODULES.iter().map(|module| module.0).filter(needed).collect::<Vec<_>>());
        next += 1;
    }
    // iCE40 has no LUT memory.
    let small_memory = if family == Family::Ice40 { "\"logic\"" } else { "\"distributed\"" };
    let adapted = |source: &str| {
        let lines = source.split_inclusive('\n').filter(|line| is_monitored || !line.ends_with(MONITOR_MARK));
        renamed(&lines.collect::<String>().replace(MONITOR_MARK, "\n").replace("\"distributed\"", small_memory), top)
    };
    (MODULES.iter().filter(|module| used.contains(&module.0)))
        .map(|(name, source)| (format!("{top}_{name}"), adapted(source)))
        .collect()
}
