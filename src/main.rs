/// Reading a schema is mostly small allocations, which this does faster than the system's allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const PURGE_DELAY_MILLISECONDS: std::ffi::c_long = 10;

fn main() -> std::process::ExitCode {
    // By default freed memory is kept for seconds, so a growing list would hold all of its earlier copies too.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, PURGE_DELAY_MILLISECONDS);
    schemagate::run()
}
