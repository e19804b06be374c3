//! `__attribute__((…))`, `[[…]]` and `_Alignas`.

use super::Parser;
use crate::lex::{Kind, sym};
use crate::semantics::{Attributes, Operands};
use crate::tree::TokenId;

impl Parser<'_> {
    #[inline(always)]
    pub(super) fn starts_attribute(&self) -> bool {
        matches!(self.next, sym::ATTRIBUTE | sym::ATTRIBUTE_ | sym::ALIGNAS)
            || (self.next == sym::L_BRACKET && self.starts_bracketed_attribute(0))
    }

    pub(super) fn starts_bracketed_attribute(&self, ahead: usize) -> bool {
        self.peek(ahead).sym == sym::L_BRACKET
            && self.peek(ahead + 1).sym == sym::L_BRACKET
            && (matches!(self.peek(ahead + 2).kind, Kind::Word)
                || self.peek(ahead + 2).sym == sym::R_BRACKET)
    }

    /// Reads C23's `[[name, vendor::name(…)]]`.
    fn bracketed_attributes(&mut self, attributes: &mut Attributes) {
        const WHAT: &str = "an attribute in `[[…]]`";
        let open = self.bump();
        self.bump();
        if self.next == sym::R_BRACKET {
            self.semantics.report_unless_proven(open, WHAT);
        }
        while matches!(self.tokens[self.at].kind, Kind::Word) {
            if self.peek(1).sym == sym::COLON && self.peek(2).sym == sym::COLON {
                self.seek(self.at + 3);
            }
            let name = self.bump();
            self.semantics.report_unless_proven(name, WHAT);
            self.attribute(name, attributes);
            while self.eat(sym::COMMA) {}
        }
        self.expect(sym::R_BRACKET);
        self.expect(sym::R_BRACKET);
    }

    /// Reads any attributes that are next.
    #[inline(always)]
    pub(super) fn attributes(&mut self, attributes: &mut Attributes) {
        while self.starts_attribute() {
            self.attribute_group(attributes);
        }
    }

    fn attribute_group(&mut self, attributes: &mut Attributes) {
        if self.next == sym::L_BRACKET {
            self.descend();
            self.bracketed_attributes(attributes);
            return self.ascend();
        }
        let (is_alignment, keyword) = (self.next == sym::ALIGNAS, self.bump());
        self.descend();
        if is_alignment && self.starts_parenthesised_type() {
            let alignment = self.measured_operand(keyword);
            self.semantics.attribute(attributes, keyword, &[alignment]);
        } else if is_alignment {
            self.attribute(keyword, attributes);
        } else {
            self.expect(sym::L_PAREN);
            self.expect(sym::L_PAREN);
            self.separated(|this| {
                if matches!(this.tokens[this.at].kind, Kind::Word) {
                    let name = this.bump();
                    this.attribute(name, attributes);
                }
            });
            self.expect(sym::R_PAREN);
            self.expect(sym::R_PAREN);
        }
        self.ascend();
    }

    fn attribute(&mut self, name: TokenId, attributes: &mut Attributes) {
        let has_operands = self.next == sym::L_PAREN;
        match self.semantics.operands_of(name) {
            Operands::Type => {
                let hint = has_operands.then(|| self.parenthesised_type().ty);
                self.semantics.type_attribute(attributes, name, hint);
            }
            Operands::Values if has_operands => {
                let values = self.arguments();
                self.semantics.attribute(attributes, name, &values);
            }
            _ => {
                if has_operands {
                    self.skip_parentheses();
                }
                self.semantics.attribute(attributes, name, &[]);
            }
        }
    }
}
