//! C's integer operators, for `#if` and for constant expressions.

use crate::lex::{Sym, sym};

/// An integer of either signedness. Clang's `#if` has 128 bits in OpenCL C, those of `long long`.
#[derive(Clone, Copy)]
pub(crate) struct Integer {
    pub(crate) bits: i128,
    pub(crate) unsigned: bool,
}

impl Integer {
    pub(crate) fn signed(bits: i128) -> Self {
        Self { bits, unsigned: false }
    }

    /// Extends a value of 64 bits.
    pub(crate) fn widened(bits: i64, unsigned: bool) -> Self {
        Self { bits: if unsigned { (bits as u64).into() } else { bits.into() }, unsigned }
    }
}

pub(crate) fn unary(operator: Sym, operand: Integer) -> Integer {
    match operator {
        sym::MINUS => Integer { bits: operand.bits.wrapping_neg(), ..operand },
        sym::TILDE => Integer { bits: !operand.bits, ..operand },
        sym::NOT => Integer::signed(i128::from(operand.bits == 0)),
        _ => operand,
    }
}

/// `None` for a division by zero.
pub(crate) fn binary(operator: Sym, left: Integer, right: Integer) -> Option<Integer> {
    let (a, b) = (left.bits, right.bits);
    let is_shift = matches!(operator, sym::SHL | sym::SHR);
    let unsigned = left.unsigned || (right.unsigned && !is_shift);
    let order = if unsigned { (a as u128).cmp(&(b as u128)) } else { a.cmp(&b) };
    let truth = |holds: bool| Some(Integer::signed(i128::from(holds)));
    let bits = match operator {
        sym::SLASH | sym::PERCENT if b == 0 => return None,
        sym::SLASH if unsigned => (a as u128 / b as u128) as i128,
        sym::PERCENT if unsigned => (a as u128 % b as u128) as i128,
        sym::SHR if unsigned => (a as u128).wrapping_shr(b as u32) as i128,
        sym::SLASH => a.wrapping_div(b),
        sym::PERCENT => a.wrapping_rem(b),
        sym::SHR => a.wrapping_shr(b as u32),
        sym::SHL => a.wrapping_shl(b as u32),
        sym::STAR => a.wrapping_mul(b),
        sym::PLUS => a.wrapping_add(b),
        sym::MINUS => a.wrapping_sub(b),
        sym::AMP => a & b,
        sym::CARET => a ^ b,
        sym::BAR => a | b,
        sym::LT => return truth(order.is_lt()),
        sym::GT => return truth(order.is_gt()),
        sym::LE => return truth(order.is_le()),
        sym::GE => return truth(order.is_ge()),
        sym::EQ => return truth(a == b),
        sym::NE => return truth(a != b),
        sym::AND => return truth(a != 0 && b != 0),
        _ => return truth(a != 0 || b != 0),
    };
    Some(Integer { bits, unsigned })
}
