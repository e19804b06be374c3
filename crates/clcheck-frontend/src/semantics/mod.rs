//! The rules of OpenCL C. The parser hands over each construct, and gets back its typed node.
//!
//! A construct that breaks a rule is reported once and gets [`Type::Unknown`], which every check
//! accepts, so that one mistake gives one error. Where compilers differ, the rule is clang's: a
//! construct is an error only if the language forbids it and clang refuses it.

mod access;
mod assignment;
mod attribute;
mod builtin_call;
mod call;
mod cast;
mod choice;
mod compatibility;
mod constant;
mod conversion;
mod declarator;
mod function;
mod initializer;
mod literal;
mod names;
mod operators;
mod overload;
mod record;
mod scope;
pub(crate) mod spans;
mod special;
mod specifiers;
mod statement;
mod variable;

use std::collections::HashMap;

use clcheck_program::Version;
use clcheck_text::limits::{SEARCH_STEPS, SEARCH_STEPS_PER_TOKEN};
use clcheck_text::words;

pub(crate) use self::attribute::{Attributes, Operands};
pub(crate) use self::declarator::{Context, Declarator, Derivation};
pub(crate) use self::initializer::{Braces, Designator, Designators, Initializer};
pub(crate) use self::record::Enumerators;
pub(crate) use self::scope::Binding;
pub(crate) use self::specifiers::{Specifiers, StorageClass};
pub(crate) use self::statement::BodyState;
use self::{builtin_call::Resolved, scope::Scopes, spans::Spans};
use crate::diagnostic::{Added, Cause, Diagnostics, Severity};
use crate::lex::literal::Number;
use crate::lex::{Sym, Token};
use crate::preprocess::Packing;
use crate::target::{Answers, Question};
use crate::tokens::Tokens;
use crate::tree::{
    Category, Constant, Expression, ExpressionId, ExpressionKind, Mention, TokenId, Tree,
};
use crate::types::{Qualifiers, RecordId, Scalar, Space, Type, Types};

pub(crate) const FP64: &str = "cl_khr_fp64";
pub(crate) const GENERIC: &str = "__opencl_c_generic_address_space";

/// What, besides the tokens and the target, decides how a program reads.
#[derive(Clone, Copy)]
pub(crate) struct Dialect<'a> {
    /// Whether the language is 2.0 or later.
    pub(crate) is_modern: bool,
    /// `-cl-single-precision-constant`
    pub(crate) single_constants: bool,
    pub(crate) packing: &'a Packing,
}

pub(crate) struct Semantics<'a> {
    pub(crate) tokens: Tokens<'a>,
    pub(crate) dialect: Dialect<'a>,
    pub(crate) answers: Answers<'a>,
    pub(crate) tree: Tree,
    pub(crate) diagnostics: Diagnostics,
    /// Suppresses diagnostics while the parser unwinds from a syntax error.
    pub(crate) is_muted: bool,
    /// Set once the input is past a limit.
    pub(crate) has_given_up: bool,
    /// False inside `sizeof` and the like.
    pub(crate) is_evaluated: bool,
    pub(crate) scopes: Scopes,
    /// The function or block whose statements are being read.
    body: BodyState,
    /// The structures and unions whose members are being read.
    open_records: Vec<RecordId>,
    /// The alignment and the packing that a tag was given before its definition.
    tag_attributes: HashMap<Type, (u32, bool)>,
    /// The literals read so far, by symbol.
    numbers: Box<[Option<Number>]>,
    /// The calls of each built-in that have been resolved, by symbol.
    resolved: Box<[Vec<Resolved>]>,
    /// For each undeclared name, the index of its diagnostic.
    undeclared: HashMap<Sym, usize>,
    /// The remaining budget for [`Self::spend`].
    pub(crate) steps: usize,
    /// The spans of declarations, if typed calls need them.
    pub(crate) spans: Option<Spans>,
    /// Each `aligned` that has no number.
    pub(crate) bare_alignments: Vec<TokenId>,
}

/// Something that a message names.
pub(crate) trait Subject {
    fn spell(&self, tokens: Tokens<'_>, types: &Types) -> String;
}

impl Subject for Type {
    fn spell(&self, tokens: Tokens<'_>, types: &Types) -> String {
        types.spelling(*self, tokens.symbols)
    }
}

impl Subject for TokenId {
    fn spell(&self, tokens: Tokens<'_>, _: &Types) -> String {
        words::shorten(tokens.text(*self), 80).into_owned()
    }
}

macro_rules! plain_subjects {
    ($($ty:ty),+) => {$(
        impl Subject for $ty {
            fn spell(&self, _: Tokens<'_>, _: &Types) -> String {
                self.to_string()
            }
        }
    )+};
}
plain_subjects!(&str, String, usize, u64, i64, u8);

impl<'a> Semantics<'a> {
    pub(crate) fn new(tokens: Tokens<'a>, dialect: Dialect<'a>, answers: Answers<'a>) -> Self {
        let symbols = tokens.symbols.len();
        let mut tree = Tree::new(Types::new(answers.address_bytes()));
        tree.expressions.reserve(tokens.list.len() / 2);
        Self {
            tokens,
            dialect,
            answers,
            tree,
            diagnostics: Diagnostics::default(),
            is_muted: false,
            has_given_up: false,
            is_evaluated: true,
            scopes: Scopes::new(symbols),
            body: BodyState::default(),
            open_records: Vec::new(),
            tag_attributes: HashMap::new(),
            numbers: vec![None; symbols].into_boxed_slice(),
            resolved: vec![Vec::new(); symbols].into_boxed_slice(),
            undeclared: HashMap::new(),
            steps: SEARCH_STEPS + SEARCH_STEPS_PER_TOKEN * tokens.list.len(),
            spans: None,
            bare_alignments: Vec::new(),
        }
    }

    pub(crate) fn report(
        &mut self,
        cause: Cause,
        at: TokenId,
        about: &[&dyn Subject],
    ) -> Added<'_> {
        self.report_as(cause.severity(), cause, at, about)
    }

    fn report_as(
        &mut self,
        severity: Severity,
        cause: Cause,
        at: TokenId,
        about: &[&dyn Subject],
    ) -> Added<'_> {
        if self.is_muted || self.has_given_up {
            return Added(None);
        }
        let (tokens, types) = (self.tokens, &self.tree.types);
        let subjects = || about.iter().map(|subject| subject.spell(tokens, types)).collect();
        self.diagnostics.add_as(severity, cause, at, subjects)
    }

    /// Reports syntax that only some compilers have, unless a guard has shown that this one does.
    pub(crate) fn report_unless_proven(&mut self, at: TokenId, what: &str) {
        if !self.tokens.has_flag(at, Token::PROVEN) {
            self.report(Cause::ForeignSyntax, at, &[&what]);
        }
    }

    /// Reports an error if the target has a capability, and otherwise a warning.
    fn report_with(
        &mut self,
        capability: &'static str,
        cause: Cause,
        at: TokenId,
        about: &[&dyn Subject],
    ) {
        let fails = self.answers.ask(Question::Has(capability));
        let severity = if fails { Severity::Error } else { Severity::Warning };
        self.report_as(severity, cause, at, about).capability(capability);
    }

    fn spell(&self, ty: Type) -> String {
        self.tree.types.spelling(ty, self.tokens.symbols)
    }

    /// Counts work that is not linear in the input. False once there has been too much.
    pub(crate) fn spend(&mut self, at: TokenId, steps: usize) -> bool {
        if steps > self.steps {
            self.give_up(Cause::TooManySteps, at, &[&SEARCH_STEPS, &SEARCH_STEPS_PER_TOKEN]);
        }
        self.steps = self.steps.saturating_sub(steps);
        !self.has_given_up
    }

    pub(crate) fn give_up(&mut self, cause: Cause, at: TokenId, about: &[&dyn Subject]) {
        self.is_muted = false;
        self.report(cause, at, about);
        self.has_given_up = true;
    }

    pub(crate) fn mention(&mut self, at: TokenId, mention: Mention) {
        self.tree.mentions.push((at, mention));
    }

    /// The concrete type of a scalar on the target. Ask only when the outcome depends on it, since
    /// targets that answer differently cannot share the analysis.
    fn settle(&mut self, scalar: Scalar) -> Scalar {
        let (question, yes, no) = match scalar {
            Scalar::Size => (Question::WideAddresses, Scalar::ULong, Scalar::UInt),
            Scalar::PtrDiff => (Question::WideAddresses, Scalar::Long, Scalar::Int),
            Scalar::Literal => (Question::Has(FP64), Scalar::Double, Scalar::Float),
            _ => return scalar,
        };
        if self.answers.ask(question) { yes } else { no }
    }

    /// The concrete address space of an unqualified pointee on the target.
    fn settle_space(&mut self, space: Space) -> Space {
        match space {
            Space::Unqualified if self.has_generic_space() => Space::Generic,
            Space::Unqualified => Space::Private,
            _ => space,
        }
    }

    pub(crate) fn has_generic_space(&mut self) -> bool {
        self.dialect.is_modern && self.answers.ask(Question::Has(GENERIC))
    }

    fn is_at_least(&mut self, language: Version) -> bool {
        self.answers.ask(Question::LanguageFrom(language))
    }

    #[inline(always)]
    fn node(&self, id: ExpressionId) -> &Expression {
        self.tree.expression(id)
    }

    #[inline(always)]
    pub(crate) fn type_of(&self, id: ExpressionId) -> Type {
        self.tree.expression(id).ty
    }

    #[inline(always)]
    fn add(&mut self, expression: Expression) -> ExpressionId {
        let id = ExpressionId(self.tree.expressions.len() as u32);
        self.tree.expressions.push(expression);
        id
    }

    /// Adds an expression that is no object.
    fn add_value(
        &mut self,
        kind: ExpressionKind,
        ty: Type,
        constant: Constant,
        first: TokenId,
        at: TokenId,
    ) -> ExpressionId {
        let (qualifiers, category) = (Qualifiers::PRIVATE, Category::Value);
        let is_evaluated = self.is_evaluated;
        self.add(Expression { kind, ty, qualifiers, category, constant, first, at, is_evaluated })
    }

    /// Adds an lvalue whose value is not known.
    fn add_object(
        &mut self,
        kind: ExpressionKind,
        ty: Type,
        qualifiers: Qualifiers,
        first: TokenId,
        at: TokenId,
    ) -> ExpressionId {
        let (category, constant, is_evaluated) =
            (Category::Object, Constant::No, self.is_evaluated);
        self.add(Expression { kind, ty, qualifiers, category, constant, first, at, is_evaluated })
    }

    /// Adds the node for something that is wrong or not understood.
    pub(crate) fn error(&mut self, at: TokenId, operands: &[ExpressionId]) -> ExpressionId {
        let kind = ExpressionKind::Error(self.tree.add_expression_list(operands));
        let id = self.add_object(kind, Type::Unknown, Qualifiers::of(Space::Unknown), at, at);
        self.tree.expression_mut(id).constant = Constant::Unknown;
        id
    }
}
