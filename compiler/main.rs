//! The `pleat` program.

fn main() -> std::process::ExitCode {
    pleat::main()
}
