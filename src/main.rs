use std::process::ExitCode;

fn main() -> ExitCode {
    pansa::main()
}
