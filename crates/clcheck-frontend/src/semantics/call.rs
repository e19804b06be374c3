//! Calls of the program's own functions, and of blocks.

use clcheck_text::words;

use super::builtin_call::Outcome;
use super::conversion::Purpose;
use super::overload::{unbeaten, winner};
use super::{Binding, Semantics};
use crate::builtins::{Builtin, Meaning};
use crate::diagnostic::Cause;
use crate::tree::{Callee, Constant, ExpressionId, ExpressionKind, FunctionId, Mention, TokenId};
use crate::types::{PrototypeId, Space, Type};

impl Semantics<'_> {
    /// Calls the function at `name`.
    pub(crate) fn named_call(
        &mut self,
        name: TokenId,
        values: &mut [ExpressionId],
    ) -> ExpressionId {
        let symbol = self.tokens.sym(name);
        let builtin = self.builtin(symbol);
        // `as_type` measures an array, and does not take its address.
        if let (Binding::Free, Some(Builtin { meaning: Meaning::Reinterpret(to), .. }), [operand]) =
            (self.scopes.binding(symbol), builtin, &*values)
        {
            return self.reinterpret(name, Type::of(to), *operand);
        }
        for value in values.iter_mut() {
            *value = self.read(*value);
        }
        match (self.scopes.binding(symbol), builtin) {
            (Binding::Function(latest), _) => return self.own_call(name, latest, builtin, values),
            (_, Some(Builtin { meaning: Meaning::Function(family), .. })) => {
                return self.builtin_call(name, family.overloads(), values);
            }
            (_, Some(Builtin { meaning: Meaning::Special(special), rules })) => {
                self.mention(name, Mention::Rules(rules));
                return self.special_call(name, special, values);
            }
            _ => self.report_argument_count(name, vec![1], values),
        }
        self.error(name, values)
    }

    /// A function's overloads, latest first.
    pub(super) fn overloads(&self, latest: Option<FunctionId>) -> Vec<FunctionId> {
        std::iter::successors(latest, |id| self.tree.function(*id).overloads).collect()
    }

    fn own_call(
        &mut self,
        name: TokenId,
        latest: FunctionId,
        builtin: Option<Builtin>,
        values: &mut [ExpressionId],
    ) -> ExpressionId {
        let function = self.tree.function(latest);
        let family = match builtin {
            Some(Builtin { meaning: Meaning::Function(family), .. }) => Some(family),
            _ => None,
        };
        if function.overloads.is_none() && family.is_none() {
            return self.apply(name, Callee::Function(latest), function.prototype, values);
        }
        let (functions, is_overloadable) = (self.overloads(Some(latest)), function.is_overloadable);
        let is_unknown = values.iter().any(|value| self.is_partly_unknown(self.type_of(*value)));
        if is_unknown || !self.spend(name, 4 * functions.len() * (values.len() + 1)) {
            return self.error(name, values);
        }
        let parameters = |id: &FunctionId| {
            self.tree.types.prototype(self.tree.function(*id).prototype).parameters.clone()
        };
        let mut forms: Vec<(usize, Vec<Type>)> =
            functions.iter().map(parameters).enumerate().collect();
        forms.retain(|(_, parameters)| parameters.len() == values.len());
        let arguments: Vec<_> = values.iter().map(|value| self.argument(*value)).collect();
        let candidates = self.candidates(&forms, &arguments);
        let best = winner(&candidates);

        // Compilers differ on whether the program's function hides the built-ins of its name.
        let prefers_own = best.is_some_and(|best| best.is_exact() || !is_overloadable);
        if let Some(family) = family.filter(|_| !prefers_own)
            && let Some(Outcome::Chosen(choice)) =
                self.resolve_builtin(name, family.overloads(), values)
        {
            if !is_overloadable {
                self.report(Cause::HiddenBuiltin, name, &[&name]);
            }
            return self.apply_builtin(name, choice, values);
        }
        if let Some(id) =
            best.map(|best| functions[best.index]).or((functions.len() == 1).then_some(latest))
        {
            let prototype = self.tree.function(id).prototype;
            return self.apply(name, Callee::Function(id), prototype, values);
        }
        if self.spend(name, candidates.len().pow(2)) {
            let rivals = unbeaten(&candidates);
            let cause = if rivals.is_empty() { Cause::NoOverload } else { Cause::AmbiguousCall };
            let shown =
                forms.iter().filter(|(index, _)| rivals.is_empty() || rivals.contains(index));
            let notes: Vec<_> = shown
                .take(3)
                .map(|(_, parameters)| self.spell_overload(name, parameters))
                .collect();
            let given = self.spell_arguments(values);
            self.report(cause, name, &[&name, &given]).notes(notes);
        }
        self.error(name, values)
    }

    /// Calls something that is not a function's name.
    pub(crate) fn indirect_call(
        &mut self,
        at: TokenId,
        callee: ExpressionId,
        values: &mut Vec<ExpressionId>,
    ) -> ExpressionId {
        match self.type_of(callee) {
            Type::Block(prototype) => {
                return self.apply(self.node(callee).at, Callee::Block, prototype, values);
            }
            Type::Unknown => {}
            ty => {
                self.report(Cause::NotFunction, at, &[&ty]);
            }
        }
        values.push(callee);
        self.error(at, values)
    }

    fn apply(
        &mut self,
        name: TokenId,
        callee: Callee,
        id: PrototypeId,
        values: &mut [ExpressionId],
    ) -> ExpressionId {
        let prototype = self.tree.types.prototype(id);
        let (result, count) = (prototype.result, prototype.parameters.len());
        if values.len() < count || (values.len() > count && !prototype.is_variadic) {
            self.report_argument_count(name, vec![count], values);
        } else {
            for (index, value) in values[..count].iter_mut().enumerate() {
                let parameter = self.tree.types.prototype(id).parameters[index];
                *value = self.convert(*value, parameter, Purpose::Argument(index, name));
            }
        }
        if matches!(result, Type::Record(_)) && !self.tree.types.is_complete(result) {
            self.report(Cause::Incomplete, name, &[&result, &"it cannot be returned"]);
        }
        self.add_call(name, callee, values, result)
    }

    pub(super) fn add_call(
        &mut self,
        name: TokenId,
        callee: Callee,
        values: &[ExpressionId],
        result: Type,
    ) -> ExpressionId {
        let kind = ExpressionKind::Call(callee, self.tree.add_expression_list(values));
        self.add_value(kind, result, Constant::No, name, name)
    }

    /// Reports a call whose number of arguments is none of `counts`.
    pub(super) fn report_argument_count(
        &mut self,
        name: TokenId,
        mut counts: Vec<usize>,
        values: &[ExpressionId],
    ) {
        // An undeclared name among the arguments may be a macro for several, or for none.
        if values.iter().any(|value| matches!(self.node(*value).kind, ExpressionKind::Error(_))) {
            return;
        }
        counts.sort_unstable();
        counts.dedup();
        let takes = match counts[..] {
            [only] => words::count(only, "argument"),
            _ => format!("{} arguments", words::list(&counts, "or")),
        };
        let declared = match self.scopes.binding(self.tokens.sym(name)) {
            Binding::Function(id) => Some(self.tree.function(id).at),
            _ => None,
        };
        // For the program's own functions, compilers point at the first argument too many, or at
        // the end of a list that is too short.
        let at = match values.get(counts[0]) {
            _ if declared.is_none() => name,
            Some(excess) => self.node(*excess).first,
            None => self.tokens.end_of_call(name),
        };
        let added = self.report(Cause::ArgumentCount, at, &[&name, &takes, &values.len()]);
        if let Some(declared) = declared {
            added.related(declared, "declared here");
        }
    }

    /// Whether a type, or the space or type that it points to, is not known.
    pub(super) fn is_partly_unknown(&self, ty: Type) -> bool {
        match ty {
            Type::Unknown => true,
            Type::Pointer(to, qualifiers) => {
                matches!(qualifiers.space, Space::Unknown)
                    || matches!(self.tree.types.get(to), Type::Unknown)
            }
            _ => false,
        }
    }

    pub(super) fn spell_arguments(&self, values: &[ExpressionId]) -> String {
        self.spell_list(&values.iter().map(|value| self.type_of(*value)).collect::<Vec<_>>())
    }

    pub(super) fn spell_overload(&self, name: TokenId, parameters: &[Type]) -> String {
        format!("there is `{}({})`", self.tokens.text(name), self.spell_list(parameters))
    }

    fn spell_list(&self, types: &[Type]) -> String {
        let spelt: Vec<_> = types.iter().take(16).map(|ty| self.spell(*ty)).collect();
        spelt.join(", ")
    }
}
