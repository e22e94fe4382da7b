//! Folders that earlier releases wrote keep working. `tests/released/README.md` says how to add one.

use std::path::Path;

use crate::support::{Outcome, Project};

const RESULTS: [&str; 3] = ["rtlsim_performance", "post_synth_resources", "ooc_synth_and_timing"];

/// A copy of each folder in `tests/released`.
pub fn releases() -> Vec<Project> {
    let entries = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/released").read_dir().unwrap();
    let copy = |release: std::path::PathBuf| {
        let project = Project::empty();
        Outcome::of(project.command("cp", "", "-R").arg(release.join(".")).arg(".")).succeeds();
        project
    };
    let projects: Vec<Project> =
        entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()).map(copy).collect();
    assert!(!projects.is_empty());
    projects
}

#[test]
fn a_released_folder_runs_simulates_and_reports() {
    for project in releases() {
        let (simulated, routed) = (project.report(RESULTS[0]), project.report(RESULTS[2]));
        let fmax = format!("{:.2}", routed["fmax_mhz"].as_f64().unwrap());
        project.pleat("report out").succeeds().prints(&fmax).prints(&routed["LUT"].to_string());
        project.reference_is_exact();
        project.hardware_is_exact("");
        for key in ["interval_cycles", "latency_cycles"] {
            assert_eq!(project.report(RESULTS[0])[key], simulated[key]);
        }
        assert_eq!(project.report(RESULTS[2]), routed);
        assert_eq!(project.backups("out"), [""; 0]);
    }
}

#[test]
fn a_released_folder_serves_the_commands_that_compile_it_again() {
    for project in releases() {
        for command in ["profile out", "bench out", "power out", "report out --html --json", "export out"] {
            project.pleat(command).succeeds();
        }
        assert_eq!(project.backups("out"), [""; 0]);
    }
}

#[test]
fn a_released_folder_is_built_again_with_its_folding_file() {
    for project in releases() {
        let cycles = project.report("estimate_layer_cycles");
        let flags = format!("--folding out/folding.yaml {}", project.read("flags.txt"));
        assert_eq!(project.build(&flags).succeeds().err, "");
        assert_eq!(project.report("estimate_layer_cycles"), cycles);
        project.reference_is_exact();
    }
}

#[test]
fn another_design_leaves_nothing_of_a_released_folder() {
    for project in releases() {
        let flags = "--target-cycles 20 --top-name other";
        project.build(flags).succeeds();
        project.pleat(&format!("build model.onnx -o fresh {flags}")).succeeds();
        assert_eq!(project.tree("out"), project.tree("fresh"));
    }
}

#[test]
fn the_first_releases_unrecorded_files_are_told_from_the_users() {
    let is_first = |project: &Project| !project.read("out/state/files.json").contains("\"results\"");
    let project = releases().into_iter().find(is_first).unwrap();
    project.tool("mkdir", "out", "sim/work synth/work").succeeds();
    let pleats =
        ["sim/waveform.fst", "sim/work/bench-0123456789abcdef-O0", "sim/work/input.hex", "synth/work/routed.json"];
    for name in pleats.iter().chain(&["sim/work/bench-notes.txt"]) {
        project.write(&format!("out/{name}"), "");
    }
    project.edit("out/report/rtlsim_performance.json", |text| format!("{text}mine"));
    project.build("--target-cycles 20").succeeds();
    assert_eq!(project.backups("out"), ["report/rtlsim_performance.json.edited-1"]);
    assert!(pleats.iter().all(|name| !project.path("out").join(name).exists()));
    assert!(project.path("out/sim/work/bench-notes.txt").exists());
}
