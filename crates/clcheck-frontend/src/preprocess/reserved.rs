//! Conditions on names that C reserves for the compiler, which may define any of them.

use super::condition::is_operator;
use super::{MacroSlot, Preprocessor};
use crate::builtins;
use crate::lex::{Kind, Sym, Token, is_reserved};

/// The starts of reserved names that no compiler of OpenCL C defines by itself. They belong to
/// other languages, to hosts' compilers or to a build option.
const NEVER_DEFINED: [&str; 15] = [
    "__cplusplus",
    "__OPENCL_CPP_VERSION__",
    "__CL_CPP_VERSION",
    "__CUDA",
    "__NVCC__",
    "__HIP",
    "__METAL",
    "__SYCL",
    "__OBJC__",
    "__ASSEMBLER__",
    "__FAST_RELAXED_MATH__",
    "__MINGW",
    "__CYGWIN",
    "_MSC_",
    "_WIN",
];

/// The first words in the guards of the headers that compilers read before every program.
const COMPILERS_HEADERS: [&str; 7] = ["OPENCL", "OCL", "CL", "CLC", "CLANG", "POCL", "KERNEL"];

/// How many comparisons of a macro with a number are recorded.
const MOST_COMPARISONS: usize = 32;

/// Whether a name looks like an include guard, such as `_HOST_SIDE_H`. Code that is shared with the
/// host tests such names to learn which side it is on.
fn guards_an_applications_header(name: &str) -> bool {
    let mut words = name.trim_matches('_').trim_end_matches("_INCLUDED").split('_');
    let (first, last) = (words.next().unwrap_or_default(), words.next_back());
    matches!(last, Some("H" | "HPP")) && !COMPILERS_HEADERS.contains(&first)
}

impl Preprocessor<'_> {
    /// The value of an undefined name that a condition tests, if the target assumes a value.
    pub(super) fn ask_if_reserved(&mut self, name: Sym) -> Option<i64> {
        let text = self.text(name);
        if !is_reserved(text)
            || self.target.may_define(text)
            || self.own_names.contains(&name)
            || NEVER_DEFINED.iter().any(|start| text.starts_with(start))
            || guards_an_applications_header(text)
        {
            return None;
        }
        let name = text.to_owned();
        self.tests_compilers_names = true;
        self.ask(name)
    }

    /// Records a name that the program defines or undefines.
    pub(super) fn claim(&mut self, name: Sym) {
        if is_reserved(self.text(name)) {
            self.own_names.insert(name);
        }
    }

    /// A name that the program defines anywhere, such as a header's guard, is not the compiler's.
    pub(super) fn forget_own_names(&mut self) {
        if !self.tests_compilers_names {
            return;
        }
        let symbols = &self.input.buffers.symbols;
        for branch in &self.out.dead {
            for line in branch.buffer.tokens[branch.tokens.clone()].windows(3) {
                if line[0].opens_directive()
                    && matches!(symbols.text(line[1].sym), "define" | "undef")
                {
                    self.own_names.insert(line[2].sym);
                }
            }
        }
        let own: std::collections::HashSet<&str> =
            self.own_names.iter().map(|name| symbols.text(*name)).collect();
        let is_replaced_builtin = |name: &str| {
            let slot = symbols.find(name).and_then(|name| self.macros.get(name as usize));
            matches!(slot, Some(MacroSlot::Defined(_))) && builtins::lookup(name).is_some()
        };
        // A fallback for `__has_builtin` is there because some compilers do have the operator.
        self.out.reads.retain(|(name, _)| {
            !(own.contains(&**name) || is_replaced_builtin(name))
                || self.target.may_define(name)
                || is_operator(name)
        });
    }

    /// Records the numbers beside a target's macro in a condition: they are the values worth trying.
    pub(super) fn note_comparisons(
        &mut self,
        written: &[Token],
        expanded: impl Iterator<Item = Token>,
    ) {
        let symbols = &self.input.buffers.symbols;
        // The language's version is the program's own choice.
        let varies = |name: &&str| {
            is_reserved(name) && *name != "__OPENCL_C_VERSION__" && self.asked.contains(*name)
        };
        let names = written.iter().map(|token| symbols.text(token.sym)).filter(varies);
        let names: Vec<&str> = names.take(MOST_COMPARISONS).collect();
        for number in expanded.filter(|token| matches!(token.kind, Kind::Number)) {
            for name in &names {
                if self.out.comparisons.len() == MOST_COMPARISONS {
                    return;
                }
                let digits = symbols.text(number.sym).trim_end_matches(['u', 'U', 'l', 'L']);
                let comparison = digits.parse().ok().map(|value| ((*name).to_owned(), value));
                let new = comparison.filter(|own| !self.out.comparisons.contains(own));
                self.out.comparisons.extend(new);
            }
        }
    }
}
