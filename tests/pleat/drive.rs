//! `pleat drive` against `pleat sim --serve`, and against pseudo-terminals with no board behind them.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};
use std::time::Duration;

use serialport::{SerialPort, TTYPort};

use crate::board::{board_lint_is_clean, three_by_three};
use crate::support::net::{Flow, Net};
use crate::support::operators::{Quantizer, Slide};
use crate::support::{Outcome, Project, is_near, number};

const CHECKED: &str = "--input input.npy --expect expected_output.npy";

/// The simulated board of a project's `out`.
pub struct Served<'a> {
    project: &'a Project,
    server: Child,
    port: String,
}

impl<'a> Served<'a> {
    pub fn start(project: &'a Project, flags: &str) -> Self {
        let mut command = project.command(env!("CARGO_BIN_EXE_pleat"), "", &format!("sim out --serve {flags}"));
        let log = std::fs::File::create(project.path("serve.log")).unwrap();
        let mut server = command.stdout(Stdio::piped()).stderr(log).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(server.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let served = Self { project, server, port: line.split_whitespace().last().unwrap_or_default().to_string() };
        assert!(line.starts_with("Serving a simulated"), "{}", project.read("serve.log"));
        served
    }

    pub fn drive(&self, folder: &str, flags: &str) -> Outcome {
        self.project.pleat(&format!("drive {folder} --port {} --timeout 60 {flags}", self.port))
    }
}

impl Drop for Served<'_> {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

/// A client of its own, written from docs/boards.md. Gives the reply between its header and its CRC.
fn ask(port: &mut TTYPort, request: &[u8]) -> Vec<u8> {
    let crc = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC).checksum(request).to_le_bytes();
    let escape = |&byte: &u8| if (0x7c..=0x7e).contains(&byte) { vec![0x7d, byte ^ 0x20] } else { vec![byte] };
    let body: Vec<u8> = request.iter().chain(&crc).flat_map(escape).collect();
    port.write_all(&[b"~~", &body[..], b"||"].concat()).unwrap();
    let (mut wire, mut byte) = (Vec::new(), [0]);
    while !wire.ends_with(b"||") {
        port.read_exact(&mut byte).unwrap();
        wire.extend(byte);
    }
    // The last client may have left before the second closing byte of its reply came.
    let start = wire.iter().rposition(|&byte| byte == 0x7e).unwrap() + 1;
    let (mut bytes, mut reply) = (wire[start..wire.len() - 2].iter(), Vec::new());
    while let Some(&byte) = bytes.next() {
        reply.push(if byte == 0x7d { bytes.next().unwrap() ^ 0x20 } else { byte });
    }
    assert_eq!(reply[0], request[0]);
    reply[1..reply.len() - 4].to_vec()
}

fn follows_the_manual(board: &Served) {
    let mut port = serialport::new(&board.port, 3_000_000).timeout(Duration::from_secs(60)).open_native().unwrap();
    let build_id = u64::from_le_bytes(ask(&mut port, &[0x09])[..8].try_into().unwrap());
    assert!(board.project.read("out/board/pleat_top_board.v").contains(&format!("64'h{build_id:016x}")));
    // The same header gets the same reply, down to its cycle count. The bytes stay in the core as half a frame.
    let reply = ask(&mut port, &[0x41, 1, 0x7e, 3, 4, 5]);
    assert_eq!((&reply[..2], &ask(&mut port, &[0x41, 1, 0x7e, 3, 4, 5])), (&[6, 1][..], &reply));
    // This design has no registers, and there is no operation 6.
    assert_eq!([ask(&mut port, &[0x62, 0, 0])[1], ask(&mut port, &[0xc3])[1]], [5, 5]);
    board.drive("out", "").exits(2, &["cannot open the serial port"]);
}

fn samples_the_sensors(board: &Served) {
    let files = [
        ("a/name", "ina226"),
        ("a/power1_input", "1500000"),
        ("a/power1_label", "VCC INT"),
        ("a/curr1_input", "7"),
        ("b/name", "ina3221"),
        ("b/curr2_input", "40"),
        ("b/in2_input", "3300"),
        ("c/temp1_input", "40000"),
    ];
    for (name, text) in files {
        std::fs::create_dir_all(board.project.path(&name[..1])).unwrap();
        board.project.write(name, format!("{text}\n"));
    }
    board.drive("out", "--sensor a --sensor b --sensor b/in2_input").exits(0, &["do not show the design's power"]);
    let power = board.project.report("report_board_power");
    let figures = [("avg_VCC_INT", 1500.0), ("max_ina3221_2", 132.0), ("avg_total", 1632.0), ("min_total", 1632.0)];
    figures.iter().for_each(|(key, milliwatts)| is_near(&power[format!("{key}_power")], *milliwatts));
    assert_eq!(power["level"], "simulated");
    board.drive("out", "--sensor c").exits(2, &["has no power sensor"]);
    board.project.write("a/power1_input", "n/a");
    board.drive("out", "--sensor a").exits(2, &["power1_input holds \"n/a\""]);
}

fn recovers_from_every_kind_of_fault(project: &Project) {
    // The distance is prime to the packets' lengths, so that the faults fall on marks, headers, data and CRCs.
    let faults = [("request", 331), ("reply", 211)].into_iter().flat_map(|(way, distance)| {
        (0..80).map(move |n| format!("--inject {}-{way}:{} ", ["damage", "lose"][n % 2], 3 + n * distance))
    });
    let board = Served::start(project, &faults.collect::<String>());
    board
        .drive("out", &format!("{CHECKED} --frames 600"))
        .succeeds()
        .prints("Requests sent again")
        .prints("as expected");
    assert_eq!(project.read("serve.log").lines().filter(|line| line.starts_with("Injected")).count(), 160);
    assert!(project.report("report_throughput_test")["retries"].as_u64() > Some(60));
}

#[test]
fn the_driver_runs_an_example_on_the_simulated_board() {
    let project = Project::example("digits_mlp");
    project.build("--board icebreaker --clock-mhz 24 --folding folding.yaml").succeeds();
    let board = Served::start(&project, "");
    let run = board.drive("out", &format!("{CHECKED} --labels labels.npy --output y.npy")).succeeds();
    let run = run.prints("on a simulated icebreaker").prints("288 of 300").prints("are as expected");
    assert!(!run.out.contains("measured") && project.load::<f32>("y.npy").0 == [300, 10]);
    let (test, validation) = (project.report("report_throughput_test"), project.report("report_dma_validate"));
    assert!(test["level"] == "simulated" && validation["level"] == "simulated" && test["retries"] == 0);
    is_near(&validation["top-1_accuracy"], 96.0);
    let figure = |key: &str| test[key].as_f64().expect(key);
    is_near(&test["throughput[images/s]"], 300e3 / figure("runtime[ms]"));
    // In simulated time, the run takes little longer than its bytes take on the wire.
    let on_wire = figure("copy_input_data_to_device[ms]") + figure("copy_output_data_from_device[ms]");
    assert!((0.97..1.3).contains(&(figure("runtime[ms]") / on_wire)), "{test}");
    assert!(
        ["fold_input", "pack_input", "unpack_output", "unfold_output"]
            .iter()
            .all(|key| figure(&format!("{key}[ms]")) > 0.0)
    );

    follows_the_manual(&board);
    samples_the_sensors(&board);
    assert!(!project.path("out/report/report_dma_validate.json").exists());
    project.pleat("build model.onnx -o other --board icebreaker --clock-mhz 24 --target-cycles 2000").succeeds();
    board.drive("other", "").exits(1, &["has build", "but other is build"]);
    recovers_from_every_kind_of_fault(&project);

    // The driver now waits for outputs that never come.
    project.edit("out/state/design.json", |text| {
        text.replace(
            r#""outputs":[{"label":null,"format":{"rows":1,"#,
            r#""outputs":[{"label":null,"format":{"rows":2,"#,
        )
    });
    board.drive("out", "--frames 1").exits(1, &["the design hangs"]);
}

/// The first outputs are due long before a frame's input ends, and both are several packets long.
#[test]
fn wide_ports_and_long_frames_pass_and_the_board_names_its_level() {
    let mut net = Net::new(3, &[5, 12, 12], 2);
    let x = net.quantized_input(7);
    let x = net.resize(&x, [2.0, 2.0]);
    let x = net.pool(&x, "max", Slide::square(2, 1, 0));
    let project = net.project(&x);
    project.build("--board ulx3s --clock-mhz 25 --target-cycles 576").succeeds();
    let ports = project.json("out/interface.json");
    assert!(ports["input"]["port"]["tdata_bits"] == 40 && ports["output"]["port"]["tdata_bits"] == 40, "{ports}");
    board_lint_is_clean(&project);
    // The real PLL's module differs from its model in this bit.
    project.edit("out/sim/board/pleat_top_board_pll.v", |text| text.replace("waited[4], 1'b1}", "waited[4], 1'b0}"));
    Served::start(&project, "").drive("out", CHECKED).succeeds().prints("are as expected");
    assert_eq!(project.report("report_throughput_test")["level"], "measured");
}

#[test]
fn the_driver_loads_weights_and_reads_the_instrumentation() {
    let [project, retrained] = [1, 2].map(|seed| {
        let mut net = Net::new(seed, &[40], 10);
        let x = net.quantized_input(4);
        let x = net.dense(&x, 8, Quantizer::signed(3), false);
        let x = net.quant(&x, Quantizer::signed(3));
        let x = net.dense(&x, 5, Quantizer::signed(3), false);
        net.project(&x)
    });
    let folding = "defaults: {pe: 1, simd: 2, runtime_writeable_weights: true}";
    project.build_with(folding, "--board icebreaker --clock-mhz 24 --instrument").succeeds();
    board_lint_is_clean(&project);
    // A burst whose reply is lost must not be written twice.
    let faults: String = (1..100).map(|n| format!("--inject damage-reply:{} ", 37 * n)).collect();
    let board = Served::start(&project, &faults);
    board.drive("out", CHECKED).succeeds().prints("are as expected").prints("The checksums equal the reference's");
    let (read, predicted) =
        (project.report("report_experiment_instrumentation"), project.report("estimate_network_performance"));
    assert!(read["level"] == "simulated" && read["equals_timing_model"] == true, "{read}");
    assert_eq!(number(&read["interval_cycles"]), number(&predicted["interval_cycles"]));

    for name in ["model.onnx", "input.npy", "expected_output.npy"] {
        std::fs::copy(retrained.path(name), project.path(name)).unwrap();
    }
    project.pleat("reload out model.onnx -o retrained").succeeds();
    board.drive("retrained", CHECKED).succeeds().prints("Loaded the weights").prints("are as expected");
    board.drive("out", CHECKED).exits(1, &["are not as expected"]);

    // With another model's weights, the board's outputs and its checksum are both wrong.
    project.write("retrained/weights/load.hex", project.read("out/weights/load.hex"));
    let causes =
        ["the board differs from the reference, first in frame 0", "first wrong checksum is that of the output"];
    board.drive("retrained", CHECKED).exits(1, &causes);
}

/// Sends one frame of zeros to each input as docs/boards.md says, and counts the beats of each output.
fn several_ports_follow_the_manual(board: &Served) {
    let interface = board.project.json("out/interface.json");
    let of_side = |side: &str, key: &str| -> Vec<usize> {
        interface[side].as_array().unwrap().iter().map(|tensor| number(&tensor["port"][key]) as usize).collect()
    };
    let mut port = serialport::new(&board.port, 3_000_000).timeout(Duration::from_secs(60)).open_native().unwrap();
    ask(&mut port, &[0x20]);
    // A request without segments takes nothing.
    assert_eq!(ask(&mut port, &[0x40])[..4], [1, 1, 1, 1]);

    let beats = of_side("inputs", "beats_per_frame");
    let mut unsent: Vec<usize> =
        of_side("inputs", "tdata_bits").iter().zip(beats).map(|(bits, n)| bits / 8 * n).collect();
    let mut data = Vec::new();
    for sequence in 1.. {
        assert!(sequence < 32, "{unsent:?} bytes are left");
        let mut request = vec![0x40 | sequence];
        let mut starts = Vec::new();
        // The segments are far from the ratio in which the core takes them.
        for (left, most) in unsent.iter().zip([150, 40, 2]) {
            starts.push(request.len() + 1);
            let end = request.len() + 1 + most.min(*left);
            request.push(end as u8);
            request.resize(end, 0);
        }
        let reply = ask(&mut port, &request);
        let (new, ending) = reply.split_at(reply.len() - 8);
        for input in 0..3 {
            unsent[input] -= usize::from(ending[input]) - starts[input];
        }
        data.extend(new);
        if unsent == [0; 3] && new.is_empty() {
            break;
        }
    }
    let widths = of_side("outputs", "tdata_bits");
    let mut counted = [0; 3];
    let mut rest: &[u8] = &data;
    while let [output, bytes @ ..] = rest {
        counted[usize::from(*output)] += 1;
        rest = &bytes[widths[usize::from(*output)] / 8..];
    }
    assert_eq!(counted[..], of_side("outputs", "beats_per_frame"));
}

#[test]
fn several_inputs_and_outputs_share_the_serial_line() {
    let project = three_by_three();
    project.build("--board icebreaker --clock-mhz 24 --target-cycles 64 --instrument").succeeds();
    let faults = ["damage-request:40", "lose-request:600", "damage-reply:100", "lose-reply:900"];
    let board = Served::start(&project, &faults.map(|fault| format!("--inject {fault}")).join(" "));

    // The labels are the expected scores' best classes, but for the last frame's.
    let mut archive = zip::ZipArchive::new(std::fs::File::open(project.path("expected_output.npz")).unwrap()).unwrap();
    let scores: Vec<f64> = npyz::NpyFile::new(archive.by_name("scores.npy").unwrap()).unwrap().into_vec().unwrap();
    let best = |scores: &[f64]| (0..4).rev().max_by(|&a, &b| scores[a].total_cmp(&scores[b])).unwrap() as f64;
    let mut frames: Vec<Vec<f64>> = scores.chunks(4).map(|scores| vec![best(scores)]).collect();
    frames[2][0] = (frames[2][0] + 1.0) % 4.0;
    project.save_arrays("labels.npz", &[&Flow { name: "scores".to_string(), shape: Vec::new(), frames }]);

    let flags = format!("{} --labels labels.npz --output y.npz --frames 5", project.frames_flags());
    let run = board.drive("out", &flags).succeeds().prints("All 5 frames equal").prints("are as expected");
    run.prints("The checksums equal the reference's").prints("equal the timing model");
    project.pleat("run out --input input.npz --expect y.npz").succeeds();
    let validation = project.report("report_dma_validate");
    is_near(&validation["top-1_accuracy"], 200.0 / 3.0);
    is_near(&validation["outputs"]["scores"], 200.0 / 3.0);
    let test = project.report("report_throughput_test");
    assert_eq!(test["retries"], 4);
    // The board never sits out its patience for an input that waits for another.
    let on_wire = number(&test["copy_input_data_to_device[ms]"]) + number(&test["copy_output_data_from_device[ms]"]);
    assert!(number(&test["runtime[ms]"]) < 1.2 * on_wire, "{test}");

    several_ports_follow_the_manual(&board);
}

#[test]
fn a_port_without_a_board_is_a_time_out() {
    let project = Project::perceptron();
    project.build("--board icebreaker").succeeds();
    project.pleat("drive out --port none").exits(2, &["cannot open the serial port none"]);
    project.pleat("drive out --port model.onnx").exits(2, &["cannot open the serial port model.onnx"]);
    project.pleat("sim out --serve --inject lose-replay:4").exits(2, &["did you mean `lose-reply`?"]);
    let (mut far_end, near_end) = TTYPort::pair().unwrap();
    let drive = || project.pleat(&format!("drive out --port {} --timeout 2", near_end.name().unwrap()));
    drive().exits(1, &["timed out: in 2 s it sent nothing", "openFPGALoader -b ice40_generic out/board/bitstream.bin"]);
    std::thread::scope(|scope| {
        let driver = scope.spawn(drive);
        let mut bytes = [0; 64];
        while !driver.is_finished() {
            let count = far_end.read(&mut bytes).unwrap_or(0);
            far_end.write_all(&bytes[..count]).unwrap();
        }
        driver.join().unwrap().exits(1, &["bytes, but no valid reply"]);
    });
    assert!(!project.path("out/report/report_throughput_test.json").exists());
}
