//! Tests for NaN or infinity, which a compiler may remove if an option rules those values out.

use clcheck_program::options::{self, OptionKind};

use super::Walk;
use crate::diagnostic::Cause;
use crate::lex::sym;
use crate::tree::{Callee, Expression, ExpressionKind as Kind};
use crate::types::Type;

pub(crate) fn check(walk: &mut Walk<'_>, options: &str) {
    let mut options = options::parse(options).into_iter();
    let Some(option) =
        options.find(|own| matches!(own.kind, OptionKind::FiniteMath | OptionKind::FastMath))
    else {
        return;
    };
    for expression in &walk.tree.expressions {
        if expression.is_evaluated && is_test(walk, expression) {
            walk.diagnostics.add(Cause::FiniteTest, expression.at, || vec![option.value.clone()]);
        }
    }
}

fn is_test(walk: &Walk<'_>, expression: &Expression) -> bool {
    let (tree, name) = (walk.tree, |own: &Expression| walk.tokens.text(own.at));
    match expression.kind {
        Kind::Call(Callee::Builtin(_), _) => {
            matches!(name(expression), "isnan" | "isinf" | "isfinite" | "isordered" | "isunordered")
        }
        Kind::Binary(sym::EQ | sym::NE, left, right) => {
            let [left, right] = [left, right].map(|id| tree.expression(tree.unconverted(id)));
            let is_infinity = |own: &Expression| {
                let own = match own.kind {
                    Kind::Unary(operand) => tree.expression(tree.unconverted(operand)),
                    _ => own,
                };
                matches!(name(own), "INFINITY" | "HUGE_VALF" | "HUGE_VAL")
            };
            match (left.kind, right.kind, left.ty) {
                (Kind::Variable(one), Kind::Variable(other), Type::Number(scalar, _)) => {
                    one == other && !scalar.is_integer()
                }
                _ => is_infinity(left) || is_infinity(right),
            }
        }
        _ => false,
    }
}
