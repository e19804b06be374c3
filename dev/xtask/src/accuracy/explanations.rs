//! The disagreements that are no fault of clcheck's, each with its reason.

pub struct Explanation {
    /// The compilers, by the start of their names.
    pub compilers: &'static [&'static str],
    /// Any of these, in clcheck's objection or else in the compiler's error.
    pub signs: &'static [&'static str],
    pub reason: &'static str,
}

/// The compiler builds what the specification does not allow on its device.
pub const LENIENT: &[Explanation] = &[
    Explanation {
        compilers: &["clang"],
        signs: &["needs __opencl_c_images"],
        reason: "Images are optional in every version; clang can switch them off only from 3.0 on",
    },
    Explanation {
        compilers: &["clang", "rusticl"],
        signs: &["[acquire and release ordering:", "[device scope:"],
        reason: "These memory orders and scopes need their feature; clang always declares the constants",
    },
    Explanation {
        compilers: &["clang", "rusticl"],
        signs: &["minimum or maximum in"],
        reason: "Floating atomics need `cl_ext_float_atomics`; clang takes another type's overload instead",
    },
    Explanation {
        compilers: &["clang", "rusticl"],
        signs: &[": DBL_"],
        reason: "`DBL_*` exist only with fp64; clang defines them anyway and demotes them to `float`",
    },
    Explanation {
        compilers: &["clang", "rusticl", "pocl"],
        signs: &["[16-bit floating point: half]"],
        reason: "Without fp16, `half` may only be pointed to; clang allows it as a structure's member",
    },
    Explanation {
        compilers: &["clang", "rusticl", "pocl", "intel"],
        signs: &["[added in OpenCL C 2.0: s]"],
        reason: "Before 2.0 a structure argument may hold no pointer; clang misses one whose type an earlier argument has",
    },
    Explanation {
        compilers: &["clang", "rusticl", "pocl"],
        signs: &["intel_reqd_sub_group_size"],
        reason: "The sub-group size attribute needs its extension; others build the kernel and ignore it",
    },
    Explanation {
        compilers: &["rusticl"],
        signs: &["[a depth image:"],
        reason: "Depth images need `cl_khr_depth_images`; the compiler knows the type on any device",
    },
    Explanation {
        compilers: &["clang", "rusticl", "pocl", "intel"],
        signs: &["is empty ["],
        reason: "C needs at least one declaration, and an empty string crashes drivers; it builds here because they are given a newline instead",
    },
];

/// The compiler refuses, but not for want of a capability or a language.
pub const OTHER_REFUSALS: &[Explanation] = &[
    Explanation {
        compilers: &["intel"],
        signs: &[
            "incompatible pointer types",
            "chained comparison",
            "follows non-static declaration",
        ],
        reason: "Mistakes in C, or clashes with a built-in's name, that clang 19 lets pass and Intel's newer compiler does not",
    },
    Explanation {
        compilers: &["intel"],
        signs: &[
            "undeclared identifier 'dot_",
            "call to 'dot'",
            "undeclared identifier 'clock_read",
        ],
        reason: "Intel lists the dot product and clock extensions, but hides their built-ins from OpenCL C 1.2",
    },
    Explanation {
        compilers: &["intel"],
        signs: &["Symbols not found: [ __sub_group_commit_read_pipe"],
        reason: "Intel lists pipes and sub-groups, but lacks the built-ins that use both",
    },
    Explanation {
        compilers: &["intel"],
        signs: &[
            "Symbols not found: [ _Z7shuffleDv16_Dh",
            "Symbols not found: [ _Z8shuffle2Dv16_Dh",
        ],
        reason: "Intel lists fp16, but lacks `shuffle` and `shuffle2` for `half`",
    },
    Explanation {
        compilers: &["clang"],
        signs: &[
            "'atomic_fetch_min_explicit' is ambiguous",
            "'atomic_fetch_max_explicit' is ambiguous",
        ],
        reason: "clang's default declarations omit the `half` minimum and maximum under their own feature; its `opencl-c.h` has them",
    },
    Explanation {
        compilers: &["intel", "rusticl"],
        signs: &["the driver aborted", "the driver did not answer"],
        reason: "The driver crashes or hangs on a valid kernel",
    },
];

pub fn find(table: &'static [Explanation], compiler: &str, evidence: &str) -> Option<&'static str> {
    let applies = |known: &&Explanation| {
        known.compilers.iter().any(|name| compiler.starts_with(name))
            && known.signs.iter().any(|sign| evidence.contains(sign))
    };
    table.iter().find(applies).map(|known| known.reason)
}
