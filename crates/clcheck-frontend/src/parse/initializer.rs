//! Initializers, which give arrays their length and may convert pointers.

use super::value::Constant;
use super::{Parsed, Parser};
use crate::lex::sym;
use crate::types::Type;

/// An aggregate being filled, and the index of its next element.
type Cursor = (Type, u64);

impl Parser<'_> {
    /// Reads an initializer. Returns the type, completed if it is an open array, and the value.
    pub(super) fn initializer(&mut self, ty: Type) -> Parsed<(Type, Constant)> {
        let (length, constant) = if self.next == sym::L_BRACE {
            (self.braced(ty)?, Constant::Unknown)
        } else {
            let value = self.assignment()?;
            self.convert(&value, ty);
            (self.length(value.ty), value.constant.convert(ty))
        };
        if let Type::Array(index) = ty
            && let array = self.types.arrays[index as usize]
            && array.length.is_none()
        {
            return Ok((self.types.array(array.element, length), constant));
        }
        Ok((ty, constant))
    }

    /// How many elements an aggregate has.
    fn length(&self, ty: Type) -> Option<u64> {
        match ty {
            Type::Array(index) => self.types.arrays[index as usize].length,
            Type::Record(index) => {
                let record = &self.types.records[index as usize];
                Some(if record.is_union { 1 } else { record.members.len() as u64 })
            }
            Type::Number(_, width) => Some(u64::from(width)),
            _ => None,
        }
    }

    fn element(&self, (ty, index): Cursor) -> Type {
        match ty {
            Type::Array(array) => self.types.arrays[array as usize].element,
            Type::Record(record) => self.types.records[record as usize]
                .members
                .get(index as usize)
                .map_or(Type::Unknown, |member| member.ty),
            Type::Number(scalar, _) => Type::Number(scalar, 1),
            other => other,
        }
    }

    /// Reads `{ … }`. Returns how many elements it fills, if that is known.
    pub(super) fn braced(&mut self, ty: Type) -> Parsed<Option<u64>> {
        self.bump();
        let mut open: Vec<Cursor> = vec![(ty, 0)];
        let mut filled = Some(0u64);
        while self.next != sym::R_BRACE {
            if matches!(self.next, sym::DOT | sym::L_BRACKET) && !self.designators(ty, &mut open)? {
                filled = None;
            }
            let mut target = self.element(open[open.len() - 1]);
            if self.next == sym::L_BRACE {
                self.nested(|this| this.braced(target))?;
            } else {
                let value = self.assignment()?;
                // Inner braces may be left out: descend to what this value can fill.
                while self.is_filled_by_parts(target, value.ty) && open.len() < 64 {
                    open.push((target, 0));
                    target = self.element((target, 0));
                }
                if matches!(value.ty, Type::Unknown) && open.len() > 1 {
                    filled = None;
                }
                self.convert(&value, target);
                if matches!(
                    (self.types.target(ty), value.ty),
                    (Some(Type::Number(_, 1)), Type::Array(_))
                ) {
                    filled = self.length(value.ty);
                }
            }
            filled = filled.map(|filled| filled.max(open[0].1.saturating_add(1)));
            self.advance(&mut open);
            if !self.eat(sym::COMMA) {
                break;
            }
        }
        self.expect(sym::R_BRACE)?;
        Ok(filled)
    }

    fn is_filled_by_parts(&self, target: Type, value: Type) -> bool {
        match (target, value) {
            (Type::Array(_), Type::Array(_)) => {
                !matches!(self.types.target(target), Some(Type::Number(_, 1)))
            }
            (Type::Array(_), _) => true,
            (Type::Record(_), _) => target != value,
            (Type::Number(_, 2..), Type::Number(_, 1)) => true,
            _ => false,
        }
    }

    fn advance(&self, open: &mut Vec<Cursor>) {
        loop {
            let depth = open.len();
            let (ty, index) = &mut open[depth - 1];
            *index = index.saturating_add(1);
            if depth == 1 || self.length(*ty).is_none_or(|length| *index < length) {
                return;
            }
            open.pop();
        }
    }

    /// Moves the cursors to a designated element. False if where that is could not be told.
    fn designators(&mut self, whole: Type, open: &mut Vec<Cursor>) -> Parsed<bool> {
        open.clear();
        let (mut ty, mut known) = (whole, true);
        while matches!(self.next, sym::DOT | sym::L_BRACKET) {
            if self.eat(sym::DOT) {
                let name = self.member_name(ty)?;
                let path = match ty {
                    Type::Record(record) => self.types.member_path(record, self.tokens[name].sym),
                    _ => None,
                };
                match path {
                    Some(path) => open.extend(
                        path.into_iter()
                            .map(|(record, index)| (Type::Record(record), index as u64)),
                    ),
                    None => {
                        self.no_member(ty, name);
                        open.push((Type::Unknown, 0));
                    }
                }
            } else {
                self.bump();
                let mut index = self.nested(Self::conditional)?.constant;
                if self.eat(sym::ELLIPSIS) {
                    index = self.nested(Self::conditional)?.constant;
                }
                self.expect(sym::R_BRACKET)?;
                known &= index.count().is_some();
                open.push((ty, index.count().unwrap_or(0)));
            }
            ty = self.element(open[open.len() - 1]);
        }
        self.eat(sym::ASSIGN);
        Ok(known)
    }
}
