//! Finds the first place of each [`Pattern`].

use super::calls::CallGraph;
use crate::lex::{Sym, sym};
use crate::pattern::{Construct, Pattern};
use crate::tokens::Tokens;
use crate::tree::{
    Callee, Constant, Expression, ExpressionId, ExpressionKind as Kind, Function, Storage, TokenId,
    Tree, Variable,
};
use crate::types::{Scalar, Space, Type};

struct Search<'a> {
    tree: &'a Tree,
    tokens: Tokens<'a>,
    /// Each name of a pattern that the program spells.
    names: Vec<(Sym, Pattern)>,
    found: Vec<(Pattern, TokenId)>,
}

/// Every construct is looked for, whether or not it is `wanted`.
pub(crate) fn find(
    tree: &Tree,
    tokens: Tokens<'_>,
    calls: &CallGraph,
    wanted: &[Pattern],
) -> Vec<(Pattern, TokenId)> {
    let mut search = Search { tree, tokens, names: Vec::new(), found: Vec::new() };
    for &pattern in wanted {
        if let Pattern::Call { names, .. } | Pattern::Function(names) = pattern {
            let spelt = names.split(' ').filter_map(|name| tokens.symbols.find(name));
            search.names.extend(spelt.map(|name| (name, pattern)));
        }
    }
    for (function, is_reached) in tree.functions.iter().zip(calls.reached_functions(tree)) {
        search.function(function);
        for expression in tree.expressions_of(function).iter().filter(|_| is_reached) {
            search.expression(expression);
        }
    }
    tree.variables.iter().for_each(|variable| search.variable(variable));
    search.found
}

impl Search<'_> {
    fn add(&mut self, pattern: Pattern, at: TokenId) {
        if self.found.iter().all(|(known, _)| *known != pattern) {
            self.found.push((pattern, at));
        }
    }

    fn add_if(&mut self, holds: bool, construct: Construct, at: TokenId) {
        if holds {
            self.add(Pattern::Construct(construct), at);
        }
    }

    fn named(&self, at: TokenId) -> Vec<Pattern> {
        let name = self.tokens.sym(at);
        self.names.iter().filter(|(own, _)| *own == name).map(|(_, pattern)| *pattern).collect()
    }

    fn function(&mut self, function: &Function) {
        for pattern in self.named(function.at) {
            if matches!(pattern, Pattern::Function(_)) {
                self.add(pattern, function.at);
            }
        }
        if !function.is_kernel {
            return;
        }
        self.add_if(
            self.tokens.text(function.at).len() > 255,
            Construct::LongKernelName,
            function.at,
        );
        for parameter in function.parameters.iter().map(|&id| self.tree.variable(id)) {
            let Type::Record(record) = parameter.ty.ty else { continue };
            let mut members = self.tree.types.record(record).members.iter();
            let has_double = members.any(|own| matches!(own.ty, Type::Number(Scalar::Double, _)));
            self.add_if(has_double, Construct::StructParameterWithDouble, parameter.at);
        }
    }

    fn variable(&mut self, variable: &Variable) {
        let (ty, qualifiers) = (variable.ty.ty, variable.ty.qualifiers);
        let construct = match (variable.storage, ty, self.tree.types.leaf(ty)) {
            (Storage::Lasting, Type::Pointer(..), _) => Construct::LastingPointer,
            (Storage::Lasting, _, Type::Pointer(..)) => Construct::LastingPointerArray,
            (Storage::Automatic, ..)
                if qualifiers.is_volatile && qualifiers.space != Space::Local =>
            {
                Construct::VolatileVariable
            }
            _ => return,
        };
        self.add(Pattern::Construct(construct), variable.at);
    }

    fn expression(&mut self, expression: &Expression) {
        match expression.kind {
            _ if !expression.is_evaluated => {}
            Kind::Call(Callee::Builtin(_) | Callee::Special(_), list) => {
                self.call(expression.at, self.tree.expression_list(list));
            }
            Kind::Compound(parts) => self.add_if(
                self.holds_constant_array(parts),
                Construct::ConstantArrayInLiteral,
                expression.first,
            ),
            Kind::Binary(sym::BAR, left, right) => self.add_if(
                self.is_rotation(left, right).is_some(),
                Construct::RotationByShifts,
                expression.at,
            ),
            _ => {}
        }
    }

    fn call(&mut self, at: TokenId, arguments: &[ExpressionId]) {
        let (tree, name) = (self.tree, self.tokens.text(at));
        let argument = arguments.first().map(|&id| tree.expression(id));
        for pattern in self.named(at) {
            let Pattern::Call { types, .. } = pattern else { continue };
            let given = argument.map(|own| self.tree.types.spelling(own.ty, self.tokens.symbols));
            if types.is_empty() || types.split(' ').any(|own| Some(own) == given.as_deref()) {
                self.add(pattern, at);
            }
        }
        if matches!(argument.map(|own| own.constant), Some(Constant::Integer(3..))) {
            let is_size = matches!(name, "get_global_size" | "get_local_size" | "get_num_groups");
            self.add_if(is_size, Construct::SizeOfFourthDimension, at);
        }
        if let ([_, operand, ..], true) = (arguments, name.starts_with("atomic_fetch_")) {
            let [given, taken] =
                [tree.unconverted(*operand), *operand].map(|id| tree.expression(id).ty);
            let is_converted = given == Type::INT && taken != Type::INT && taken.is_integer();
            self.add_if(is_converted, Construct::ConvertedAtomicOperand, at);
        }
    }

    /// The parser limits how deeply braces nest.
    fn holds_constant_array(&self, id: ExpressionId) -> bool {
        let own = self.tree.expression(id);
        let Kind::Parts(list) = own.kind else { return false };
        let parts = self.tree.expression_list(list);
        let values = || parts.iter().map(|&part| self.tree.expression(part).constant);
        let is_large_array = matches!(own.ty, Type::Array(_))
            && self.tree.types.layout(own.ty).is_some_and(|layout| layout.size > 16);
        let is_constant = is_large_array
            && values().all(|value| !matches!(value, Constant::No))
            && values().any(|value| !matches!(value, Constant::Integer(0) | Constant::Real(0.0)));
        is_constant || parts.iter().any(|&part| self.holds_constant_array(part))
    }

    fn is_rotation(&self, left: ExpressionId, right: ExpressionId) -> Option<()> {
        let tree = self.tree;
        let shift = |id| {
            let Kind::Binary(operator @ (sym::SHL | sym::SHR), value, count) =
                tree.expression(id).kind
            else {
                return None;
            };
            let value = tree.expression(tree.unconverted(value));
            match (value.kind, value.ty, tree.expression(count).constant) {
                (Kind::Variable(id), Type::Number(scalar, _), Constant::Integer(count @ 1..64))
                    if scalar.is_unsigned() =>
                {
                    Some((operator, id, count, scalar.bytes()? as i64 * 8))
                }
                _ => None,
            }
        };
        let ((one, variable, count, bits), (other, same, rest, _)) = (shift(left)?, shift(right)?);
        (one != other && variable == same && count + rest == bits).then_some(())
    }
}
