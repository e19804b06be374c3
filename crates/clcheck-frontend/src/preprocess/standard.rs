//! The macros of the standard library. They are never expanded, so that the semantics see their
//! names, but directives must treat them as macros.

use super::define::{Macro, Replacement};
use super::{MacroSlot, Preprocessor};
use crate::arithmetic::Integer;
use crate::builtins::{self, Meaning};
use crate::lex::{Role, Sym, Token};
use crate::types::{Basic, Scalar};
use clcheck_program::Version;

impl Preprocessor<'_> {
    pub(super) fn undefine(&mut self, name: Sym) {
        let is_builtin = builtins::lookup(self.text(name)).is_some();
        self.set_macro(
            name,
            if is_builtin { MacroSlot::Flagged(Token::UNDEFINED) } else { MacroSlot::Plain },
        );
    }

    /// Whether a macro is predefined only so that its use can be reported as too new.
    pub(super) fn is_too_new(&self, name: Sym, definition: &Macro) -> bool {
        self.language < Version::V2_0
            && self.text(name) == "ATOMIC_VAR_INIT"
            && matches!(&definition.body, Replacement::Tokens(body)
                if body.iter().any(|token| self.input.buffers.at(token.at).role == Role::Predefined))
    }

    /// Whether a built-in is a macro on the target. `None` for any other name.
    pub(super) fn is_builtin_macro(&mut self, name: Sym) -> Option<bool> {
        let builtin = builtins::lookup(self.text(name))?;
        let compilers_differ = match builtin.meaning {
            _ if matches!(self.macros[name as usize], MacroSlot::Flagged(Token::UNDEFINED)) => {
                false
            }
            // `true` and `false` are keywords.
            Meaning::Constant { ty: Basic::Number(Scalar::Bool, _), .. } => false,
            Meaning::Constant { is_macro: true, .. } | Meaning::Null => {
                match builtins::standard_macro(self.text(name), self.language) {
                    Some(None) => return Some(true),
                    Some(Some(needed)) if self.ask(needed.to_owned()).is_some() => {
                        return Some(true);
                    }
                    // Clang's header defines the others, such as `DBL_MAX`, on every device.
                    Some(Some(needed)) => needed != "cl_khr_fp16",
                    None => builtin.rules[0].rule().advisory,
                }
            }
            // Clang's header has macros for `as_type`, and PoCL's for most functions.
            Meaning::Function(_) | Meaning::Reinterpret(_) | Meaning::Special(_) => true,
            _ => false,
        };
        self.tests_compilers_names |= compilers_differ;
        Some(compilers_differ && self.ask(self.text(name).to_owned()).is_some())
    }

    /// What a built-in is in `#if`. `None` for a macro that is no integer.
    pub(super) fn builtin_value(&mut self, name: Sym, meaning: Meaning) -> Option<Integer> {
        match meaning {
            Meaning::Constant { ty: Basic::Number(Scalar::Bool, _), value, .. } => {
                value.map(|value| Integer::signed(value.into()))
            }
            Meaning::Constant { .. } | Meaning::Null
                if self.is_builtin_macro(name) == Some(true) =>
            {
                let Meaning::Constant { ty, value, .. } = meaning else { return None };
                let value = value.or_else(|| self.ilogb_value(name))?;
                // `UINT_MAX` has no suffix, so it is signed in `#if`.
                Some(Integer::widened(value, matches!(ty, Basic::Number(Scalar::ULong, _))))
            }
            _ => Some(Integer::signed(0)),
        }
    }

    /// The specification allows two values each for `FP_ILOGB0` and `FP_ILOGBNAN`. The target's
    /// answer picks one.
    fn ilogb_value(&mut self, name: Sym) -> Option<i64> {
        let (usual, other) = match self.text(name) {
            "FP_ILOGB0" => (i32::MIN, -i32::MAX),
            "FP_ILOGBNAN" => (i32::MAX, i32::MIN),
            _ => return None,
        };
        Some(if self.ask(self.text(name).to_owned()).is_some() { other } else { usual }.into())
    }
}
