fn main() -> std::process::ExitCode {
    schemagate::run()
}
