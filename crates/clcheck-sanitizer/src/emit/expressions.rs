//! Expressions, and how origins flow through them.

use clcheck_frontend::tree::{
    Callee, Constant, ExpressionId, ExpressionKind as Kind, FunctionId, List,
};
use clcheck_frontend::types::Type;

use super::{Code, Emitter, TRUSTED};
use crate::plan::is_place;

impl Emitter<'_> {
    /// An expression whose value is needed. An array's value is its address.
    pub(super) fn value(&mut self, id: ExpressionId) -> Code {
        let own = self.node(id);
        if !own.is_evaluated
            || matches!(own.constant, Constant::Integer(_) | Constant::Real(_))
                && !self.has_effects(id)
        {
            return self.tokens(self.spans.range(id)).into();
        }
        match own.kind {
            _ if matches!(own.ty, Type::Array(_)) => self.place(id),
            _ if is_place(self.tree, id) => self.load(id, None),
            Kind::Convert(operand) | Kind::Cast(operand) => self.conversion(id, operand),
            Kind::Address(object) => self.splice(id, |own, _| own.place(object)),
            Kind::Assign(_, target, value) => self.assign(id, target, value),
            Kind::Step(target) => self.step(id, target),
            Kind::Conditional(test, yes, no) => self.conditional(id, [test, yes, no]),
            Kind::Binary(_, _, divisor) if matches!(self.word(own.at), "/" | "%") => {
                self.splice(id, |emitter, operand| {
                    if operand == divisor {
                        emitter.divisor(own.at, operand).into()
                    } else {
                        emitter.value(operand)
                    }
                })
            }
            Kind::Call(Callee::Function(callee), list) => self.call(id, callee, list),
            Kind::Call(_, list) => self.builtin(id, self.tree.expression_list(list)),
            Kind::Parts(_) => {
                self.with_use(false, |own| own.splice(id, |own, part| own.copy(part).0.into()))
            }
            Kind::Statements(body, _) => {
                self.statement(body);
                self.tokens(self.spans.range(id)).into()
            }
            _ => self.splice(id, Self::value),
        }
    }

    /// An object that is neither read nor written, with its origin.
    pub(super) fn place(&mut self, id: ExpressionId) -> Code {
        match self.node(id).kind {
            Kind::Variable(variable) => Code {
                text: self.tokens(self.spans.range(id)),
                origin: Some(self.object(variable)),
            },
            Kind::Dereference(_) => self.splice(id, Self::value),
            Kind::Index(base, _) => self.splice(id, |own, operand| match own.node(base).ty {
                _ if operand != base => own.with_use(true, |own| own.value(operand)),
                Type::Pointer(..) => own.value(base),
                _ => own.place(base),
            }),
            Kind::Member(whole) | Kind::Swizzle(whole) if is_place(self.tree, whole) => {
                self.splice(id, Self::place)
            }
            _ => Code { origin: Some(TRUSTED.into()), ..self.splice(id, Self::value) },
        }
    }

    /// An expression's own tokens around its operands. Its origin is that of the last that has one.
    pub(super) fn splice(
        &mut self,
        id: ExpressionId,
        mut emit: impl FnMut(&mut Self, ExpressionId) -> Code,
    ) -> Code {
        let (mut operands, range) = (Vec::new(), self.spans.range(id));
        self.tree.for_each_operand(id, |operand| operands.push(operand));
        operands.sort_by_key(|operand| self.spans.range(*operand).start);
        let (mut code, mut at) = (Code::from(String::new()), range.start);
        for operand in operands {
            let own = self.spans.range(operand);
            // GNU C's `a ?: b` has `a` twice.
            if own.start >= at {
                let inner = emit(self, operand);
                code.text = code.text + &self.tokens(at..own.start) + &inner.text + " ";
                (code.origin, at) = (inner.origin.or(code.origin), own.end);
            }
        }
        code.text += &self.tokens(at..range.end);
        let own = self.node(id);
        let has_origin =
            matches!(own.ty, Type::Pointer(..) | Type::Array(_)) || is_place(self.tree, id);
        Code { origin: code.origin.filter(|_| has_origin), ..code }
    }

    /// Whether evaluating an expression may change what another one means.
    pub(super) fn has_effects(&self, id: ExpressionId) -> bool {
        let mut pending = vec![id];
        while let Some(id) = pending.pop() {
            let own = self.node(id);
            match own.kind {
                Kind::Assign(..)
                | Kind::Step(_)
                | Kind::Statements(..)
                | Kind::Call(Callee::Function(_), _) => return true,
                Kind::Call(..) if self.word(own.at).starts_with("atom") => return true,
                _ => self.tree.for_each_operand(id, |operand| pending.push(operand)),
            }
        }
        false
    }

    /// A value that is only copied. Also returns text for the number of the object that it came
    /// from if it is unstored, and else for 0.
    pub(super) fn copy(&mut self, id: ExpressionId) -> (String, String) {
        let source = self.tree.unconverted(id);
        let (from, to) = (self.node(source).ty, self.node(id).ty);
        let is_same_kind = from == to
            || matches!((from, to), (Type::Number(a, _), Type::Number(b, _)) if a.is_integer() || !b.is_integer());
        if !is_place(self.tree, source)
            || !is_same_kind
            || matches!(from, Type::Array(_) | Type::Pointer(..))
        {
            return (self.value(id).text, "0".into());
        }
        if let Some((_, mask, origin, bits)) = self.lanes(source) {
            return (
                self.tokens(self.spans.range(source)),
                format!("({mask} & {bits} ? 0 : {origin})"),
            );
        }
        let unstored = self.hoist("uint", "0");
        (self.load(source, Some(&unstored)).text, unstored)
    }

    fn conditional(&mut self, id: ExpressionId, [test, yes, _]: [ExpressionId; 3]) -> Code {
        let is_scalar = !matches!(self.node(test).ty, Type::Number(_, 2..));
        let is_pointer = matches!(self.node(id).ty, Type::Pointer(..))
            && self.spans.range(test) != self.spans.range(yes);
        let origin = is_pointer.then(|| self.hoist("_cc_origin", TRUSTED));
        let code = self.splice(id, |own, operand| {
            let code = own
                .with_use(is_scalar && (operand == test || own.is_used), |own| own.value(operand));
            match &origin {
                Some(origin) if operand != test => own.with_origin_in(origin, operand, code).into(),
                _ => code,
            }
        });
        Code { origin, ..code }
    }

    fn call(&mut self, id: ExpressionId, callee: FunctionId, list: List) -> Code {
        let (mut arguments, mut origins) = (Vec::new(), Vec::new());
        for &argument in self.tree.expression_list(list) {
            if matches!(self.node(argument).ty, Type::Pointer(..)) {
                let code = self.with_use(false, |own| own.value(argument));
                origins.push(if self.is_null(argument) {
                    TRUSTED.into()
                } else {
                    self.origin_of(&code)
                });
                arguments.push(format!("({})", code.text));
            } else {
                // The callee may well ignore it.
                arguments.push(format!("({})", self.with_use(false, |own| own.copy(argument)).0));
            }
        }
        let all = [arguments, vec!["_cc".into()], origins].concat().join(", ");
        let text = format!("{}({all})", self.name_of(callee));
        if !matches!(self.node(id).ty, Type::Pointer(..)) {
            return text.into();
        }
        let origin = self.hoist("_cc_origin", TRUSTED);
        let text = format!("(_cc->result = {TRUSTED}, {text})");
        Code {
            text: self.with_origin_in(
                &origin,
                id,
                Code { text, origin: Some("_cc->result".into()) },
            ),
            origin: Some(origin),
        }
    }
}
