//! Bounds on input, so that no file can exhaust time, memory or the stack.

/// Bytes in one file, and in one program with its headers.
pub const SOURCE_BYTES: usize = 32 << 20;
/// Levels of `#include`.
pub const INCLUDE_DEPTH: usize = 200;
/// `#include` directives met in one program.
pub const INCLUDES: usize = 50_000;
/// Levels of nested expressions, statements, declarators, macro arguments or Rust brackets.
pub const NESTING: usize = 1024;
/// Tokens that macro expansion may handle, on top of one for each byte of source.
pub const EXPANSION_TOKENS: usize = 4_000_000;
/// Bytes of text that count as one more token, since a macro can repeat a very long one.
pub const BYTES_PER_TOKEN: usize = 16;
/// Steps that the parser may spend on work that is not linear: going back, searching overloads and
/// anonymous members, and following calls from each kernel. An unoptimised build script takes
/// about a second for them.
pub const SEARCH_STEPS: usize = 20_000_000;
/// Further steps for each token, so that a large program has room.
pub const SEARCH_STEPS_PER_TOKEN: usize = 16;
/// Tokens in one program, before or after expansion.
pub const PROGRAM_TOKENS: usize = 16_000_000;

/// The refusal past [`INCLUDE_DEPTH`].
pub fn includes_too_deep() -> String {
    format!("includes nest deeper than the limit of {INCLUDE_DEPTH}")
}

/// The refusal past [`INCLUDES`].
pub fn too_many_includes() -> String {
    format!("the program has more than the limit of {INCLUDES} includes")
}

/// Stack for [`with_stack`]: enough for [`NESTING`] levels of unoptimised frames.
pub const STACK_BYTES: usize = 64 << 20;

/// Runs `work` on a stack that is deep enough for any input within the limits.
///
/// Test and application threads often have 2 MiB or less.
pub fn with_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let mut work = Some(work);
    let outcome = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
        let handle = thread.spawn_scoped(scope, || work.take().map(|work| work()));
        handle.ok().map(|handle| handle.join())
    });
    match (outcome, work) {
        (Some(Ok(Some(value))), _) => value,
        (Some(Err(panic)), _) => std::panic::resume_unwind(panic),
        // No thread could be started, so the caller's stack has to do.
        (_, Some(work)) => work(),
        _ => unreachable!("the work either ran or is still there"),
    }
}
