//! Which rules of the table apply to a program, and where.

use super::Walk;
use crate::builtins::{self, Overload, RuleId, Special, Syntax};
use crate::lex::Kind;
use crate::tree::{Callee, Constant, Expression, ExpressionId, ExpressionKind, Mention, TokenId};
use crate::types::{Basic, Scalar, Space, Type};

pub(super) struct Uses<'w, 'a> {
    walk: &'w Walk<'a>,
    /// By rule.
    places: Box<[Vec<TokenId>]>,
    /// Whether an atomic operation may get an order that acquires or releases.
    orders_atomics: bool,
    pub(super) first_barrier: Option<TokenId>,
}

/// How many places of one rule are kept.
const MOST_PLACES: usize = 100;

impl<'w, 'a> Uses<'w, 'a> {
    /// Starts with what the declarations need. Pass each expression to [`Self::expression`] next.
    pub(super) fn of_declarations(walk: &'w Walk<'a>) -> Self {
        let places = vec![Vec::new(); builtins::rules().len()].into_boxed_slice();
        let mut uses = Self { walk, places, orders_atomics: false, first_barrier: None };
        for &(at, mention) in &walk.tree.mentions {
            match mention {
                Mention::Type(ty) => uses.named_type(ty, at),
                Mention::Value(ty) => uses.value_type(ty, at),
                Mention::Member(ty) => {
                    if matches!(walk.tree.types.leaf(ty), Type::Number(Scalar::Half, 1)) {
                        uses.syntax(Syntax::HalfMember, at);
                    }
                }
                Mention::Rules(rules) => uses.rules(rules, at),
                Mention::Syntax(syntax) => uses.syntax(syntax, at),
            }
        }
        for variable in &walk.tree.variables {
            uses.value_type(variable.ty.ty, variable.type_at);
        }
        uses
    }

    /// For each rule, the first tokens to which it applies, in order.
    pub(super) fn finish(mut self) -> Box<[Vec<TokenId>]> {
        // A fence may acquire and release on any device.
        if !self.orders_atomics {
            self.places[builtins::syntax_rule(Syntax::AcquireRelease).0 as usize].clear();
        }
        self.places
    }

    fn rules(&mut self, rules: &[RuleId], at: TokenId) {
        for rule in rules {
            let places = &mut self.places[rule.0 as usize];
            if places.len() == MOST_PLACES && places[MOST_PLACES - 1].0 <= at.0 {
                continue;
            }
            if let Err(index) = places.binary_search(&at) {
                places.insert(index, at);
                places.truncate(MOST_PLACES);
            }
        }
    }

    fn syntax(&mut self, syntax: Syntax, at: TokenId) {
        self.rules(&[builtins::syntax_rule(syntax)], at);
    }

    /// Records what naming a type needs. A lone `half` needs nothing until it is a value.
    fn named_type(&mut self, ty: Type, at: TokenId) {
        match ty {
            Type::Number(Scalar::Double, _) | Type::Atomic(Scalar::Double) => {
                self.syntax(Syntax::Double, at)
            }
            Type::Number(Scalar::Half, 2..) | Type::Atomic(Scalar::Half) => {
                self.syntax(Syntax::Half, at)
            }
            Type::Number(Scalar::Long | Scalar::ULong, _) => self.syntax(Syntax::Long, at),
            _ => {}
        }
        if matches!(ty, Type::Number(_, 3)) {
            self.syntax(Syntax::Vector3, at);
        }
    }

    /// Records what having a value or a variable of a type needs.
    fn value_type(&mut self, ty: Type, at: TokenId) {
        if matches!(self.walk.tree.types.leaf(ty), Type::Number(Scalar::Half, _)) {
            self.syntax(Syntax::Half, at);
        }
    }

    #[inline(always)]
    pub(super) fn expression(&mut self, index: usize, expression: &Expression) {
        let (tree, at) = (self.walk.tree, expression.at);
        if matches!(expression.ty, Type::Number(Scalar::Half, _)) {
            self.half_value(index, expression);
        }
        match expression.kind {
            ExpressionKind::Named(rules) => self.rules(rules, at),
            ExpressionKind::Call(Callee::Builtin(overload), list) => {
                self.builtin_call(at, overload, tree.expression_list(list))
            }
            ExpressionKind::Call(Callee::Special(Special::Printf), list) => {
                if let Some(format) = tree.expression_list(list).first() {
                    self.format(tree.expression(*format).first);
                }
            }
            ExpressionKind::Assign(_, target, _) | ExpressionKind::Step(target) => {
                let target = tree.expression(target);
                if matches!(target.qualifiers.space, Space::Global | Space::Local)
                    && tree.types.layout(target.ty).is_some_and(|layout| layout.size < 4)
                {
                    self.syntax(Syntax::NarrowStore, target.first);
                }
            }
            ExpressionKind::Swizzle(_)
                if matches!(self.walk.tokens.text(at).as_bytes()[0], b'r' | b'g' | b'b' | b'a') =>
            {
                self.syntax(Syntax::RgbaSwizzle, at);
            }
            // A constant can bring in 64-bit arithmetic with no type's name. The compiler does
            // the arithmetic itself where all is constant.
            ExpressionKind::Binary(_, left, right)
                if matches!(
                    tree.expression(left).ty,
                    Type::Number(Scalar::Long | Scalar::ULong, 1)
                ) && matches!(expression.constant, Constant::No) =>
            {
                for operand in
                    [left, right].map(|operand| tree.expression(tree.unconverted(operand)))
                {
                    let is_long =
                        matches!(operand.ty, Type::Number(Scalar::Long | Scalar::ULong, 1));
                    if is_long
                        && matches!(operand.constant, Constant::Integer(value) if u32::try_from(value).is_err() && i32::try_from(value).is_err())
                    {
                        self.syntax(Syntax::Long, operand.first);
                    }
                }
            }
            _ => {}
        }
    }

    /// A `half` in memory needs nothing until it is read or written.
    fn half_value(&mut self, index: usize, expression: &Expression) {
        match expression.kind {
            ExpressionKind::Index(..) | ExpressionKind::Dereference(_)
                if !self.walk.tree.is_accessed(index) => {}
            ExpressionKind::Convert(_)
            | ExpressionKind::Binary(..)
            | ExpressionKind::Assign(..) => {}
            ExpressionKind::Cast(_) => self.syntax(Syntax::Half, TokenId(expression.at.0 + 1)),
            _ => self.syntax(Syntax::Half, expression.first),
        }
    }

    fn builtin_call(&mut self, name: TokenId, overload: &Overload, arguments: &[ExpressionId]) {
        let tree = self.walk.tree;
        for &rule in &overload.rules {
            // `size_t` takes the 64-bit form only on a target that has 64-bit integers.
            let is_size = |argument: &ExpressionId| {
                matches!(
                    tree.expression(tree.unconverted(*argument)).ty,
                    Type::Number(Scalar::Size | Scalar::PtrDiff, 1)
                )
            };
            if rule != builtins::syntax_rule(Syntax::Long) || !arguments.iter().any(is_size) {
                self.rules(&[rule], name);
            }
        }
        if self.first_barrier.is_none()
            && matches!(self.walk.tokens.text(name), "barrier" | "work_group_barrier")
        {
            self.first_barrier = Some(name);
        }
        if let [first, ..] = &overload.parameters[..]
            && matches!(first.ty, Basic::Atomic(_))
        {
            self.atomic_orders(self.walk.tokens.text(name), arguments);
        }
    }

    fn atomic_orders(&mut self, function: &str, arguments: &[ExpressionId]) {
        let positions = match function {
            _ if !function.ends_with("_explicit") => 0..0,
            _ if function.contains("compare") => 3..5,
            _ if function.contains("load") || function.contains("flag") => 1..2,
            _ => 2..3,
        };
        let plain = ["memory_order_relaxed", "memory_order_seq_cst"].map(builtins::constant_value);
        for order in arguments.get(positions).unwrap_or_default() {
            let order = self.walk.tree.expression(*order).constant;
            self.orders_atomics |=
                !matches!(order, Constant::Integer(value) if plain.contains(&Some(value)));
        }
    }

    /// Records `%z` and `%t` in the format of a `printf`.
    fn format(&mut self, first: TokenId) {
        let tokens = self.walk.tokens;
        let parts = (first.0..)
            .map(TokenId)
            .take_while(|at| matches!(tokens.list[at.0 as usize].kind, Kind::Text));
        // A conversion may span two literals, as in `"%" SIZE_FORMAT`.
        let mut is_in_conversion = false;
        for at in parts {
            for character in tokens.text(at).trim_matches('"').chars() {
                is_in_conversion = match character {
                    'z' | 't' if is_in_conversion => {
                        return self.syntax(Syntax::PrintfSizeModifier, at);
                    }
                    '%' => !is_in_conversion,
                    _ => is_in_conversion && "-+ #.0123456789".contains(character),
                };
            }
        }
    }
}
