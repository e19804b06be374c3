//! Declaration specifiers, and telling types from expressions.

use super::Parser;
use crate::diagnostic::Cause;
use crate::lex::{Kind, sym};
use crate::semantics::{Binding, Context, Specifiers};
use crate::types::{Qualified, Type};

impl Parser<'_> {
    /// Whether the token `ahead` of the next starts a type.
    pub(super) fn starts_type(&mut self, ahead: usize) -> bool {
        let token = self.peek(ahead);
        match token.sym {
            sym::VOID..=sym::GENERIC_ => true,
            sym::COMPLEX..=sym::INT128 if self.is_undeclared(ahead) => true,
            sym::GENERIC | sym::PIPE if self.is_contextual_keyword(ahead) => true,
            _ => Self::is_name(token) && self.semantics.is_type_name(token.sym),
        }
    }

    /// `generic` and `pipe` are names before 2.0. In any version, their use shows which is meant.
    pub(super) fn is_contextual_keyword(&mut self, ahead: usize) -> bool {
        let (at, after) = (self.at + ahead, self.peek(ahead + 1));
        let follows_type = at > 0 && matches!(self.tokens[at - 1].kind, Kind::Word);
        matches!(self.semantics.scopes.binding(self.peek(ahead).sym), Binding::Free)
            && (matches!(after.kind, Kind::Word) || (after.sym == sym::STAR && follows_type))
    }

    pub(super) fn is_undeclared(&mut self, ahead: usize) -> bool {
        let token = self.peek(ahead);
        Self::is_name(token) && self.semantics.is_undeclared(token.sym)
    }

    pub(super) fn starts_declaration(&mut self) -> bool {
        if self.starts_type(0) || self.next == sym::STATIC_ASSERT {
            return true;
        }
        // An undeclared name can only be a type in `real x` or `real *x = …`.
        let second = self.peek(1);
        let declares = match second.sym {
            sym::STAR => {
                let third = self.peek(2);
                matches!(third.sym, sym::STAR | sym::CONST..=sym::RESTRICT__)
                    || (Self::is_name(third)
                        && matches!(
                            self.peek(3).sym,
                            sym::ASSIGN | sym::SEMI | sym::COMMA | sym::L_BRACKET
                        ))
            }
            sym::L_PAREN => self.next == sym::TYPEOF__,
            _ => matches!(second.kind, Kind::Word),
        };
        declares && self.next != sym::ASM && self.is_undeclared(0)
    }

    /// Whether `(` is next and opens a cast, a compound literal or a vector literal.
    pub(super) fn starts_parenthesised_type(&mut self) -> bool {
        if self.next != sym::L_PAREN {
            return false;
        }
        if self.starts_type(1) {
            return true;
        }
        let (second, third) = (self.peek(2), self.peek(3));
        let is_only_a_cast = match second.sym {
            sym::STAR => matches!(third.sym, sym::R_PAREN | sym::STAR),
            sym::R_PAREN => {
                matches!(third.kind, Kind::Word | Kind::Number) || third.sym == sym::L_BRACE
            }
            _ => matches!(second.kind, Kind::Word),
        };
        is_only_a_cast && self.is_undeclared(1)
    }

    pub(super) fn specifiers(&mut self, context: Context) -> Specifiers {
        let mut specifiers = Specifiers::new(self.here());
        while self.specifier(&mut specifiers, context) {}
        if !specifiers.has_type && !specifiers.has_unknown_word {
            let is_lone_name =
                Self::is_name(self.tokens[self.at]) && !matches!(self.peek(1).kind, Kind::Word);
            if is_lone_name && context == Context::Declaration && self.here() != specifiers.type_at
            {
                self.semantics.report(Cause::MissingType, self.here(), &[&self.here()]);
            } else {
                self.unexpected(if self.depth == 0 { "a declaration" } else { "a type" });
            }
        }
        self.semantics.end_specifiers(&mut specifiers);
        specifiers
    }

    /// Reads one specifier, if one is next.
    fn specifier(&mut self, specifiers: &mut Specifiers, context: Context) -> bool {
        let (at, next) = (self.here(), self.next);
        match next {
            sym::VOID..=sym::BOOL | sym::SIGNED_ => self.semantics.type_keyword(specifiers, at),
            sym::TYPEDEF..=sym::REGISTER => self.semantics.storage_class(specifiers, at),
            sym::INLINE..=sym::INLINE__ => specifiers.inline_at = Some(at),
            sym::KERNEL | sym::KERNEL_ => specifiers.kernel_at = Some(at),
            sym::READ_ONLY..=sym::READ_WRITE_ => self.semantics.access(specifiers, at),
            sym::NORETURN | sym::EXTENSION => {}
            sym::PIPE if self.is_contextual_keyword(0) => self.semantics.pipe(specifiers, at),
            sym::ATOMIC => self.unexpected("a type such as `atomic_int`"),
            sym::STRUCT | sym::UNION | sym::ENUM | sym::TYPEOF | sym::TYPEOF_ => {
                self.composite_type(specifiers);
                return true;
            }
            _ if self.starts_attribute() => {
                self.attributes(&mut specifiers.attributes);
                return true;
            }
            _ if self.starts_qualifier() => self.semantics.leading_qualifier(specifiers, at),
            sym::COMPLEX..=sym::INT128 if self.is_undeclared(0) => {
                self.foreign_type(specifiers);
                return true;
            }
            _ if specifiers.has_type || !Self::is_name(self.tokens[self.at]) => return false,
            _ if self.semantics.is_type_name(next) => self.semantics.type_name(specifiers, at),
            _ => return self.is_undeclared(0) && self.unknown_specifier(specifiers, context),
        }
        self.bump();
        true
    }

    /// Reads a keyword of clang's that makes a type together with C's, as in `float _Complex`.
    fn foreign_type(&mut self, specifiers: &mut Specifiers) {
        let (has_width, at) = (matches!(self.next, sym::BIT_INT | sym::EXT_INT), self.bump());
        self.semantics.report_undeclared(at, Cause::UndeclaredType);
        (specifiers.has_unknown_word, specifiers.base.ty) = (true, Type::Unknown);
        if has_width && self.next == sym::L_PAREN {
            self.skip_parentheses();
        }
    }

    #[inline(always)]
    pub(super) fn starts_qualifier(&mut self) -> bool {
        matches!(self.next, sym::CONST..=sym::RESTRICT__ | sym::GLOBAL..=sym::PRIVATE_ | sym::GENERIC_)
            || (self.next == sym::GENERIC && self.is_contextual_keyword(0))
    }

    /// Reads an undeclared word where a type is wanted, unless it is the name being declared.
    fn unknown_specifier(&mut self, specifiers: &mut Specifiers, context: Context) -> bool {
        let (at, after) = (self.here(), self.peek(1));
        let is_followed = matches!(after.kind, Kind::Word) || after.sym == sym::STAR;
        let is_declared_name = specifiers.has_unknown_word
            || (context == Context::Declaration
                && at != specifiers.type_at
                && after.sym != sym::L_PAREN);
        // The same word again, as in `MACRO(a) MACRO(b)`, declares nothing.
        let is_repeat = specifiers.has_unknown_word
            && after.sym == sym::L_PAREN
            && self.semantics.tokens.sym(specifiers.type_at) == self.next;
        if !is_followed && is_declared_name && !is_repeat {
            return false;
        }
        if self.next == sym::TYPEOF__ && after.sym == sym::L_PAREN {
            self.semantics.report(Cause::ForeignSyntax, at, &[&"`typeof`"]);
        } else {
            let cause = if self.starts_type(1) { Cause::Undeclared } else { Cause::UndeclaredType };
            self.semantics.report_undeclared(at, cause);
        }
        if !specifiers.has_unknown_word {
            (specifiers.has_unknown_word, specifiers.type_at) = (true, at);
        }
        self.bump();
        // The word may be a macro with arguments.
        if self.next == sym::L_PAREN && !matches!(self.peek(1).sym, sym::STAR | sym::CARET) {
            self.skip_parentheses();
        }
        true
    }

    fn composite_type(&mut self, specifiers: &mut Specifiers) {
        let at = self.here();
        self.descend();
        let ty = match self.next {
            sym::ENUM => Qualified::plain(self.enumeration()),
            sym::STRUCT | sym::UNION => {
                Qualified::plain(self.record(&mut specifiers.is_anonymous_record))
            }
            _ => self.type_of(),
        };
        self.ascend();
        // A type after the `}` starts the next declaration, unless it is the name being declared.
        let is_closed = self.at > 0 && self.tokens[self.at - 1].sym == sym::R_BRACE;
        let starts_next =
            matches!(self.next, sym::VOID..=sym::TYPEDEF) && self.next != sym::TYPEDEF;
        if is_closed && (starts_next || matches!(self.next, sym::KERNEL | sym::KERNEL_)) {
            self.expect_semicolon("the definition of a type");
            self.stop();
        }
        self.semantics.set_type(specifiers, at, ty);
    }

    fn type_of(&mut self) -> Qualified {
        self.bump();
        if self.starts_parenthesised_type() {
            return self.parenthesised_type();
        }
        let value = self.unevaluated(Self::parenthesised_expression);
        self.semantics.qualified_type_of(value)
    }
}
