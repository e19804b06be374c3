//! The built-ins that no signature can describe: `printf`, pipes, enqueuing and `to_global`.

use super::Semantics;
use super::conversion::Purpose;
use crate::builtins::Special;
use crate::diagnostic::Cause;
use crate::tree::{Callee, ExpressionId, TokenId};
use crate::types::{Access, Opaque, Qualifiers, Scalar, Space, Type};

/// What an argument must be.
#[derive(Clone, Copy)]
enum Wanted {
    Integer,
    Opaque(Opaque),
    Pipe(Option<Access>),
    /// A pointer to what the pipe in the first argument holds.
    Packet,
    /// A pointer to `clk_event_t`, or null.
    Events,
    /// A block whose parameters are all `local void *`.
    Block,
    /// A pointer that is not into `constant` memory.
    Generic,
}

impl Semantics<'_> {
    pub(super) fn special_call(
        &mut self,
        name: TokenId,
        special: Special,
        values: &mut [ExpressionId],
    ) -> ExpressionId {
        use Wanted::{Block, Events, Generic, Integer, Packet, Pipe};
        const RESERVATION: Wanted = Wanted::Opaque(Opaque::ReserveId);
        const RANGE: Wanted = Wanted::Opaque(Opaque::NdRange);
        const QUEUE: Wanted = Wanted::Opaque(Opaque::Queue);
        let is_reading = matches!(
            special,
            Special::ReadPipe | Special::ReserveReadPipe | Special::CommitReadPipe
        );
        let pipe = Pipe(Some(if is_reading { Access::ReadOnly } else { Access::WriteOnly }));
        let (forms, result): (&[&[Wanted]], Type) = match special {
            Special::Printf => return self.printf(name, values),
            Special::ReadPipe | Special::WritePipe => {
                (&[&[pipe, Packet], &[pipe, RESERVATION, Integer, Packet]], Type::INT)
            }
            Special::ReserveReadPipe | Special::ReserveWritePipe => {
                (&[&[pipe, Integer]], Type::Opaque(Opaque::ReserveId))
            }
            Special::CommitReadPipe | Special::CommitWritePipe => {
                (&[&[pipe, RESERVATION]], Type::Void)
            }
            Special::PipePackets => (&[&[Pipe(None)]], Type::UINT),
            Special::BlockQuery => (&[&[Block]], Type::UINT),
            Special::BlockQueryForRange => (&[&[RANGE, Block]], Type::UINT),
            Special::ToSpace(space) => {
                (&[&[Generic]], self.in_space(values.first().copied(), space))
            }
            Special::EnqueueKernel => {
                let has_events =
                    values.get(3).is_some_and(|value| self.type_of(*value).is_integer());
                let mut form = vec![QUEUE, Integer, RANGE];
                form.extend(if has_events {
                    &[Integer, Events, Events, Block][..]
                } else {
                    &[Block]
                });
                // Each parameter of the block takes a size.
                let sizes = match values.get(form.len() - 1).map(|block| self.type_of(*block)) {
                    Some(Type::Block(id)) => self.tree.types.prototype(id).parameters.len(),
                    _ => values.len().saturating_sub(form.len()),
                };
                form.extend(std::iter::repeat_n(Integer, sizes));
                self.check_form(name, &[&form], values);
                return self.add_call(name, Callee::Special(special), values, Type::INT);
            }
        };
        self.check_form(name, forms, values);
        self.add_call(name, Callee::Special(special), values, result)
    }

    fn printf(&mut self, name: TokenId, values: &mut [ExpressionId]) -> ExpressionId {
        let qualifiers = Qualifiers { is_const: true, ..Qualifiers::of(Space::Constant) };
        let format = self.tree.types.pointer_to(Type::Number(Scalar::Char, 1), qualifiers);
        match values.first_mut() {
            Some(first) => *first = self.convert(*first, format, Purpose::Argument(0, name)),
            None => {
                self.report(Cause::ArgumentCount, name, &[&name, &"at least 1 argument", &0usize]);
            }
        }
        if let Some(index) = values.iter().position(|value| self.type_of(*value) == Type::Void) {
            self.report_argument(name, index, values[index], "a value");
        }
        self.add_call(name, Callee::Special(Special::Printf), values, Type::INT)
    }

    /// The type of a pointer, moved into another space.
    fn in_space(&self, pointer: Option<ExpressionId>, space: Space) -> Type {
        match pointer.map(|pointer| self.type_of(pointer)) {
            Some(Type::Pointer(to, qualifiers)) => {
                Type::Pointer(to, Qualifiers { space, ..qualifiers })
            }
            _ => Type::Unknown,
        }
    }

    fn check_form(&mut self, name: TokenId, forms: &[&[Wanted]], values: &[ExpressionId]) {
        let Some(form) = forms.iter().find(|form| form.len() == values.len()) else {
            return self.report_argument_count(
                name,
                forms.iter().map(|form| form.len()).collect(),
                values,
            );
        };
        for (index, (&wanted, &value)) in form.iter().zip(values).enumerate() {
            let ty = self.type_of(value);
            if !self.is_partly_unknown(ty)
                && !self.is_as_wanted(value, wanted, self.type_of(values[0]))
            {
                return self.report_argument(name, index, value, &self.describe_wanted(wanted));
            }
        }
    }

    fn report_argument(&mut self, name: TokenId, index: usize, value: ExpressionId, wanted: &str) {
        let (at, ty) = (self.node(value).first, self.type_of(value));
        self.report(Cause::SpecialArgument, at, &[&name, &(index + 1), &wanted, &ty]);
    }

    fn is_as_wanted(&mut self, value: ExpressionId, wanted: Wanted, first: Type) -> bool {
        let types = &self.tree.types;
        match (wanted, self.type_of(value)) {
            (Wanted::Integer, ty) => ty.is_integer(),
            (Wanted::Opaque(opaque), ty) => ty == Type::Opaque(opaque),
            (Wanted::Pipe(access), Type::Pipe(_, own)) => access.is_none_or(|access| access == own),
            (Wanted::Packet, Type::Pointer(to, _)) => match first {
                Type::Pipe(of, _) => self.is_compatible(types.get(to), types.get(of)),
                _ => true,
            },
            (Wanted::Events, _) if self.is_null(value) => true,
            (Wanted::Events, Type::Pointer(to, _)) => types.get(to) == Type::Opaque(Opaque::ClkEvent),
            (Wanted::Block, Type::Block(id)) => types.prototype(id).parameters.iter().all(|parameter| {
                matches!(*parameter, Type::Pointer(to, own) if own.space == Space::Local && types.get(to) == Type::Void)
            }),
            (Wanted::Generic, Type::Pointer(_, qualifiers)) => qualifiers.space != Space::Constant,
            _ => false,
        }
    }

    fn describe_wanted(&self, wanted: Wanted) -> String {
        match wanted {
            Wanted::Integer => "an integer".into(),
            Wanted::Opaque(opaque) => format!("`{}`", self.spell(Type::Opaque(opaque))),
            Wanted::Pipe(Some(access)) => format!("a `{}` pipe", access.spelling()),
            Wanted::Pipe(None) => "a pipe".into(),
            Wanted::Packet => "a pointer to what the pipe holds".into(),
            Wanted::Events => "a pointer to `clk_event_t`".into(),
            Wanted::Block => "a block whose parameters are `local void *`".into(),
            Wanted::Generic => "a pointer that is not into `constant` memory".into(),
        }
    }
}
