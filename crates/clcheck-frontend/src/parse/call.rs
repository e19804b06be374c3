//! Calls: of the program's functions, of built-ins and of blocks.

use clcheck_program::Code;
use clcheck_text::words;

use super::conversion::{ADD_SUFFIX, WITH_FP64};
use super::operators::truth_type;
use super::scope::Binding;
use super::value::{Constant, Value};
use super::{Parsed, Parser};
use crate::lex::{Kind, Sym, sym};
use crate::library::{self, Class, Meaning, Returns, Syntax, Test};
use crate::types::{Image, Scalar, Space, Type};

impl Parser<'_> {
    fn arguments(&mut self, callee: Sym) -> Parsed<Vec<Value>> {
        self.bump();
        let outer = std::mem::replace(&mut self.callee, callee);
        let mut arguments = Vec::new();
        while self.next != sym::R_PAREN {
            arguments.push(self.nested(Self::assignment)?);
            if !self.eat(sym::COMMA) {
                break;
            }
        }
        self.callee = outer;
        self.expect(sym::R_PAREN)?;
        Ok(arguments)
    }

    /// Reads what follows the name of a function.
    pub(super) fn named_call(&mut self, name: usize) -> Parsed<Value> {
        if self.next != sym::L_PAREN {
            return self.unexpected(&format!("`(` after the function `{}`", self.text(name)));
        }
        let symbol = self.tokens[name].sym;
        let arguments = self.arguments(symbol)?;
        let Binding::Function(latest) = self.scopes.names[symbol as usize] else {
            return Ok(self.builtin_call(name, &arguments));
        };
        let function = match self.functions[latest].is_overloaded {
            false => Some(latest),
            true => {
                self.spend_on_overloads(name, latest, arguments.len())?;
                self.resolve_overload(latest, name, &arguments)
            }
        };
        let Some(function) = function else {
            if self.builtin(symbol).is_some() {
                return Ok(self.builtin_call(name, &arguments));
            }
            if arguments.iter().any(|argument| argument.pointed_space().is_some()) {
                self.seen.gap(
                    name,
                    format!("cannot tell which overload of `{}` this calls", self.text(name)),
                );
            }
            return Ok(Value::unknown(name));
        };
        self.functions[function].called_at.get_or_insert(name);
        if let Some(caller) = self.function {
            self.functions[caller].calls.push((function, name));
        }
        Ok(self.apply(self.functions[function].signature, name, &arguments))
    }

    /// A function's overloads, latest first.
    pub(super) fn overloads(&self, latest: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(latest, |&function| self.functions[function].overloads)
    }

    /// Counts the work of comparing `count` types with each of a function's overloads.
    pub(super) fn spend_on_overloads(&mut self, at: usize, latest: usize, count: usize) -> Parsed {
        self.spend(at, self.functions[latest].overload_count.saturating_mul(count + 1))
    }

    fn parameter_types(&self, function: usize) -> &[Type] {
        &self.types.signatures[self.functions[function].signature as usize].parameters
    }

    pub(super) fn takes(&self, function: usize, types: &[Type]) -> bool {
        let parameters = self.parameter_types(function);
        parameters.len() == types.len()
            && parameters.iter().zip(types).all(|(a, b)| self.types.same(*a, *b))
    }

    /// The overload that matches exactly, or else the only one that could be meant.
    fn resolve_overload(
        &mut self,
        latest: usize,
        name: usize,
        arguments: &[Value],
    ) -> Option<usize> {
        let types: Vec<Type> = arguments.iter().map(|argument| self.decay(argument)).collect();
        let shares_name = self.builtin(self.tokens[name].sym).is_some();
        let fits = |function: &usize, loosely: bool| {
            let parameters = self.parameter_types(*function);
            parameters.len() == types.len()
                && parameters.iter().zip(&types).all(|pair| match pair {
                    (Type::Pointer(to, space), Type::Pointer(from, given)) => {
                        self.types.same(
                            self.types.pointees[*to as usize],
                            self.types.pointees[*from as usize],
                        ) && (space == given
                            || (*space == Space::Unqualified
                                && (loosely || *given == Space::Private)))
                    }
                    (Type::Number(_, to), Type::Number(_, from)) if loosely => to == from,
                    (to, from) => to == from,
                })
        };
        self.overloads(Some(latest)).find(|function| fits(function, false)).or_else(|| {
            let mut possible = self.overloads(Some(latest)).filter(|function| fits(function, true));
            possible.next().filter(|_| possible.next().is_none() && !shares_name)
        })
    }

    fn apply(&mut self, signature: u32, name: usize, arguments: &[Value]) -> Value {
        let called = &self.types.signatures[signature as usize];
        let (result, count) = (called.result, called.parameters.len());
        if arguments.len() < count || (arguments.len() > count && !called.is_open) {
            self.wrong_count(name, count, arguments.len());
        } else {
            for (index, argument) in arguments[..count].iter().enumerate() {
                self.convert(argument, self.types.signatures[signature as usize].parameters[index]);
            }
        }
        Value::of(result, Constant::Varying, name)
    }

    fn wrong_count(&mut self, name: usize, count: usize, given: usize) {
        let message =
            format!("`{}` takes {}, not {given}", self.text(name), words::count(count, "argument"));
        self.seen.gap(name, message);
    }

    /// Calls something that is not a function's name.
    pub(super) fn block_call(&mut self, callee: &Value) -> Parsed<Value> {
        let arguments = self.arguments(sym::END)?;
        match callee.ty {
            Type::Block(signature) => return Ok(self.apply(signature, callee.at, &arguments)),
            Type::Unknown | Type::Opaque => {}
            _ => self.seen.gap(callee.at, "this is not a function".into()),
        }
        Ok(Value::unknown(callee.at))
    }

    fn builtin_call(&mut self, name: usize, arguments: &[Value]) -> Value {
        let Some(Meaning::Function { returns, fewest, most }) =
            self.builtin(self.tokens[name].sym).map(|builtin| builtin.meaning)
        else {
            return Value::unknown(name);
        };
        let (fewest, most) = (fewest as usize, most as usize);
        if arguments.len() < fewest || arguments.len() > most {
            self.wrong_count(name, arguments.len().clamp(fewest, most), arguments.len());
            return Value::unknown(name);
        }
        self.apply_rules(name, arguments, fewest);
        if most == usize::from(u8::MAX) {
            self.note_format(arguments[0].at);
        }
        let ty = self.result_type(returns, name, arguments);
        self.note_value_type(ty, name);
        let literal = arguments
            .iter()
            .find(|argument| argument.ty == ty && matches!(ty, Type::Number(Scalar::Literal, _)));
        let constant = if arguments.is_empty() || matches!(ty, Type::Number(Scalar::Size, 1)) {
            Constant::Varying
        } else {
            Constant::Unknown
        };
        Value::of(ty, constant, literal.map_or(name, |literal| literal.at))
    }

    /// Notes each rule of the built-in at `name` whose tests hold.
    pub(super) fn apply_rules(&mut self, name: usize, arguments: &[Value], fewest: usize) {
        for &index in self.builtin(self.tokens[name].sym).map_or(&[][..], |builtin| builtin.rules) {
            let rule = &library::rules()[index as usize];
            let holds = rule.tests.iter().all(|test| match test {
                Test::Arguments(range) => range.contains(&arguments.len()),
                Test::FewestArguments => arguments.len() == fewest,
                Test::Outside(function) => self.symbols.text(self.callee) != *function,
                Test::Argument(index, class) => {
                    arguments.get(*index).is_some_and(|argument| self.is_of(argument, *class, name))
                }
            });
            match (holds, rule.unsure) {
                (true, true) => self.seen.gap(name, format!("`{}` {}", self.text(name), rule.what)),
                (true, false) => self.seen.rule(index, name),
                _ => {}
            }
        }
    }

    fn is_of(&mut self, value: &Value, class: Class, name: usize) -> bool {
        let (pointee, space) = (self.types.target(value.ty), value.pointed_space());
        let is_narrow = |scalar: Scalar, least, most| {
            scalar.is_integer()
                && scalar.bytes().is_some_and(|bytes| (least..=most).contains(&bytes))
        };
        match (class, value.ty) {
            (_, Type::Unknown) => {
                self.seen.gap(
                    name,
                    format!("what `{}` needs depends on a type that is not known", self.text(name)),
                );
                false
            }
            (Class::Integer, Type::Number(scalar, _)) => scalar.is_integer(),
            (Class::Scalar, Type::Number(_, width)) => width == 1,
            (Class::Vector, Type::Number(_, width)) => width > 1,
            (Class::IntegerBytes(least, most), Type::Number(scalar, _)) => {
                is_narrow(scalar, least, most)
            }
            (Class::Wide, Type::Number(scalar, _)) => !is_narrow(scalar, 1, 2),
            (Class::Is(wanted), ty) => ty == wanted,
            (Class::PointsToAtomic(scalar), _) => pointee == Some(Type::Atomic(scalar)),
            (Class::PointsToBytes(bytes), _) => {
                pointee.and_then(|pointee| self.types.layout(pointee)).is_some_and(|layout| {
                    self.seen.reads_address_width |= layout.holds_address;
                    layout.size == bytes
                })
            }
            (Class::In(Space::Unqualified), _) => {
                matches!(space, Some(Space::Unqualified | Space::Generic | Space::Private))
            }
            (Class::In(wanted), _) => space == Some(wanted),
            (Class::MaybeIn(wanted), _) => {
                space == Some(wanted) || matches!(space, Some(Space::Unqualified | Space::Generic))
            }
            _ => false,
        }
    }

    /// Notes `%z` and `%t` in the format of a `printf`.
    fn note_format(&mut self, at: usize) {
        let is_text = |at: &usize| matches!(self.tokens[*at].kind, Kind::Text);
        let has_modifier = |at: &usize| {
            let format = self.text(*at).replace("%%", "");
            format.split('%').skip(1).any(|rest| {
                rest.trim_start_matches(|c| "-+ #.0123456789".contains(c)).starts_with(['z', 't'])
            })
        };
        if let Some(at) = (at..).take_while(is_text).find(has_modifier) {
            self.seen.syntax(Syntax::PrintfSizeModifier, at);
        }
    }

    fn result_type(&mut self, returns: Returns, name: usize, arguments: &[Value]) -> Type {
        let argument =
            |index: usize| arguments.get(index).map_or(Type::Unknown, |argument| argument.ty);
        let ty = match (returns, argument(0)) {
            (Returns::Fixed(ty), _) | (Returns::First, ty) => return ty,
            (Returns::Same, _) => return self.overload_type(name, arguments),
            (Returns::Select, _) => return self.overload_type(name, &arguments[..2]),
            (Returns::Test, _) => return truth_type(self.overload_type(name, arguments)),
            (Returns::Element, _) => match self.overload_type(name, arguments) {
                Type::Number(scalar, _) => return Type::Number(scalar.common(scalar), 1),
                _ => Type::Unknown,
            },
            (Returns::Shape(scalar), Type::Number(_, width)) => return Type::Number(scalar, width),
            (Returns::Unsigned, Type::Number(scalar, width)) => {
                return Type::Number(scalar.unsigned(), width);
            }
            (Returns::Texel(scalar), image) => {
                return Type::Number(
                    scalar,
                    if image == Type::Image(Image::Depth) { 1 } else { 4 },
                );
            }
            (Returns::Pointee, pointer) => match self.types.target(pointer) {
                Some(Type::Atomic(scalar)) => return Type::Number(scalar, 1),
                pointee => return pointee.unwrap_or(Type::Unknown),
            },
            (Returns::PointerInto(space), pointer) => {
                return self
                    .types
                    .pointer(self.types.target(pointer).unwrap_or(Type::Unknown), space);
            }
            (Returns::Shuffle, Type::Number(scalar, _)) => match argument(arguments.len() - 1) {
                Type::Number(_, width) => return Type::Number(scalar, width),
                _ => Type::Unknown,
            },
            // The rest make a type that the program may not have spelt anywhere.
            (Returns::Named(ty), _) => ty,
            (Returns::Upsample, Type::Number(scalar, width)) => {
                let signed = match scalar.bytes() {
                    Some(1) => Scalar::Short,
                    Some(2) => Scalar::Int,
                    _ => Scalar::Long,
                };
                Type::Number(if scalar.is_unsigned() { signed.unsigned() } else { signed }, width)
            }
            (Returns::Nan, Type::Number(Scalar::ULong, width)) => {
                Type::Number(Scalar::Double, width)
            }
            (Returns::Nan, Type::Number(Scalar::UInt, width)) => Type::Number(Scalar::Float, width),
            (Returns::Load(scalar), _) => {
                let digits = self.text(name).trim_start_matches(|c: char| !c.is_ascii_digit());
                match scalar
                    .map(|scalar| Type::Number(scalar, 1))
                    .or(self.types.target(argument(1)))
                {
                    Some(Type::Number(scalar, 1)) => {
                        Type::Number(scalar, digits.parse().unwrap_or(1))
                    }
                    _ => Type::Unknown,
                }
            }
            _ => Type::Unknown,
        };
        self.note_named_type(ty, name);
        ty
    }

    /// The type of the overload that arguments of one generic type select.
    fn overload_type(&mut self, name: usize, arguments: &[Value]) -> Type {
        let (mut widest, mut literal, mut has_float, mut has_double) =
            (Scalar::Bool, None, false, false);
        for argument in arguments {
            let Type::Number(scalar, width) = argument.ty else { return Type::Unknown };
            match scalar {
                _ if width > 1 => return argument.ty,
                Scalar::Literal => literal = literal.or(Some(argument.at)),
                Scalar::Float => has_float = true,
                Scalar::Double => has_double = true,
                _ => {}
            }
            if scalar as u8 > widest as u8 {
                widest = scalar;
            }
        }
        if let Some(at) = literal.filter(|_| has_float && !has_double) {
            let function = self.text(name);
            self.seen.hazard(Code::AmbiguousLiteral, WITH_FP64, at, ADD_SUFFIX, || {
                format!("`{function}` gets a `float` and a `double` where the device has fp64, and no overload wins")
            });
            return Type::Number(Scalar::Float, 1);
        }
        Type::Number(widest, 1)
    }
}
