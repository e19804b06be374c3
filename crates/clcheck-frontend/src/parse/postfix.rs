//! Indexing, members and swizzles.

use super::value::{Constant, Value};
use super::{Parsed, Parser};
use crate::lex::sym;
use crate::library::Syntax;
use crate::types::{Scalar, Space, Type};

impl Parser<'_> {
    pub(super) fn postfix(&mut self, mut value: Value) -> Parsed<Value> {
        loop {
            value = match self.next {
                sym::L_BRACKET => {
                    self.bump();
                    let index = self.nested(Self::expression)?;
                    self.expect(sym::R_BRACKET)?;
                    let reversed = matches!(index.ty, Type::Pointer(..) | Type::Array(_));
                    self.dereference(if reversed { &index } else { &value })
                }
                sym::L_PAREN => self.block_call(&value)?,
                sym::DOT => self.member(&value)?,
                sym::ARROW => {
                    let object = self.dereference(&value);
                    self.member(&object)?
                }
                sym::INC | sym::DEC => {
                    self.bump();
                    Value::of(value.ty, Constant::Varying, value.at)
                }
                _ => return Ok(value),
            };
        }
    }

    pub(super) fn dereference(&mut self, pointer: &Value) -> Value {
        let (ty, space) = match pointer.ty {
            Type::Pointer(index, space) => (self.types.pointees[index as usize], space),
            Type::Array(index) => (self.types.arrays[index as usize].element, pointer.space),
            Type::Number(scalar, 2..) => (Type::Number(scalar, 1), pointer.space),
            Type::Unknown => return Value::unknown(pointer.at),
            _ => {
                self.seen.gap(pointer.at, "this is not a pointer or an array".into());
                return Value::unknown(pointer.at);
            }
        };
        if matches!(ty, Type::Number(Scalar::Half, 1)) {
            self.half_accesses.push(pointer.at);
        }
        // Compilers fold reads of constant tables, so such a read may be an array's length.
        let is_fixed = matches!(space, Space::Constant | Space::Private | Space::Unknown);
        Value {
            ty,
            space,
            constant: if is_fixed { Constant::Unknown } else { Constant::Varying },
            at: pointer.at,
        }
    }

    fn member(&mut self, object: &Value) -> Parsed<Value> {
        self.bump();
        let name = self.member_name(object.ty)?;
        let ty = match object.ty {
            Type::Record(record) => {
                self.types.member(record, self.tokens[name].sym).map(|member| member.ty)
            }
            Type::Number(scalar, width @ 2..) => {
                self.swizzle(name, width).map(|width| Type::Number(scalar, width))
            }
            _ => None,
        };
        let Some(ty) = ty else {
            self.no_member(object.ty, name);
            return Ok(Value::unknown(object.at));
        };
        Ok(Value { ty, constant: object.constant.unevaluated(Constant::Unknown), ..*object })
    }

    pub(super) fn no_member(&mut self, ty: Type, name: usize) {
        if ty != Type::Unknown {
            // A guard may have removed it, as with any other name.
            self.seen.undeclared(name, self.text(name));
        }
    }

    /// How many components a swizzle selects from a vector of `width`.
    fn swizzle(&mut self, name: usize, width: u8) -> Option<u8> {
        let components = self.text(name).as_bytes();
        let (digits, letters): (&[u8], &[u8]) = match components {
            b"lo" | b"hi" | b"even" | b"odd" => return Some(width.div_ceil(2)),
            [b's' | b'S', digits @ ..] => (digits, b"0123456789abcdef"),
            [b'r' | b'g' | b'b' | b'a', ..] => (components, b"rgba"),
            _ => (components, b"xyzw"),
        };
        let (mut index, available) = (0, letters.len().min(width as usize));
        while index < digits.len() {
            let mut letter = 0;
            while letter < available && letters[letter] != digits[index] | 0x20 {
                letter += 1;
            }
            if letter == available {
                return None;
            }
            index += 1;
        }
        if letters[0] == b'r' {
            self.seen.syntax(Syntax::RgbaSwizzle, name);
        }
        matches!(index, 1..=4 | 8 | 16).then_some(index as u8)
    }
}
