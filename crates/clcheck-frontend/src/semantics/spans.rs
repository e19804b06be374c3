//! The token ranges of declarations, which the tree does not keep. Only typed calls need them.

use std::ops::Range;

use super::Context;
use crate::tree::TokenId;
use crate::types::Type;

/// The tokens of a construct outside function bodies.
pub(crate) struct Span {
    pub(crate) what: SpanKind,
    pub(crate) first: TokenId,
    /// The token after the construct.
    pub(crate) next: TokenId,
}

pub(crate) enum SpanKind {
    /// A whole declaration at program scope, with any body.
    Declaration,
    /// A named declarator, with its specifiers.
    Declarator { name: TokenId, type_at: TokenId, context: Context },
    /// The definition of a structure, a union or an enumeration.
    Definition { ty: Type, tag: Option<TokenId>, is_at_program_scope: bool },
    /// An enumerator, whose name is its first token.
    Enumerator { value: Option<i128>, is_counted: bool },
}

#[derive(Default)]
pub(crate) struct Spans {
    /// In the order in which they end.
    pub(crate) list: Vec<Span>,
    /// The tokens of each function's body, in order.
    pub(crate) bodies: Vec<Range<u32>>,
}

impl Spans {
    /// Whether a token is in the body of a function, after its `{`.
    pub(crate) fn is_in_body(&self, at: u32) -> bool {
        let passed = self.bodies.partition_point(|body| body.start < at);
        passed > 0 && at < self.bodies[passed - 1].end
    }
}
