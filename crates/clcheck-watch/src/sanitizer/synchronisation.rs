//! Recognises kernels that may order their work-items in ways that Oclgrind does not follow.

/// Whether a kernel, or a function that it may call, has what locks and flags are made of.
pub(super) fn may_be_hand_made(source: &str, kernel: &str) -> bool {
    let text = without_other_kernels(source, kernel);
    let has = |parts: &[&str]| parts.iter().any(|part| text.contains(part));
    has(&["_xchg", "_cmpxchg", "atomic_exchange", "atomic_compare", "atomic_flag", "atomic_load"])
        || has(&["atomic_", "atom_"]) && has(&["mem_fence", "work_item_fence"])
}

fn without_other_kernels(source: &str, kernel: &str) -> String {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut kept = String::new();
    // Where the current top-level item starts, and where its body does.
    let (mut start, mut body, mut depth) = (0, 0, 0_usize);
    for (at, brace) in source.match_indices(['{', '}']) {
        if brace == "{" {
            if depth == 0 {
                body = at;
            }
            depth += 1;
        } else if depth > 0 {
            depth -= 1;
            if depth == 0 {
                let head = &source[start..body];
                let names = |name: &str| head.split(|c| !is_word(c)).any(|word| word == name);
                let is_other = (names("kernel") || names("__kernel")) && !names(kernel);
                kept += if is_other { head } else { &source[start..at] };
                start = at;
            }
        }
    }
    kept + &source[start..]
}
