//! Declarations of types, variables and functions, and their initializers.

use super::Parser;
use super::recovery::Stop;
use crate::diagnostic::Cause;
use crate::lex::sym;
use crate::semantics::{
    Braces, Context, Declarator, Designator, Designators, Initializer, Specifiers, StorageClass,
};
use crate::tree::{StatementId, StatementKind, TokenId};
use crate::types::{PrototypeId, Type};

impl Parser<'_> {
    pub(super) fn external_declaration(&mut self) {
        let start = self.start();
        match self.next {
            sym::SEMI => self.expect(sym::SEMI),
            sym::ASM_ | sym::ASM__ => self.inline_assembly(),
            _ => self.declaration(&mut Vec::new()),
        }
        self.finish(&start);
    }

    /// Reads a declaration, and adds a statement for each of its variables.
    pub(super) fn declaration(&mut self, statements: &mut Vec<StatementId>) {
        while self.eat(sym::EXTENSION) {}
        if self.next == sym::STATIC_ASSERT {
            return self.static_assertion();
        }
        let start = self.at;
        let specifiers = self.specifiers(Context::Declaration);
        if self.eat(sym::SEMI) {
            return;
        }
        let mut is_first = true;
        loop {
            let declarator = self.declarator(&specifiers, Context::Declaration);
            let Some(name) = declarator.name.filter(|_| self.stop.is_none()) else {
                return self.unexpected("a name");
            };
            let ty = self.semantics.declared_type(&specifiers, &declarator);
            match ty.ty {
                _ if specifiers.storage == StorageClass::Typedef => {
                    self.semantics.typedef(&specifiers, &declarator, name, ty)
                }
                Type::Function(prototype) if is_first && self.next == sym::L_BRACE => {
                    return self.definition(start, &specifiers, &declarator, name, prototype);
                }
                Type::Function(prototype) => {
                    self.semantics.function(&specifiers, &declarator, name, prototype);
                }
                _ => {
                    let id = self.semantics.variable(&specifiers, &declarator, name, ty);
                    let initializer =
                        if self.eat(sym::ASSIGN) { Some(self.initializer()) } else { None };
                    // A declaration that does not end here may well have lost its `=`.
                    if initializer.is_some() || matches!(self.next, sym::SEMI | sym::COMMA) {
                        let is_extern = specifiers.storage == StorageClass::Extern;
                        self.semantics.end_variable(id, name, initializer.as_ref(), is_extern);
                    }
                    statements
                        .push(self.semantics.tree.add_statement(StatementKind::Declare(id), name));
                }
            }
            is_first = false;
            if self.is_comma_for_semicolon() || !self.eat(sym::COMMA) {
                break;
            }
        }
        self.expect_semicolon("the declaration");
    }

    fn definition(
        &mut self,
        start: usize,
        specifiers: &Specifiers,
        declarator: &Declarator,
        name: TokenId,
        prototype: PrototypeId,
    ) {
        if self.semantics.scopes.depth() > 0 {
            self.semantics.report(Cause::NestedFunction, self.here(), &[]);
            return self.stop_for(Stop::BeforeFunction(start));
        }
        let Some(parameters) = declarator.parameters() else { return self.unexpected("`;`") };
        let id = self.semantics.function(specifiers, declarator, name, prototype);
        let id = self.semantics.begin_function(id, name, parameters);
        let (spans, first) = (self.semantics.spans.take(), self.here());
        let asked = self.semantics.answers.given.len();
        let body = self.block();
        self.semantics.end_function(id, body);
        // No shape depends on the declarations in a body, or on its questions to the target.
        if let Some(mut spans) = spans {
            spans.bodies.push(first.0..self.here().0);
            self.semantics.spans = Some(spans);
            self.semantics.answers.given.truncate(asked);
        }
    }

    pub(super) fn static_assertion(&mut self) {
        self.bump();
        self.expect(sym::L_PAREN);
        let test = self.conditional();
        if self.eat(sym::COMMA) {
            self.assignment();
        }
        self.expect(sym::R_PAREN);
        self.semantics.static_assertion(test);
        self.expect_semicolon("the assertion");
    }

    pub(super) fn initializer(&mut self) -> Initializer {
        if self.next != sym::L_BRACE {
            return Initializer::Value(self.assignment());
        }
        let (open, mut items, mut designators) = (self.bump(), Vec::new(), Vec::new());
        self.descend();
        while self.next != sym::R_BRACE {
            let own = self.designators();
            if !own.is_empty() {
                designators.push((items.len(), own));
            }
            items.push(self.initializer());
            if !self.eat(sym::COMMA) {
                break;
            }
        }
        self.ascend();
        self.close_list(sym::R_BRACE);
        let designators =
            if designators.is_empty() { None } else { Some(Box::new(Designators(designators))) };
        Initializer::List(open, Box::new(Braces { items: items.into(), designators }))
    }

    fn designators(&mut self) -> Vec<Designator> {
        let mut designators = Vec::new();
        // GNU C's old `name: value`.
        if self.starts_label() {
            designators.push(Designator::Member(self.bump()));
            self.bump();
            return designators;
        }
        loop {
            if self.eat(sym::DOT) {
                designators.push(Designator::Member(self.name()));
            } else if self.eat(sym::L_BRACKET) {
                let first = self.conditional();
                designators.push(Designator::Index(if self.eat(sym::ELLIPSIS) {
                    self.conditional()
                } else {
                    first
                }));
                self.expect(sym::R_BRACKET);
            } else {
                break;
            }
        }
        match designators[..] {
            [] => {}
            // GNU C lets a lone index go without its `=`.
            [Designator::Index(_)] => {
                self.eat(sym::ASSIGN);
            }
            _ => self.expect(sym::ASSIGN),
        }
        designators
    }
}
