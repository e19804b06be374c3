//! Declarators: the pointers, arrays and parameter lists around a name.

use clcheck_text::limits::NESTING;

use super::Parser;
use super::recovery::Stop;
use crate::diagnostic::Cause;
use crate::lex::{Kind, is_reserved, sym};
use crate::semantics::spans::SpanKind;
use crate::semantics::{Context, Declarator, Derivation, Specifiers};
use crate::types::{Qualified, Qualifiers};

impl Parser<'_> {
    pub(super) fn parenthesised_type(&mut self) -> Qualified {
        self.expect(sym::L_PAREN);
        let ty = self.type_name();
        self.expect(sym::R_PAREN);
        ty
    }

    pub(super) fn type_name(&mut self) -> Qualified {
        self.descend();
        let specifiers = self.specifiers(Context::TypeName);
        let declarator = self.declarator(&specifiers, Context::TypeName);
        self.ascend();
        self.semantics.check_specifiers(&specifiers, Context::TypeName);
        self.semantics.declared_type(&specifiers, &declarator)
    }

    /// Reads a declarator, with or without a name.
    pub(super) fn declarator(&mut self, specifiers: &Specifiers, context: Context) -> Declarator {
        let mut declarator =
            Declarator { name: None, derivations: Vec::new(), attributes: specifiers.attributes };
        self.derivations(&mut declarator, context);
        if matches!(self.next, sym::ASM | sym::ASM_ | sym::ASM__)
            && self.peek(1).sym == sym::L_PAREN
        {
            self.inline_assembly();
        }
        self.attributes(&mut declarator.attributes);
        if declarator.name.is_some()
            && self.is_likely_macro(0)
            && matches!(
                self.peek(1).sym,
                sym::L_PAREN | sym::L_BRACE | sym::SEMI | sym::ASSIGN | sym::COMMA
            )
        {
            self.skip_macro(&mut declarator);
        }
        if let Some(name) = declarator.name {
            self.record_span(
                specifiers.first,
                SpanKind::Declarator { name, type_at: specifiers.type_at, context },
            );
        }
        declarator
    }

    fn derivations(&mut self, declarator: &mut Declarator, context: Context) {
        self.attributes(&mut declarator.attributes);
        if matches!(self.next, sym::STAR | sym::CARET) {
            let (is_block, at) = (self.next == sym::CARET, self.bump());
            let mut own = Qualifiers::NONE;
            loop {
                self.attributes(&mut declarator.attributes);
                if !self.starts_qualifier() {
                    break;
                }
                let qualifier = self.bump();
                self.semantics.qualifier(&mut own, qualifier);
            }
            self.inner_derivations(declarator, context);
            let pointer = if is_block { Derivation::Block } else { Derivation::Pointer(own) };
            return declarator.derivations.push((at, pointer));
        }
        while (Self::is_name(self.peek(1)) || self.peek(1).sym == sym::STAR)
            && self.is_likely_macro(0)
        {
            self.skip_macro(declarator);
            if self.next == sym::STAR {
                return self.inner_derivations(declarator, context);
            }
        }
        if Self::is_name(self.tokens[self.at]) && context != Context::TypeName {
            declarator.name = Some(self.bump());
        } else if self.next == sym::L_PAREN && self.starts_inner_declarator(context) {
            self.bump();
            self.inner_derivations(declarator, context);
            self.expect(sym::R_PAREN);
        }
        while matches!(self.next, sym::L_BRACKET | sym::L_PAREN) {
            if self.starts_attribute() {
                self.attributes(&mut declarator.attributes);
                continue;
            }
            let at = self.here();
            let read =
                if self.next == sym::L_PAREN { Self::parameters } else { Self::array_suffix };
            declarator.derivations.push((at, self.nested(read)));
            if declarator.derivations.len() > NESTING {
                self.too_deep();
            }
        }
    }

    fn inner_derivations(&mut self, declarator: &mut Declarator, context: Context) {
        self.descend();
        self.derivations(declarator, context);
        self.ascend();
    }

    /// Whether the next `(` groups a declarator, and does not open a list of parameters.
    fn starts_inner_declarator(&mut self, context: Context) -> bool {
        matches!(context, Context::Declaration | Context::Member)
            || matches!(self.peek(1).sym, sym::ATTRIBUTE | sym::ATTRIBUTE_)
            || (self.peek(1).sym != sym::R_PAREN && !self.starts_type(1))
    }

    /// Whether an undeclared word looks like a macro: a reserved name, or all in upper case.
    fn is_likely_macro(&mut self, ahead: usize) -> bool {
        if !self.is_undeclared(ahead) {
            return false;
        }
        let text = self.semantics.tokens.symbols.text(self.peek(ahead).sym);
        is_reserved(text) || (text.len() > 3 && !text.contains(|c: char| c.is_ascii_lowercase()))
    }

    fn skip_macro(&mut self, declarator: &mut Declarator) {
        declarator.attributes.has_unknown_word = true;
        let at = self.bump();
        self.semantics.report_undeclared(at, Cause::Undeclared);
        if self.next == sym::L_PAREN {
            self.skip_parentheses();
        }
    }

    fn array_suffix(&mut self) -> Derivation {
        self.bump();
        while self.next == sym::STATIC || self.starts_qualifier() {
            let (is_nullability, at) =
                (matches!(self.next, sym::NONNULL..=sym::NULL_UNSPECIFIED), self.bump());
            if is_nullability {
                self.semantics.qualifier(&mut Qualifiers::NONE.clone(), at);
            }
        }
        let length = if self.next == sym::R_BRACKET { None } else { Some(self.assignment()) };
        self.expect(sym::R_BRACKET);
        Derivation::Array(length)
    }

    pub(super) fn parameters(&mut self) -> Derivation {
        if self.starts_list_of_names() {
            // Recovery goes on from the body.
            let body = (0..).find(|ahead| matches!(self.peek(*ahead).sym, sym::L_BRACE | sym::END));
            self.semantics.report(
                Cause::ForeignSyntax,
                self.here(),
                &[&"declaring parameters after their list"],
            );
            self.stop_for(Stop::At((self.at + body.unwrap_or(0)).min(self.tokens.len() - 1)));
        }
        self.bump();
        let (mut parameters, mut is_variadic, mut is_first) = (Vec::new(), false, true);
        self.semantics.scopes.enter();
        while !is_first || self.next != sym::R_PAREN {
            is_variadic = self.eat(sym::ELLIPSIS);
            if is_variadic {
                break;
            }
            let specifiers = self.specifiers(Context::Parameter);
            let declarator = self.declarator(&specifiers, Context::Parameter);
            let is_alone = is_first && self.next != sym::COMMA;
            parameters.extend(self.semantics.parameter(&specifiers, &declarator, is_alone));
            is_first = false;
            if !self.eat(sym::COMMA) {
                break;
            }
        }
        self.semantics.scopes.leave();
        self.close_list(sym::R_PAREN);
        Derivation::Function { parameters, is_variadic }
    }

    /// Whether the parameters are written as before C89: `f(a, b) int a, b; { … }`.
    fn starts_list_of_names(&mut self) -> bool {
        if !matches!(self.peek(2).sym, sym::COMMA | sym::R_PAREN)
            || !Self::is_name(self.peek(1))
            || self.starts_type(1)
        {
            return false;
        }
        let after = self.partner(0) + 1;
        matches!(self.peek(after).kind, Kind::Word)
            && self.starts_type(after)
            && !matches!(self.peek(after).sym, sym::ATTRIBUTE | sym::ATTRIBUTE_)
    }
}
