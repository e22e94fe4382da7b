//! The output folder: what it holds, and what a rebuild does to it.

use std::fs;

use crate::support::Project;
use crate::support::operators::perceptron;

fn perceptron_project() -> Project {
    let (net, output) = perceptron();
    net.project(&output)
}

#[test]
fn the_estimates_have_the_worked_values() {
    let project = perceptron_project();
    project
        .build_with(
            "layers: {dense_0: {pe: 3, simd: 5}, dense_1: {pe: 1, simd: 5}}",
            "--clock-mhz 120 --device xc7z020",
        )
        .succeeds();
    assert_eq!(project.report("estimate_layer_cycles"), serde_json::json!({"dense_0": 4 * 3, "dense_1": 5 * 2}));
    let performance = project.report("estimate_network_performance");
    assert_eq!(
        (&performance["max_cycles_node_name"], &performance["critical_path_cycles"]),
        (&"dense_0".into(), &22.into())
    );
    assert_eq!(performance["estimated_throughput_fps"], 1e7);
    let counts = project.report("op_and_param_counts");
    assert_eq!((&counts["dense_0"]["op_mac_3bx4b"], &counts["total"]["param_weight_3b"]), (&120.into(), &170.0.into()));
    let resources = project.report("estimate_layer_resources");
    let lut = |key: &str| resources[key]["LUT"].as_f64().unwrap();
    assert_eq!(lut("total"), lut("dense_0") + lut("dense_1"));
    assert!(
        resources["total"]["BRAM_18K"].is_number() && project.report("time_per_step")["total_build_time"].is_number()
    );
    let interface: serde_json::Value = serde_json::from_str(&project.read("out/interface.json")).unwrap();
    let port = &interface["input"]["port"];
    assert_eq!(
        (&port["datatype"], &port["tdata_bits"], &port["beats_per_frame"]),
        (&"INT4".into(), &24.into(), &3.into())
    );
}

#[test]
fn results_outlive_only_a_rebuild_of_the_same_design() {
    let project = perceptron_project();
    project.build("--target-cycles 20").succeeds();
    project.pleat("report out").succeeds().prints("Simulation: not run");
    project.pleat("sim out").succeeds();
    project.build("--target-cycles 20").succeeds();
    assert!(!project.pleat("report out").succeeds().out.contains("Simulation: not run"));
    project.build("--target-cycles 20 --clock-mhz 50").succeeds();
    project.pleat("report out").succeeds().prints("Simulation: not run");
    assert!(!project.path("out/report/rtlsim_performance.json").exists());
}

#[test]
fn a_rebuild_removes_its_old_files_and_keeps_the_users() {
    let project = perceptron_project();
    project.build("--target-cycles 20 --top-name old").succeeds();
    project.write("out/rtl/mine.v", "// mine");
    project.edit("out/rtl/old.v", |text| format!("{text}// changed"));
    project.edit("out/folding.yaml", |text| text.replace("ram_style: auto", "ram_style: block"));
    let edited = project.read("out/folding.yaml");
    project.build("--target-cycles 20").exits(0, &["folding.yaml.edited-1", "old.v.edited-1"]);
    assert_eq!(project.read("out/folding.yaml.edited-1"), edited);
    let others: Vec<String> =
        project.contents("out/rtl").into_keys().filter(|name| !name.starts_with("pleat_top")).collect();
    assert_eq!(others, ["files.f", "mine.v", "old.v.edited-1"]);
}

#[test]
fn editing_the_written_folding_in_place_is_the_loop() {
    let project = perceptron_project();
    project.build("--target-cycles 1000").succeeds();
    project.edit("out/folding.yaml", |text| text.replace("dense_0: {pe: 1,", "dense_0: {pe: 4,"));
    assert_eq!(project.build("--folding out/folding.yaml").succeeds().err, "");
    assert_eq!(project.report("estimate_layer_cycles")["dense_0"], 3 * 12);

    project.edit("out/folding.yaml", |text| format!("# my reasons\n{text}"));
    project.build("--folding out/folding.yaml").exits(0, &["folding.yaml.edited-1"]);
    assert!(project.read("out/folding.yaml.edited-1").starts_with("# my reasons"));
}

#[test]
fn two_designs_share_a_project_and_a_models_names_stay_text() {
    let (mut net, output) = perceptron();
    net.graph
        .node
        .iter_mut()
        .for_each(|node| node.name = "a\nendmodule /* \" `define é verilator lint_off\\".to_string());
    let project = net.project(&output);
    let mut sources = String::new();
    for (name, target) in [("slow", 200), ("fast", 4)] {
        project.build(&format!("--top-name {name} --target-cycles {target}")).succeeds();
        project.lint_is_clean();
        fs::rename(project.path("out/rtl"), project.path(name)).unwrap();
        sources.extend(project.read(&format!("{name}/files.f")).lines().map(|file| format!("{name}/{file} ")));
    }
    project.tool("iverilog", "", &format!("-g2005 -s slow -s fast -o both {sources}")).succeeds();
}
