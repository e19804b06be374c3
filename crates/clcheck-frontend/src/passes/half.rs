//! Scalar `half` values where the pragma for `cl_khr_fp16` is not enabled.
//!
//! The specification asks for many pragmas, but this is the only one that clang insists on.

use super::Walk;
use crate::diagnostic::Cause;
use crate::preprocess::ExtensionPragma;
use crate::tree::{Category, ExpressionKind};
use crate::types::{Scalar, Type};

const FP16: &str = "cl_khr_fp16";

fn is_half(ty: Type) -> bool {
    matches!(ty, Type::Number(Scalar::Half, 1))
}

pub(crate) fn check(walk: &mut Walk<'_>, pragmas: &[ExtensionPragma]) {
    let tree = walk.tree;
    let mut places = Vec::new();
    for variable in
        tree.variables.iter().filter(|variable| is_half(tree.types.leaf(variable.ty.ty)))
    {
        places.push(variable.type_at);
    }
    for function in &tree.functions {
        if is_half(tree.types.prototype(function.prototype).result) {
            places.push(function.at);
        }
    }
    for (index, expression) in
        tree.expressions.iter().enumerate().filter(|(_, own)| is_half(own.ty))
    {
        let is_value = matches!(expression.kind, ExpressionKind::Literal | ExpressionKind::Cast(_));
        let is_in_memory = expression.category != Category::Value
            && !matches!(expression.kind, ExpressionKind::Variable(_));
        if is_value || (is_in_memory && tree.is_accessed(index)) {
            places.push(expression.first);
        }
    }
    places.sort_unstable();
    places.dedup();

    let mut changes =
        pragmas.iter().filter(|pragma| pragma.name == FP16 || pragma.name == "all").peekable();
    let mut is_enabled = false;
    for at in places {
        while let Some(change) = changes.next_if(|change| change.index <= at.0 as usize) {
            is_enabled = change.enable;
        }
        if !is_enabled {
            walk.report(Cause::HalfWithoutPragma, at).capability(FP16);
        }
    }
}
