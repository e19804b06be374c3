//! The tokens that each expression is written with.

use std::ops::Range;

use clcheck_frontend::Typed;
use clcheck_frontend::tree::{ExpressionId, ExpressionKind as Kind, TokenId};

const NONE: u32 = u32::MAX;

pub(crate) struct Spans {
    /// For a bracket, the one that goes with it.
    partners: Vec<u32>,
    /// For each token, the opening bracket around it. A bracket is not within itself.
    enclosing: Vec<u32>,
    /// Without the parentheses around each expression.
    ranges: Vec<Range<u32>>,
}

impl Spans {
    pub(crate) fn of(program: &Typed) -> Self {
        let count = program.token_count() as usize;
        let (mut partners, mut enclosing, mut open) =
            (vec![NONE; count], Vec::with_capacity(count), Vec::<u32>::new());
        for at in 0..count as u32 {
            let text = program.text(TokenId(at));
            if matches!(text, ")" | "]" | "}")
                && let Some(opener) = open.pop()
            {
                (partners[at as usize], partners[opener as usize]) = (opener, at);
            }
            enclosing.push(open.last().copied().unwrap_or(NONE));
            open.extend(matches!(text, "(" | "[" | "{").then_some(at));
        }
        let mut spans = Self { partners, enclosing, ranges: Vec::new() };
        for index in 0..program.tree.expressions.len() {
            let range = spans.find(program, ExpressionId(index as u32));
            spans.ranges.push(range);
        }
        spans
    }

    pub(crate) fn range(&self, id: ExpressionId) -> Range<u32> {
        self.ranges[id.0 as usize].clone()
    }

    /// The bracket that goes with one, or else the token itself.
    pub(crate) fn partner(&self, at: u32) -> u32 {
        self.partners.get(at as usize).copied().filter(|own| *own != NONE).unwrap_or(at)
    }

    /// Whether no bracket is around a token.
    pub(crate) fn is_outermost(&self, at: u32) -> bool {
        self.enclosing.get(at as usize) == Some(&NONE)
    }

    fn find(&self, program: &Typed, id: ExpressionId) -> Range<u32> {
        let own = program.tree.expression(id);
        if let Kind::Convert(operand) = own.kind {
            return self.range(operand);
        }
        let (at, text) = (own.at.0, |at| program.text(TokenId(at)));
        let (mut first, mut last) = (at, self.partner(at).max(at));
        match own.kind {
            Kind::Measure => last = self.end_of_unary(program, at),
            Kind::Text => {
                last = (at..).take_while(|own| text(*own).ends_with('"')).last().unwrap_or(at)
            }
            Kind::Call(..) | Kind::Reinterpret(_) => {
                // The name may be in parentheses.
                let open = (at + 1..).find(|own| text(*own) != ")").unwrap_or(at);
                (first, last) = (at - (open - at - 1), self.partner(open));
            }
            _ => {}
        }
        let level = self.enclosing[first as usize];
        program.tree.for_each_operand(id, |operand| {
            let range = self.range(operand);
            (first, last) = (first.min(range.start), last.max(range.end - 1));
        });
        // An operand may be in parentheses, or be the choice of a `_Generic`.
        while self.enclosing[last as usize] != level && self.enclosing[last as usize] != NONE {
            last = self
                .partner(self.enclosing[last as usize])
                .max(last + 1)
                .min(program.token_count() - 1);
        }
        while self.enclosing[first as usize] != level && self.enclosing[first as usize] != NONE {
            first = self.enclosing[first as usize];
            first -= u32::from(first > 0 && text(first - 1) == "_Generic");
        }
        first..last + 1
    }

    /// The last token of a unary expression, such as `sizeof *p[1]`, whose operand has no node.
    fn end_of_unary(&self, program: &Typed, mut at: u32) -> u32 {
        let text = |at| program.text(TokenId(at));
        let is_prefix =
            |own| matches!(own, "*" | "&" | "+" | "-" | "!" | "~" | "++" | "--" | "sizeof");
        at += 1;
        while is_prefix(text(at)) {
            at += 1;
        }
        at = self.partner(at);
        loop {
            at = match text(at + 1) {
                "[" | "(" | "{" if self.partner(at + 1) > at + 1 => self.partner(at + 1),
                "." | "->" => at + 2,
                _ => return at,
            };
        }
    }
}
