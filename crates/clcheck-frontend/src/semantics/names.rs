//! Looking names up, and declaring them.

use clcheck_program::Version;
use clcheck_text::words;

use super::{Binding, Semantics};
use crate::builtins::{self, Builtin, Meaning};
use crate::diagnostic::{Cause, Unplaced};
use crate::lex::{Sym, Token, is_reserved, sym};
use crate::tree::{Category, Constant, Expression, ExpressionId, ExpressionKind, TokenId};
use crate::types::{Basic, Length, Qualifiers, Scalar, Space, Type};

/// Looking for the nearest name takes time, and later errors mostly follow from these.
const MOST_SUGGESTIONS: usize = 20;

/// How the names of vendors' and extensions' built-ins start.
const FOREIGN_PREFIXES: [&str; 12] = [
    "intel_", "amd_", "arm_", "qcom_", "img_", "cl_", "CL_", "CLK_", "POCL_", "mali_", "viv_",
    "ihc_",
];

const CXX_OPERATORS: [&str; 11] =
    ["or", "and", "xor", "not", "compl", "bitor", "bitand", "or_eq", "and_eq", "xor_eq", "not_eq"];

impl Builtin {
    /// Whether every compiler has this built-in, in every language version.
    fn is_everywhere(&self) -> bool {
        self.rules.iter().all(|rule| rule.rule().needs.is_empty())
    }
}

impl<'a> Semantics<'a> {
    /// The built-in with this name, even if the program hides it.
    pub(super) fn builtin(&mut self, name: Sym) -> Option<Builtin> {
        self.scopes.builtin(name, self.tokens.symbols)
    }

    pub(crate) fn is_type_name(&mut self, name: Sym) -> bool {
        match self.scopes.binding(name) {
            Binding::Typedef(_) => true,
            Binding::Free => {
                matches!(self.builtin(name), Some(Builtin { meaning: Meaning::Type(_), .. }))
            }
            _ => false,
        }
    }

    pub(crate) fn is_function_name(&mut self, name: Sym) -> bool {
        match self.scopes.binding(name) {
            Binding::Function(_) => true,
            Binding::Free => matches!(
                self.builtin(name).map(|builtin| builtin.meaning),
                Some(Meaning::Function(_) | Meaning::Reinterpret(_) | Meaning::Special(_))
            ),
            _ => false,
        }
    }

    /// Whether a name has no known declaration.
    pub(crate) fn is_undeclared(&mut self, name: Sym) -> bool {
        match self.scopes.binding(name) {
            Binding::Opaque => true,
            Binding::Free => self.builtin(name).is_none(),
            _ => false,
        }
    }

    /// A name as an operand.
    pub(crate) fn named_value(&mut self, at: TokenId) -> ExpressionId {
        let name = self.tokens.sym(at);
        match self.scopes.binding(name) {
            Binding::Variable(id) => {
                let variable = self.tree.variable(id);
                return self.add(Expression {
                    kind: ExpressionKind::Variable(id),
                    ty: variable.ty.ty,
                    qualifiers: variable.ty.qualifiers,
                    category: Category::Object,
                    constant: variable.value,
                    first: at,
                    at,
                    is_evaluated: self.is_evaluated,
                });
            }
            Binding::Enumerator(scalar, value) => {
                let ty = Type::Number(scalar, 1);
                return self.add_value(ExpressionKind::Named(&[]), ty, value, at, at);
            }
            _ if self.is_function_name(name) => {
                self.report(Cause::UncalledFunction, at, &[&at]);
            }
            Binding::Free if !self.is_undeclared(name) => return self.builtin_value(at),
            _ => self.report_undeclared(at, Cause::Undeclared),
        }
        self.error(at, &[])
    }

    fn builtin_value(&mut self, at: TokenId) -> ExpressionId {
        let Some(Builtin { meaning, rules }) = self.builtin(self.tokens.sym(at)) else {
            return self.error(at, &[]);
        };
        let kind = ExpressionKind::Named(rules);
        match meaning {
            Meaning::Constant { ty, value, .. } => {
                let ty = match ty {
                    Basic::Number(Scalar::Literal, 1) => Type::Number(self.literal_scalar(), 1),
                    _ => Type::of(ty),
                };
                self.add_value(kind, ty, value.map_or(Constant::Unknown, Constant::Integer), at, at)
            }
            Meaning::Null => {
                let ty = self.tree.types.pointer_to(Type::Void, Qualifiers::NONE);
                self.add_value(kind, ty, Constant::Integer(0), at, at)
            }
            _ => {
                let ty =
                    self.tree.types.array_of(Type::Number(Scalar::Char, 1), Length::Unknown, 0);
                self.add_object(kind, ty, Qualifiers::of(Space::Constant), at, at)
            }
        }
    }

    /// Reports an undeclared name, unless code that was skipped may declare it.
    pub(crate) fn report_undeclared(&mut self, at: TokenId, cause: Cause) {
        let (name, text) = (self.tokens.sym(at), self.tokens.text(at));
        if self.is_muted {
            return;
        }
        // Whatever else is wrong with the statement may follow from the name.
        self.diagnostics.problems += 1;
        if !matches!(self.scopes.binding(name), Binding::Free) {
            return;
        }
        if let Some(&first) = self.undeclared.get(&name) {
            self.diagnostics.list[first].fold(|first| Unplaced {
                cure: first.cure.clone(),
                ..Unplaced::new(first.diagnostic.clone(), at)
            });
            return;
        }
        let nearest = self.nearest_name(text);
        let cause = if may_be_foreign(text, nearest) { Cause::ForeignName } else { cause };
        let index = self.diagnostics.list.len();
        if self.report(cause, at, &[&at]).nearest(nearest).undeclared(text).0.is_some() {
            self.undeclared.insert(name, index);
        }
    }

    fn nearest_name(&self, text: &str) -> Option<&'a str> {
        // Any short name is near to many others.
        if text.len() < 3 || self.undeclared.len() >= MOST_SUGGESTIONS {
            return None;
        }
        let symbols = self.tokens.symbols;
        let is_known = |name: &Sym| {
            (sym::VOID..=sym::ASTYPE).contains(name)
                || !matches!(self.scopes.binding(*name), Binding::Free | Binding::Opaque)
        };
        let own = (0..symbols.len() as Sym).filter(is_known).map(|name| symbols.text(name));
        words::closest(text, own.chain(builtins::names().map(|name| -> &str { name })))
    }

    /// The nearest of some names.
    pub(super) fn suggest(&self, at: TokenId, names: &[TokenId]) -> Option<&'a str> {
        let names = names.iter().map(|name| self.tokens.text(*name));
        words::closest(self.tokens.text(at), names)
    }

    /// Binds a name that the innermost scope must not have yet.
    pub(super) fn declare_new(&mut self, at: TokenId, binding: Binding) {
        match self.scopes.own(self.tokens.sym(at)) {
            Some(earlier) => {
                // Neither meaning can be trusted from here on.
                self.report_redefinition(at, earlier.at);
                self.scopes.bind(self.tokens.sym(at), Binding::Opaque, at);
            }
            None => self.declare(at, binding),
        }
    }

    pub(super) fn report_redefinition(&mut self, name: TokenId, earlier: TokenId) {
        self.report(Cause::Redefinition, name, &[&name]).related(earlier, "first defined here");
    }

    /// Binds a name, and reports it if a compiler or a later language version reserves it.
    pub(super) fn declare(&mut self, at: TokenId, binding: Binding) {
        let name = self.tokens.sym(at);
        if let Some(builtin) = self.builtin(name) {
            if self.is_undefined_macro(at, builtin) || !self.is_taken(builtin, binding) {
                self.check_later_builtin(at, builtin, binding);
            } else if let (Meaning::Type(_), Binding::Typedef(_)) = (builtin.meaning, binding) {
                // The built-in type stays, since the built-in functions take it.
                self.report(Cause::BuiltinName, at, &[&at]);
                return;
            } else {
                self.report(Cause::BuiltinName, at, &[&at]);
            }
        } else if name == sym::PIPE && self.dialect.is_modern {
            self.report(Cause::Keyword, at, &[&at]);
        } else if name == sym::PIPE || name == sym::GENERIC {
            self.report(Cause::ReservedName, at, &[&at, &"a keyword from OpenCL C 2.0 on"]);
        } else if is_cxx_operator(self.tokens.text(at)) {
            let what = "an operator in C++, and some drivers refuse it as a name";
            self.report(Cause::ReservedName, at, &[&at, &what]);
        }
        self.scopes.bind(name, binding, at);
    }

    /// Whether the name is a built-in macro that `#undef` has removed.
    fn is_undefined_macro(&self, at: TokenId, builtin: Builtin) -> bool {
        self.tokens.has_flag(at, Token::UNDEFINED)
            && matches!(
                builtin.meaning,
                Meaning::Constant { is_macro: true, .. } | Meaning::Reinterpret(_)
            )
    }

    /// Whether the target's compiler forbids this declaration of a built-in's name.
    fn is_taken(&mut self, builtin: Builtin, binding: Binding) -> bool {
        let is_outermost = self.scopes.depth() == 0;
        match (builtin.meaning, binding) {
            // These are keywords, and `as_type` is a macro.
            (Meaning::Type(Basic::Number(Scalar::Bool | Scalar::Half, 1)), _) => true,
            (Meaning::Type(Basic::Image(image, _)), _) if !image.is_multisample() => true,
            (Meaning::Reinterpret(Basic::Number(scalar, _)), Binding::Function(_)) => {
                !matches!(scalar, Scalar::Half | Scalar::Double)
            }
            (Meaning::Constant { is_macro, .. }, _) => is_macro && builtin.is_everywhere(),
            (Meaning::Function(_), Binding::Variable(_)) => is_outermost && builtin.is_everywhere(),
            _ if !is_outermost => false,
            // These exist only with their extension, and are declared by hand where it is absent.
            (Meaning::Type(Basic::Number(Scalar::Half | Scalar::Double, _)), _) => false,
            (Meaning::Type(own), Binding::Typedef(named))
                if self.is_compatible(Type::of(own), named.ty) =>
            {
                false
            }
            (Meaning::Type(_), _) => self.is_available(builtin.rules, None),
            _ => false,
        }
    }

    /// Warns of a name that is free here, but built in elsewhere.
    fn check_later_builtin(&mut self, at: TokenId, builtin: Builtin, binding: Binding) {
        let is_outermost = self.scopes.depth() == 0;
        let is_inner_object =
            !is_outermost && matches!(binding, Binding::Variable(_) | Binding::Enumerator(..));
        let Some(rule) = builtin.rules.first() else { return };
        let mut needs = rule.rule().needs.iter().flatten();
        let is_later = needs.any(|need| need.language > Version::V1_1 || need.capability.is_some());
        if is_later && !is_inner_object && !matches!(builtin.meaning, Meaning::Constant { .. }) {
            let what = "built into other versions or extensions of OpenCL C";
            self.report(Cause::ReservedName, at, &[&at, &what]);
        }
    }
}

fn is_cxx_operator(name: &str) -> bool {
    matches!(name.as_bytes(), [b'o' | b'a' | b'x' | b'n' | b'c' | b'b', _, ..])
        && CXX_OPERATORS.contains(&name)
}

/// Whether an undeclared name may be built into some compiler.
fn may_be_foreign(name: &str, nearest: Option<&str>) -> bool {
    let is_vendors = FOREIGN_PREFIXES.iter().any(|prefix| name.starts_with(prefix));
    // No compiler has a name that is one letter from `__global` or `CLK_LOCAL_MEM_FENCE`. Vendors'
    // functions and image formats do come in families that differ by a digit.
    let is_slip = nearest.is_some_and(|nearest| {
        let without_digits = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
        nearest.len() > 6
            && nearest.len().abs_diff(name.len()) <= 1
            && (nearest.starts_with("__") || nearest.starts_with("CLK_"))
            && without_digits(nearest) != without_digits(name)
            && words::distance(nearest, name) == 1
    });
    (is_reserved(name) || is_vendors) && !is_slip
}
