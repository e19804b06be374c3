//! A program's kernels and their signatures.

use std::collections::HashMap;

use clcheck_text::{Place, words};

use crate::interface::{Parameter, ParameterKind, Signature};
use crate::lex::sym;
use crate::limit::Limit;
use crate::locator::Locator;
use crate::passes::calls::CallGraph;
use crate::passes::limits::Amount;
use crate::tokens::Tokens;
use crate::tree::{Callee, Expression, ExpressionKind, Function, TokenId, Tree, Variable};
use crate::types::{Scalar, Space, Type};

/// A type with more tokens than this is spelt from the tree instead.
const MOST_TYPE_TOKENS: u32 = 12;

/// The hidden kernels only serve a hint, so a huge program keeps just its first ones.
const MOST_HIDDEN: usize = 200;

/// The kernels that the program defines, in their order in the source.
pub(crate) fn defined(tree: &Tree) -> Vec<&Function> {
    let is_kernel = |function: &&Function| function.is_kernel && function.body.is_some();
    let mut kernels: Vec<_> = tree.functions.iter().filter(is_kernel).collect();
    kernels.sort_by_key(|kernel| kernel.at);
    kernels
}

/// The kernels' signatures, in the same order. `amounts` has their local memory, if it is measured.
pub(crate) fn signatures(tree: &Tree, locator: &Locator<'_>, amounts: &[Amount]) -> Vec<Signature> {
    let tokens = locator.tokens();
    let local = amounts.iter().filter(|amount| amount.limit == Limit::LocalMemory);
    let local: HashMap<u32, &Amount> = local.map(|amount| (amount.kernel.0, amount)).collect();
    let parameter = |variable: &Variable| Parameter {
        name: words::shorten(tokens.text(variable.at), 200).into_owned(),
        site: locator.site(variable.at),
        written_type: written_type(tokens, variable)
            .unwrap_or_else(|| tree.types.spelling(variable.ty.ty, tokens.symbols)),
        kind: kind(tree, variable.ty.ty),
        reads: true,
        writes: true,
        shape: None,
        type_name: String::new(),
        docs: String::new(),
    };
    let signature = |kernel: &Function| Signature {
        name: tokens.text(kernel.at).to_owned(),
        site: locator.site(kernel.at),
        parameters: kernel.parameters.iter().map(|id| parameter(tree.variable(*id))).collect(),
        work_group: kernel.work_group.map(|(at, sizes)| (sizes, locator.site(at))),
        local_memory: local.get(&kernel.at.0).map(|own| (own.amount, locator.site(own.at))),
        has_barrier: false,
        docs: String::new(),
    };
    defined(tree).into_iter().map(signature).collect()
}

/// Marks the kernels that reach a barrier.
pub(crate) fn find_barriers(
    tree: &Tree,
    tokens: Tokens<'_>,
    graph: &CallGraph,
    signatures: &mut [Signature],
) {
    let is_barrier = |own: &Expression| {
        matches!(own.kind, ExpressionKind::Call(Callee::Builtin(_), _))
            && matches!(tokens.text(own.at), "barrier" | "work_group_barrier")
    };
    let mut reaches = vec![false; tree.functions.len()];
    for index in graph.order.iter().map(|id| id.0 as usize) {
        let function = &tree.functions[index];
        let own = &tree.expressions
            [function.expressions.start as usize..function.expressions.end as usize];
        reaches[index] = own.iter().any(is_barrier)
            || graph.nodes[index].calls.iter().any(|(callee, _)| reaches[callee.0 as usize]);
        if reaches[index] && function.is_kernel {
            let named = signatures.iter_mut().filter(|own| own.name == tokens.text(function.at));
            named.for_each(|own| own.has_barrier = true);
        }
    }
}

/// Narrows what the signatures say of reading and writing.
#[cfg(feature = "flow")]
pub(crate) fn follow_pointers(tree: &Tree, tokens: Tokens<'_>, signatures: &mut [Signature]) {
    let pointees = crate::passes::pointees::Pointees::of(tree, tokens);
    for (kernel, signature) in defined(tree).into_iter().zip(signatures) {
        for (id, parameter) in kernel.parameters.iter().zip(&mut signature.parameters) {
            (parameter.reads, parameter.writes) = pointees.of_variable(*id);
        }
    }
}

fn kind(tree: &Tree, ty: Type) -> ParameterKind {
    match ty {
        Type::Number(..) | Type::Enum(_) | Type::Record(_) => {
            ParameterKind::Value { size: size(tree, ty) }
        }
        Type::Pointer(to, qualifiers) => match qualifiers.space {
            space @ (Space::Global | Space::Constant | Space::Local) => {
                ParameterKind::Pointer { space, pointee_size: size(tree, tree.types.get(to)) }
            }
            _ => ParameterKind::Unknown,
        },
        Type::Image(image, access) => ParameterKind::Image { image, access },
        Type::SAMPLER => ParameterKind::Sampler,
        Type::Pipe(..) => ParameterKind::Pipe,
        _ => ParameterKind::Unknown,
    }
}

/// The size of a type, if it is the same on every target that shares this reading.
fn size(tree: &Tree, ty: Type) -> Option<u64> {
    if let Type::Number(Scalar::LongLong | Scalar::ULongLong | Scalar::LongDouble, _) = ty {
        return None;
    }
    let layout = tree.types.layout(ty)?;
    if layout.holds_address { None } else { Some(layout.size) }
}

/// The tokens before a parameter's name as text, if they spell its whole type.
fn written_type(tokens: Tokens<'_>, parameter: &Variable) -> Option<String> {
    let name = parameter.at.0;
    let after = tokens.list.get(name as usize + 1)?.sym;
    if !matches!(after, sym::COMMA | sym::R_PAREN) {
        return None;
    }
    let mut start = name;
    loop {
        match tokens.sym(TokenId(start.checked_sub(1)?)) {
            sym::COMMA | sym::L_PAREN => break,
            sym::R_PAREN | sym::R_BRACE => return None,
            _ if name - start == MOST_TYPE_TOKENS => return None,
            _ => start -= 1,
        }
    }
    if start == name || parameter.type_at.0 < start {
        return None;
    }
    let mut text = String::new();
    for at in start..name {
        if !text.is_empty() && !text.ends_with('*') {
            text.push(' ');
        }
        text += &words::shorten(tokens.text(TokenId(at)), 60);
    }
    Some(text)
}

/// The kernels in branches that were not taken, each with the directive that decided so.
pub(crate) fn hidden_kernels(locator: &Locator<'_>) -> Vec<(String, Place)> {
    let mut hidden = Vec::new();
    for branch in &locator.text.dead {
        let tokens = &branch.buffer.tokens[branch.tokens.clone()];
        let (mut index, mut is_kernel) = (0, false);
        while index + 2 < tokens.len() && hidden.len() < MOST_HIDDEN {
            match tokens[index].sym {
                sym::KERNEL | sym::KERNEL_ => is_kernel = true,
                sym::SEMI | sym::L_BRACE => is_kernel = false,
                sym::VOID if is_kernel && tokens[index + 2].sym == sym::L_PAREN => {
                    let name = locator.buffers.symbols.text(tokens[index + 1].sym);
                    let guard = branch.buffer.place(branch.guard.clone());
                    hidden.extend(guard.map(|guard| (name.to_owned(), guard)));
                }
                _ => {}
            }
            index += 1;
        }
    }
    hidden
}
