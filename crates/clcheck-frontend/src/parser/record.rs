//! The definitions of structures, unions and enumerations.

use super::Parser;
use crate::diagnostic::Cause;
use crate::lex::sym;
use crate::semantics::spans::SpanKind;
use crate::semantics::{Attributes, Context, Enumerators};
use crate::tree::TokenId;
use crate::types::{EnumId, PendingMember, Type};

impl Parser<'_> {
    /// Reads `struct`, `union` or `enum`, with any attributes and tag.
    fn tag(&mut self, attributes: &mut Attributes) -> (Type, Option<TokenId>) {
        let keyword = self.bump();
        self.attributes(attributes);
        let is_enum = self.semantics.tokens.sym(keyword) == sym::ENUM;
        let has_tag = self.next != sym::L_BRACE && !(is_enum && self.starts_fixed_type());
        let tag = if has_tag { Some(self.name()) } else { None };
        if self.stop.is_some() {
            return (Type::Unknown, tag);
        }
        let defines = self.next == sym::L_BRACE;
        let declares = defines || self.next == sym::SEMI || (is_enum && self.starts_fixed_type());
        let ty = self.semantics.tagged_type(keyword, tag, declares, defines);
        self.semantics.share_tag_attributes(ty, attributes);
        (ty, tag)
    }

    /// Whether the `: uchar` of C23's `enum E : uchar` is next.
    fn starts_fixed_type(&mut self) -> bool {
        self.next == sym::COLON && self.starts_type(1)
    }

    /// Reads an enumeration's own type, which completes the enumeration.
    fn fixed_type(&mut self, keyword: TokenId, id: EnumId, list: &mut Enumerators) {
        self.bump();
        self.semantics.report_unless_proven(keyword, "an enumeration with a type of its own");
        let specifiers = self.specifiers(Context::TypeName);
        match specifiers.base.ty {
            Type::Number(scalar, 1) if scalar.is_integer() => list.fixed = Some(scalar),
            Type::Unknown => {}
            other => {
                let what = "the type of an enumeration";
                self.semantics.report(Cause::NotInteger, specifiers.type_at, &[&what, &other]);
            }
        }
        self.semantics.end_enumeration(id, list, &Attributes::NONE);
    }

    fn record_definition(&mut self, keyword: TokenId, ty: Type, tag: Option<TokenId>) {
        let is_at_program_scope = self.semantics.scopes.depth() == 0;
        self.record_span(keyword, SpanKind::Definition { ty, tag, is_at_program_scope });
    }

    pub(super) fn record(&mut self, is_anonymous: &mut bool) -> Type {
        let (keyword, mut attributes) = (self.here(), Attributes::NONE);
        let (ty, tag) = self.tag(&mut attributes);
        let (Type::Record(id), sym::L_BRACE) = (ty, self.next) else { return ty };
        self.bump();
        *is_anonymous = tag.is_none();
        self.semantics.begin_record(id);
        let (mut fields, problems) = (Vec::new(), self.semantics.diagnostics.problems);
        while !matches!(self.next, sym::R_BRACE | sym::END) {
            let start = self.start();
            self.members(&mut fields);
            self.finish(&start);
        }
        self.expect(sym::R_BRACE);
        self.attributes(&mut attributes);
        self.record_definition(keyword, ty, tag);
        let is_partial = self.semantics.diagnostics.problems > problems;
        self.semantics.end_record(id, keyword, &mut fields, &attributes, is_partial)
    }

    /// Reads one declaration of members.
    fn members(&mut self, fields: &mut Vec<PendingMember>) {
        if self.eat(sym::SEMI) {
            return;
        }
        if self.next == sym::STATIC_ASSERT {
            return self.static_assertion();
        }
        let specifiers = self.specifiers(Context::Member);
        let is_bare = self.next == sym::SEMI;
        loop {
            let declarator = self.declarator(&specifiers, Context::Member);
            let colon = if self.next == sym::COLON { Some(self.bump()) } else { None };
            if colon.is_some() {
                self.conditional();
            } else if declarator.name.is_none() && !is_bare {
                return self.unexpected("a name");
            }
            if !is_bare || specifiers.is_anonymous_record {
                fields.push(self.semantics.field(&specifiers, &declarator, colon));
            }
            if !self.eat(sym::COMMA) {
                break;
            }
        }
        if self.next == sym::R_BRACE {
            self.semantics.report(Cause::UnendedMember, TokenId(self.at as u32 - 1), &[]);
        } else {
            self.expect_semicolon("the member");
        }
    }

    pub(super) fn enumeration(&mut self) -> Type {
        let (keyword, mut attributes) = (self.here(), Attributes::NONE);
        let (ty, tag) = self.tag(&mut attributes);
        let mut list = Enumerators::new();
        if let Type::Enum(id) = ty
            && self.starts_fixed_type()
        {
            self.fixed_type(keyword, id, &mut list);
        }
        let (Type::Enum(id), sym::L_BRACE) = (ty, self.next) else { return ty };
        self.bump();
        if self.next == sym::R_BRACE {
            self.semantics.report(Cause::EmptyEnumeration, self.here(), &[]);
        }
        while self.next != sym::R_BRACE {
            let name = self.name();
            self.attributes(&mut Attributes::NONE.clone());
            let value = if self.eat(sym::ASSIGN) { Some(self.conditional()) } else { None };
            if self.stop.is_none() {
                let is_counted = value.is_none();
                let value = self.semantics.enumerator(&mut list, name, value);
                self.record_span(name, SpanKind::Enumerator { value, is_counted });
            }
            if !self.eat(sym::COMMA) {
                break;
            }
        }
        self.close_list(sym::R_BRACE);
        self.attributes(&mut attributes);
        self.semantics.end_enumeration(id, &list, &attributes);
        self.record_definition(keyword, ty, tag);
        ty
    }
}
