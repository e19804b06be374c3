//! The predefined macros, against clang's.

use std::collections::BTreeMap;
use std::fmt::Write;

use clcheck_frontend::{Analyser, Extent, Question, Severity, Target};
use clcheck_profile::Profile;
use clcheck_profile::macros::Definition;
use clcheck_program::{Version, names};

use crate::mistakes::clang;
use crate::{NOTHING, profile, program, unit};

const TYPES: [&str; 7] = ["int", "uint", "long", "ulong", "float", "double", "half"];

/// The specification has these only with fp64, so their type without it is not compared.
const DOUBLES: [&str; 4] = ["DBL_MAX", "DBL_MIN", "DBL_EPSILON", "HUGE_VAL"];

/// The specification's macros whose names C reserves, and those of clang's that profiles predict.
const RESERVED: &str = "__FILE__ __OPENCL_C_VERSION__ __ENDIAN_LITTLE__ __IMAGE_SUPPORT__ \
    __FAST_RELAXED_MATH__ __kernel_exec __STDC__ __STDC_VERSION__ __clang__ __llvm__ __CHAR_BIT__ \
    __SIZEOF_POINTER__ __SIZEOF_SIZE_T__ __SIZEOF_PTRDIFF_T__ __SIZEOF_SHORT__ __SIZEOF_INT__ \
    __SIZEOF_LONG__ __SIZEOF_FLOAT__ __ORDER_LITTLE_ENDIAN__ __ORDER_BIG_ENDIAN__ __BYTE_ORDER__";

/// A profile with clang's capabilities. What the profile leaves open is as clang has it, since the
/// judge tries both ways.
struct Clang {
    profile: Profile,
    probed: Vec<String>,
    language: Version,
    options: String,
    /// The bodies of the macros. Those with parameters have none.
    macros: BTreeMap<String, String>,
}

impl Target for Clang {
    fn may_define(&self, name: &str) -> bool {
        self.probed.iter().any(|probed| probed == name)
    }

    fn macro_value(&self, name: &str) -> Option<i64> {
        match self.profile.macro_definition(name, self.language) {
            Definition::Defined(value) if !names::is_well_formed(name) => Some(value),
            Definition::Undefined if !names::is_well_formed(name) => None,
            // No answer stands for clang's choice between their two values.
            _ if name.starts_with("FP_ILOGB") => None,
            _ => self.macros.get(name).map(|body| body.parse().unwrap_or(1)),
        }
    }

    fn answer(&self, question: Question) -> bool {
        match question {
            Question::Has(name) | Question::Defines(name) => self.macros.contains_key(name),
            Question::WideAddresses => self.profile.address_bits == Some(64),
            Question::LanguageFrom(language) => self.language >= language,
        }
    }
}

impl Clang {
    fn new(language: Version, bits: u64, has_reals: bool) -> Self {
        let target = if bits == 64 { "spir64" } else { "spir" };
        let sign = if has_reals { '+' } else { '-' };
        let reals = format!("{sign}cl_khr_fp64,{sign}__opencl_c_fp64,{sign}cl_khr_fp16");
        let options = format!("-cl-std=CL{language} -target {target} -Xclang -cl-ext={reals}");
        let listing = clang("", &format!("{options} -E -dM")).unwrap();
        let definition = |line: &str| {
            let (name, body) = line["#define ".len()..].split_once(' ').unwrap();
            name.split_once('(')
                .map_or((name.into(), body.into()), |(name, _)| (name.into(), String::new()))
        };
        let macros = listing.lines().map(definition).collect();
        let mut profile = profile("pocl-3.1");
        (profile.address_bits, profile.little_endian) = (Some(bits), Some(true));
        profile.macros.clear();
        Self { probed: profile.macros_to_probe(), profile, language, options, macros }
    }

    /// A program that builds only where each name is defined, typed and valued as in clang.
    fn assertions(&self, names: &[&str]) -> String {
        let mut source = String::new();
        let has_reals = self.macros.contains_key("cl_khr_fp16");
        if has_reals {
            source += "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
            source += "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n";
        }
        let is_usable = |ty: &&str| has_reals || !matches!(*ty, "double" | "half");
        let cases = TYPES.into_iter().enumerate().filter(|(_, ty)| is_usable(ty));
        let cases: String = cases.map(|(index, ty)| format!("{ty}: {index}, ")).collect();
        let is_number = |name: &&str| {
            self.macros.get(*name).is_some_and(|body| !body.is_empty() && !body.contains("astype"))
                && *name != "NULL"
                && (has_reals || !DOUBLES.contains(name))
        };
        let mut probe = source.clone();
        for name in names.iter().copied().filter(is_number) {
            writeln!(probe, "constant long type_{name} = _Generic({name}, {cases}default: 9);")
                .unwrap();
            writeln!(probe, "constant long value_{name} = _Generic({name}, int: {name}, uint: {name}, long: {name}, ulong: {name}, default: 0);").unwrap();
        }
        let module = clang(&probe, &format!("{} -S -emit-llvm -o -", self.options)).unwrap();
        let constant = |name: String| -> Option<i64> {
            let line = module.split_once(&format!("@{name} = "))?.1;
            line.split_once("i64 ")?.1.split_once(',')?.0.parse().ok()
        };
        for name in names {
            let is_defined = self.macros.contains_key(*name) || *name == "__FILE__";
            let mut holds = format!("defined {name} == {}", u8::from(is_defined));
            if let Some(ty) = constant(format!("type_{name}")) {
                let mut test = format!("_Generic({name}, {cases}default: 9) == {ty}");
                if ty < 4 {
                    let value = constant(format!("value_{name}")).unwrap();
                    let value = if ty == 3 { i128::from(value as u64) } else { value.into() };
                    let is_signed = u8::from(ty != 3);
                    write!(
                        holds,
                        " && {name} == {value} && ({name} - {name} - 1 < 0) == {is_signed}"
                    )
                    .unwrap();
                    if !name.starts_with("FP_ILOGB") {
                        write!(test, " && (ulong)({name}) == {}UL", value as u64).unwrap();
                    }
                }
                writeln!(source, "_Static_assert({test}, \"\");").unwrap();
            } else if !is_defined {
                write!(holds, " && {name} == {}", u8::from(*name == "true")).unwrap();
            }
            writeln!(source, "#if !({holds})\n#error {holds}\n#endif").unwrap();
        }
        source
    }
}

#[test]
fn every_predefined_macro_is_as_in_clang() {
    // Intel's motion estimation is not the specification's.
    let is_compared =
        |name: &&str| !["_", "cl", "CLK_AVC_"].iter().any(|start| name.starts_with(start));
    let fullest = Clang::new(Version::V3_0, 64, true);
    let mut names: Vec<&str> =
        fullest.macros.keys().map(String::as_str).filter(is_compared).collect();
    assert!(names.len() > 150, "{names:?}");
    names.extend(RESERVED.split_whitespace());
    names.extend(["true", "false", "memory_order_seq_cst", "sqrt"]);
    for language in [Version::V1_0, Version::V1_1, Version::V1_2, Version::V2_0, Version::V3_0] {
        for (bits, has_reals) in [(32, false), (32, true), (64, false), (64, true)] {
            let target = Clang::new(language, bits, has_reals);
            let source = target.assertions(&names);
            clang(&source, &format!("{} -fsyntax-only", target.options)).unwrap();
            let mut analyser = Analyser::new(&unit(&program(&source, "")));
            let analysis = analyser.analyse(language, &target, Extent::Whole);
            let problems = analysis.stops.iter().chain(&analysis.diagnostics);
            let wrong = problems.filter(|own| own.severity != Severity::Warning).map(|own| {
                let line = own.site.place.as_ref().unwrap().start().line;
                source.lines().nth(line - 1).unwrap()
            });
            assert_eq!(wrong.collect::<Vec<_>>(), NOTHING, "{}", target.options);
        }
    }
}
