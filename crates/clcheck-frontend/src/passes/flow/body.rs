//! A first scan of a function's expressions, which tells which lints can apply to the function.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use super::uniform::is_collective;
use super::{bounds, uninitialised};
use crate::lex::{Sym, Token, sym};
use crate::passes::Walk;
use crate::tree::{
    Callee, Expression, ExpressionId, ExpressionKind, Function, StatementId, TokenId, Tree,
    VariableId,
};

/// The code of a function, or of a block at program scope.
pub(super) struct Body {
    pub(super) name: TokenId,
    pub(super) statement: StatementId,
    pub(super) expressions: Range<u32>,
    pub(super) has_index_outside: bool,
    pub(super) has_empty_variable: bool,
    pub(super) has_collective: bool,
    pub(super) has_inner_statements: bool,
    pub(super) first_block_call: Option<TokenId>,
    /// The words in the arguments of unknown names, which the parser skips.
    pub(super) skipped_words: HashSet<Sym>,
    /// The `&&` and `||` that one constant operand decides, however long their chain.
    decided: HashMap<ExpressionId, bool>,
}

impl Body {
    /// `None` if the function is only declared.
    pub(super) fn of_function(walk: &Walk<'_>, function: &Function) -> Option<Self> {
        let expressions = (function.expressions.start, walk.tree.expressions_of(function));
        Some(Self::of(walk, function.at, function.body?, expressions))
    }

    /// `start` is the index of the first of the `expressions` in the arena.
    fn of(
        walk: &Walk<'_>,
        name: TokenId,
        statement: StatementId,
        (start, expressions): (u32, &[Expression]),
    ) -> Self {
        let tree = walk.tree;
        let mut body = Self {
            name,
            statement,
            expressions: start..start + expressions.len() as u32,
            has_index_outside: false,
            has_empty_variable: false,
            has_collective: false,
            has_inner_statements: false,
            first_block_call: None,
            skipped_words: HashSet::new(),
            decided: HashMap::new(),
        };
        for (id, expression) in (start..).map(ExpressionId).zip(expressions) {
            match expression.kind {
                ExpressionKind::Index(..) => {
                    body.has_index_outside |= bounds::excess(tree, expression).is_some();
                }
                ExpressionKind::Variable(variable) => {
                    body.has_empty_variable |= uninitialised::starts_empty(tree.variable(variable));
                }
                ExpressionKind::Call(Callee::Builtin(_) | Callee::Special(_), _) => {
                    body.has_collective |= is_collective(walk.tokens.text(expression.at));
                }
                ExpressionKind::Call(Callee::Block, _) => {
                    body.first_block_call.get_or_insert(expression.first);
                }
                ExpressionKind::Error(operands) if tree.expression_list(operands).is_empty() => {
                    let rest = walk.tokens.list.get(expression.at.0 as usize + 1..);
                    body.skipped_words.extend(parenthesised(rest.unwrap_or_default()));
                }
                ExpressionKind::Statements(..) | ExpressionKind::Block(_) => {
                    body.has_inner_statements = true;
                }
                ExpressionKind::Binary(operator @ (sym::AND | sym::OR), left, right) => {
                    let decisive = operator == sym::OR;
                    if [left, right].iter().any(|&side| body.truth(tree, side) == Some(decisive)) {
                        body.decided.insert(id, decisive);
                    }
                }
                _ => {}
            }
        }
        body
    }

    /// The body of the block that a variable holds, if it is initialised with a literal.
    pub(super) fn of_block(walk: &Walk<'_>, variable: VariableId) -> Option<Self> {
        let (tree, variable) = (walk.tree, walk.tree.variable(variable));
        let end = tree.unconverted(variable.initializer?);
        let literal = tree.expression(end);
        let ExpressionKind::Block(statement) = literal.kind else { return None };
        let earlier = &tree.expressions[..end.0 as usize];
        let start = earlier.iter().rposition(|own| own.at < literal.at).map_or(0, |last| last + 1);
        Some(Self::of(walk, variable.at, statement, (start as u32, &earlier[start..])))
    }

    /// The outcome of a test, if it is always the same, as that of `x && 0` is.
    pub(super) fn truth(&self, tree: &Tree, test: ExpressionId) -> Option<bool> {
        let decided = || self.decided.get(&tree.unconverted(test)).copied();
        tree.expression(test).constant.truth().or_else(decided)
    }
}

/// What is in the parentheses that these tokens start with, if they do, up to any `;`.
fn parenthesised(tokens: &[Token]) -> impl Iterator<Item = Sym> {
    let mut depth = 0;
    tokens.iter().map(|token| token.sym).take_while(move |&word| {
        depth += i32::from(word == sym::L_PAREN) - i32::from(word == sym::R_PAREN);
        depth > 0 && word != sym::SEMI
    })
}
