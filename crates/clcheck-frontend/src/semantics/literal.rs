//! Numbers, characters and strings.

use super::Semantics;
use crate::diagnostic::Cause;
use crate::lex::literal::{self, Number};
use crate::tree::{Constant, ExpressionId, ExpressionKind, TokenId};
use crate::types::{Length, Qualifiers, Scalar, Space, Type};

impl Semantics<'_> {
    /// The type of `0.1`.
    pub(super) fn literal_scalar(&self) -> Scalar {
        if self.dialect.single_constants { Scalar::Float } else { Scalar::Literal }
    }

    pub(crate) fn number(&mut self, at: TokenId) -> ExpressionId {
        let symbol = self.tokens.sym(at) as usize;
        if self.numbers[symbol].is_none() {
            self.numbers[symbol] = literal::number(self.tokens.text(at));
        }
        let (scalar, constant) = match self.numbers[symbol] {
            None => return self.bad_number(at),
            Some(Number::Integer { value, decimal, unsigned, longs }) => {
                let scalar = match value {
                    _ if longs > 1 => {
                        let what = "`long long`, which the suffix `LL` makes,";
                        self.report(Cause::ReservedType, at, &[&what]);
                        if unsigned { Scalar::ULongLong } else { Scalar::LongLong }
                    }
                    ..=0x7fff_ffff if longs == 0 && !unsigned => Scalar::Int,
                    ..=0xffff_ffff if longs == 0 && (unsigned || !decimal) => Scalar::UInt,
                    ..=0x7fff_ffff_ffff_ffff if !unsigned => Scalar::Long,
                    _ => Scalar::ULong,
                };
                (scalar, Constant::Integer(value as i64))
            }
            Some(Number::Real { value, suffix }) => match suffix {
                b'f' => (Scalar::Float, Constant::Real(value as f32 as f64)),
                b'h' => (Scalar::Half, Constant::Real(value)),
                b'l' => {
                    let what = "`long double`, which the suffix `L` makes,";
                    self.report(Cause::ReservedType, at, &[&what]);
                    (Scalar::LongDouble, Constant::Real(value))
                }
                _ => (self.literal_scalar(), Constant::Real(value)),
            },
        };
        self.add_value(ExpressionKind::Literal, Type::Number(scalar, 1), constant, at, at)
    }

    fn bad_number(&mut self, at: TokenId) -> ExpressionId {
        let text = self.tokens.text(at).to_ascii_lowercase();
        let digits = text.trim_end_matches(['u', 'l']);
        let is_huge = match digits.strip_prefix("0x") {
            Some(hex) => hex.len() > 16 && hex.bytes().all(|byte| byte.is_ascii_hexdigit()),
            None => digits.len() > 19 && digits.bytes().all(|byte| byte.is_ascii_digit()),
        };
        // Numbers of other widths.
        let suffixes = ["f16", "q", "wb", "wbu"];
        let is_extension = suffixes
            .iter()
            .filter_map(|suffix| text.strip_suffix(suffix))
            .any(|number| literal::number(number).is_some());
        let is_imaginary = text.rsplit_once(['i', 'j']).is_some_and(|(before, after)| {
            literal::number(&[before, after].concat()).is_some()
                && !after.contains(|c: char| c.is_ascii_digit())
        });
        if is_huge || is_extension || is_imaginary {
            self.report(Cause::ForeignSyntax, at, &[&"this number"]);
        } else {
            let whole = text.strip_suffix('f').filter(|whole| whole.parse::<u64>().is_ok());
            let help = whole.map(|whole| format!("a `float` needs a point: `{whole}.0f`"));
            self.report(Cause::BadNumber, at, &[&at]).help(help);
        }
        self.error(at, &[])
    }

    pub(crate) fn character(&mut self, at: TokenId) -> ExpressionId {
        let text = self.tokens.text(at);
        if text == "''" {
            self.report(Cause::EmptyCharacter, at, &[]);
        }
        let value = Constant::Integer(literal::character(text));
        self.add_value(ExpressionKind::Literal, Type::INT, value, at, at)
    }

    /// The adjacent string literals from `first` up to `end`.
    pub(crate) fn string(&mut self, first: TokenId, end: TokenId) -> ExpressionId {
        let mut length = 1;
        for part in first.0..end.0 {
            let text = self.tokens.text(TokenId(part));
            if text.starts_with('L') {
                self.report(Cause::ForeignSyntax, first, &[&"a wide string"]);
                return self.error(first, &[]);
            }
            length += literal::unquote(text).len() as u64;
        }
        let ty = self.tree.types.array_of(Type::Number(Scalar::Char, 1), Length::Known(length), 0);
        self.add_object(ExpressionKind::Text, ty, Qualifiers::of(Space::Constant), first, first)
    }
}
