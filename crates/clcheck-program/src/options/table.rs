//! Every build option that clcheck knows: who defines it, and what it does to the analysis.

use self::Argument::{Attached, AttachedOrNext, Next};
use self::OptionKind as Kind;
use crate::Version;

/// What an option does to the analysis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OptionKind {
    /// Defines a macro.
    Define,
    /// Undefines a macro.
    Undefine,
    /// Adds a folder to search for headers.
    Include,
    /// Reads a header before the source.
    IncludeFile,
    /// Chooses the language.
    Std,
    /// Lets the compiler assume that no value is NaN or infinite.
    FiniteMath,
    /// The same, and defines `__FAST_RELAXED_MATH__`.
    FastMath,
    /// Turns the optimiser off.
    NoOptimiser,
    /// Makes `0.5` a `float`.
    SingleConstants,
    /// Makes the compiler's warnings errors.
    WarningsAreErrors,
    /// Silences the compiler's warnings, even under `-Werror`.
    NoWarnings,
    /// Demands that the work-group size divides the global size.
    UniformGroups,
    /// Needs what the rule of the built-ins' table with this id needs.
    Needs(&'static str),
    /// Changes only the code that the compiler makes, or what it prints.
    Tuning,
    /// It is not in the table.
    Unknown,
}

/// Who defines an option.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The specification, from this version of OpenCL on.
    Standard(Version),
    /// The specification, for `clLinkProgram` alone.
    Linker,
    /// The drivers whose platforms have one of these words in their names.
    Vendors(&'static [&'static str]),
}

/// Where an option's argument stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Argument {
    None,
    /// In the same word, after the name.
    Attached,
    /// In the next word.
    Next,
    AttachedOrNext,
}

/// One row of the table.
#[derive(Debug, PartialEq, Eq)]
pub struct KnownOption {
    /// Its spelling, without an argument.
    pub name: &'static str,
    /// Who defines it.
    pub origin: Origin,
    /// The drivers that were seen to refuse it although their version has it: a word of the
    /// platform's name, and the start of the driver's version.
    pub refused_by: &'static [(&'static str, &'static str)],
    pub(super) argument: Argument,
    pub(super) kind: OptionKind,
}

impl KnownOption {
    const fn taking(self, argument: Argument) -> Self {
        Self { argument, ..self }
    }

    const fn doing(self, kind: OptionKind) -> Self {
        Self { kind, ..self }
    }

    const fn refused_by(self, refused_by: &'static [(&'static str, &'static str)]) -> Self {
        Self { refused_by, ..self }
    }

    pub(super) fn find(word: &str) -> Option<&'static Self> {
        let fits = |row: &&Self| match row.argument {
            Argument::None | Next => word == row.name,
            Attached | AttachedOrNext => word.starts_with(row.name),
        };
        TABLE.iter().find(fits)
    }
}

const fn row(origin: Origin, name: &'static str) -> KnownOption {
    KnownOption { name, origin, refused_by: &[], argument: Argument::None, kind: Kind::Tuning }
}

const V1_0: Origin = Origin::Standard(Version::V1_0);
const V1_1: Origin = Origin::Standard(Version::V1_1);
const V1_2: Origin = Origin::Standard(Version::V1_2);
const V2_0: Origin = Origin::Standard(Version::V2_0);
const V2_1: Origin = Origin::Standard(Version::V2_1);
const NVIDIA: Origin = Origin::Vendors(&["NVIDIA"]);
const INTEL: Origin = Origin::Vendors(&["Intel(R)"]);
const AMD: Origin = Origin::Vendors(&["AMD"]);
const ARM: Origin = Origin::Vendors(&["ARM"]);
const QUALCOMM: Origin = Origin::Vendors(&["QUALCOMM"]);
/// rusticl hands its options to clang as they are.
const CLANG: Origin = Origin::Vendors(&["rusticl"]);

const NVIDIA_580: (&str, &str) = ("NVIDIA", "580.");
const POCL_3_1: (&str, &str) = ("Portable Computing Language", "3.1");
const RUSTICL_22: (&str, &str) = ("rusticl", "22.");

const NVIDIA_ONLY: OptionKind = Kind::Needs("option-nvidia");

/// The starts of options that a vendor adds to from one driver to the next.
pub(super) const VENDOR_PREFIXES: [&str; 5] =
    ["-cl-nv-", "-cl-intel-", "-cl-arm-", "-cl-qcom-", "-cl-img-"];

/// The table.
pub const TABLE: &[KnownOption] = &[
    row(V1_0, "-D").taking(AttachedOrNext).doing(Kind::Define),
    row(V1_0, "-I").taking(AttachedOrNext).doing(Kind::Include),
    row(V1_0, "-cl-single-precision-constant").doing(Kind::SingleConstants),
    row(V1_0, "-cl-denorms-are-zero"),
    row(V1_0, "-cl-opt-disable").doing(Kind::NoOptimiser),
    row(V1_0, "-cl-strict-aliasing"),
    row(V1_0, "-cl-mad-enable"),
    row(V1_0, "-cl-no-signed-zeros"),
    row(V1_0, "-cl-unsafe-math-optimizations"),
    row(V1_0, "-cl-finite-math-only").doing(Kind::FiniteMath),
    row(V1_0, "-cl-fast-relaxed-math").doing(Kind::FastMath),
    row(V1_0, "-w").doing(Kind::NoWarnings),
    row(V1_0, "-Werror").doing(Kind::WarningsAreErrors),
    row(V1_1, "-cl-std=").taking(Attached).doing(Kind::Std),
    row(V1_2, "-cl-fp32-correctly-rounded-divide-sqrt")
        .doing(Kind::Needs("option-correctly-rounded")),
    row(V1_2, "-cl-kernel-arg-info"),
    row(V2_0, "-cl-uniform-work-group-size").doing(Kind::UniformGroups).refused_by(&[NVIDIA_580]),
    row(V2_0, "-g").refused_by(&[RUSTICL_22]),
    row(V2_1, "-cl-no-subgroup-ifp").refused_by(&[NVIDIA_580, POCL_3_1, RUSTICL_22]),
    row(Origin::Linker, "-create-library"),
    row(Origin::Linker, "-enable-link-options"),
    // cl_nv_compiler_options
    row(NVIDIA, "-cl-nv-verbose").doing(NVIDIA_ONLY),
    row(NVIDIA, "-cl-nv-maxrregcount=").taking(Attached).doing(NVIDIA_ONLY),
    row(NVIDIA, "-cl-nv-maxrregcount").taking(Next).doing(NVIDIA_ONLY),
    row(NVIDIA, "-cl-nv-opt-level=").taking(Attached).doing(NVIDIA_ONLY),
    row(NVIDIA, "-cl-nv-opt-level").taking(Next).doing(NVIDIA_ONLY),
    row(NVIDIA, "-cl-nv-arch").taking(Next).doing(NVIDIA_ONLY),
    row(INTEL, "-cl-intel-greater-than-4GB-buffer-required"),
    row(INTEL, "-cl-intel-256-GRF-per-thread"),
    row(INTEL, "-cl-intel-no-prera-scheduling"),
    row(INTEL, "-s").taking(Next),
    row(Origin::Vendors(&["AMD", "Intel(R)"]), "-save-temps"),
    row(AMD, "-save-temps=").taking(Attached),
    row(AMD, "-fbin-").taking(Attached),
    row(AMD, "-fno-bin-").taking(Attached),
    row(Origin::Vendors(&["AMD", "rusticl"]), "-O").taking(Attached),
    row(ARM, "-cl-arm-non-uniform-work-group-size"),
    row(QUALCOMM, "-qcom-accelerate-16-bit"),
    row(Origin::Vendors(&["NVIDIA", "rusticl"]), "-U").taking(AttachedOrNext).doing(Kind::Undefine),
    row(CLANG, "-include").taking(Next).doing(Kind::IncludeFile),
    row(CLANG, "-imacros").taking(Next).doing(Kind::IncludeFile),
    row(CLANG, "-isystem").taking(AttachedOrNext).doing(Kind::Include),
    row(CLANG, "-iquote").taking(AttachedOrNext).doing(Kind::Include),
    row(CLANG, "-Wall"),
    row(CLANG, "-Wextra"),
    row(CLANG, "-Wno-").taking(Attached),
    row(CLANG, "-pedantic"),
    row(CLANG, "-ffast-math"),
];
