//! Operands for which an operation's result is undefined.

use clcheck_frontend::tree::{Constant, ExpressionId, ExpressionKind as Kind, TokenId};
use clcheck_frontend::types::Type;
use clcheck_frontend::types::basic::{Image, Scalar};

use super::builtins::Bound;
use super::{Code, Emitter};
use crate::Action;

/// A function, a condition on its arguments `$0` and on, and words for when that holds.
const DOMAINS: [(&str, &str, &str); 3] = [
    ("clamp", "$1 > $2", "is given a lower bound that is above its upper bound"),
    ("smoothstep", "$0 >= $1", "is given a first edge that is not below its second"),
    ("powr", "$0 < 0", "is given a negative base"),
];

const INTEGER_CHANNELS: [(&str, &str); 2] = [("i", "CLK_SIGNED_INT"), ("ui", "CLK_UNSIGNED_INT")];

impl Emitter<'_> {
    /// A statement that logs a site if a condition, on scalars or on vectors, holds anywhere.
    fn report_if(
        &mut self,
        at: TokenId,
        words: &'static str,
        is_vector: bool,
        condition: &str,
    ) -> String {
        let site = self.site(at, Action::Operation(words, false));
        format!(
            "if ({}({condition})) _cc_note(_cc, {site}, _CC_UNDEFINED, 0, 0, 0);",
            if is_vector { "any" } else { "" }
        )
    }

    /// An operand's text, which also tests a condition on it as `$`.
    fn tested(
        &mut self,
        at: TokenId,
        operand: ExpressionId,
        words: &'static str,
        condition: &str,
    ) -> String {
        let (own, text) = (self.node(self.tree.unconverted(operand)), self.value(operand).text);
        if !matches!(own.constant, Constant::No) {
            return text;
        }
        let name = self.temporary();
        let test = self.report_if(
            at,
            words,
            matches!(own.ty, Type::Number(_, 2..)),
            &condition.replace('$', &name),
        );
        format!("({{ __auto_type {name} = ({text}); {test} {name}; }})")
    }

    pub(super) fn divisor(&mut self, at: TokenId, operand: ExpressionId) -> String {
        let (own, text) = (self.node(self.tree.unconverted(operand)), self.value(operand).text);
        let is_integer =
            matches!(self.node(operand).ty, Type::Number(scalar, _) if scalar.is_integer());
        if !is_integer || !matches!(own.constant, Constant::No) {
            return text;
        }
        let (name, is_vector) = (self.temporary(), matches!(own.ty, Type::Number(_, 2..)));
        let is_zero = format!("{name} == (__typeof__({name}))0");
        let test = self.report_if(at, "divides an integer by zero", is_vector, &is_zero);
        // An optimiser that sees a division by zero may drop all that follows it.
        format!(
            "({{ __auto_type {name} = ({text}); {test} (__typeof__({name}))(({is_zero}) ? (__typeof__({name}))1 : {name}); }})"
        )
    }

    /// A cast, or an implicit conversion.
    pub(super) fn conversion(&mut self, id: ExpressionId, operand: ExpressionId) -> Code {
        let own = self.node(id);
        match self.range_test(self.node(operand).ty, own.ty) {
            Some(condition) => self.splice(id, |emitter, _| {
                emitter.tested(own.at, operand, BEYOND_INTEGER, &condition).into()
            }),
            None if matches!(own.kind, Kind::Convert(_)) => self.value(operand),
            // After a vector's type, a comma in parentheses would part a literal's elements.
            None if matches!(own.ty, Type::Number(_, 2..)) => {
                self.splice(id, |own, _| format!("({})", own.value(operand).text).into())
            }
            None => self.splice(id, Self::value),
        }
    }

    /// The condition on `$` for a real that does not fit an integer type, however it is rounded.
    fn range_test(&self, from: Type, to: Type) -> Option<String> {
        let (Type::Number(real @ (Scalar::Float | Scalar::Double), _), Type::Number(integer, _)) =
            (from, to)
        else {
            return None;
        };
        let bits = 8 * self
            .size_of(Type::Number(integer, 1))
            .filter(|_| integer.is_integer() && integer != Scalar::Bool)?;
        let suffix = if real == Scalar::Float { "f" } else { "" };
        let (low, high) = match integer.is_unsigned() {
            true => (format!("$ <= -1.0{suffix}"), bits),
            false => (format!("$ + 1.0{suffix} < -0x1p{}{suffix}", bits - 1), bits - 1),
        };
        Some(format!("isnan($) | ({low}) | ($ >= 0x1p{high}{suffix})"))
    }

    /// A call to a built-in function that has a domain.
    pub(super) fn with_domain(
        &mut self,
        id: ExpressionId,
        arguments: &[ExpressionId],
    ) -> Option<Code> {
        let (own, name) = (self.node(id), self.word(self.node(id).at));
        if name.starts_with("convert_") && !name.contains("_sat") {
            let condition =
                self.range_test(self.node(self.tree.unconverted(*arguments.first()?)).ty, own.ty)?;
            return Some(self.splice(id, |emitter, operand| {
                emitter.tested(own.at, operand, BEYOND_INTEGER, &condition).into()
            }));
        }
        if let ("mul24" | "mad24", Type::Number(scalar, _)) = (name, own.ty) {
            let condition = if scalar.is_unsigned() {
                "$ > 0xFFFFFFu"
            } else {
                "($ < -0x800000) | ($ > 0x7FFFFF)"
            };
            return Some(self.splice(id, |emitter, operand| {
                let is_factor = arguments[..2].contains(&operand)
                    && emitter.tree.unconverted(operand) == operand;
                if is_factor {
                    emitter
                        .tested(
                            own.at,
                            operand,
                            "is given a factor of more than 24 bits",
                            condition,
                        )
                        .into()
                } else {
                    emitter.value(operand)
                }
            }));
        }
        if name.starts_with("read_image") || name.starts_with("write_image") {
            return self.image(id, arguments);
        }
        let &(_, condition, words) = DOMAINS.iter().find(|(own, ..)| *own == name)?;
        let Bound { setup, names, call, .. } = self.bind(id, arguments);
        // Each argument is compared as its parameter takes it.
        let typed = |index: usize| {
            Some(format!(
                "({})({})",
                super::number_name(self.node(*arguments.get(index)?).ty)?,
                names[index]
            ))
        };
        let condition = (0..3).fold(condition.to_owned(), |text, index| {
            text.replace(&format!("${index}"), &typed(index).unwrap_or_default())
        });
        let is_vector =
            matches!(self.node(arguments[usize::from(name == "clamp")]).ty, Type::Number(_, 2..));
        let test = self.report_if(own.at, words, is_vector, &condition);
        Some(format!("({{ {setup} {test} {call}; }})").into())
    }

    /// A write outside an image is not made.
    fn image(&mut self, id: ExpressionId, arguments: &[ExpressionId]) -> Option<Code> {
        let (own, name) = (self.node(id), self.word(self.node(id).at));
        let first = self.node(self.tree.unconverted(*arguments.first()?));
        let (Type::Image(kind, _), Kind::Variable(_)) = (first.ty, first.kind) else { return None };
        let (image, writes) = (self.word(first.at), name.starts_with("write"));
        let Bound { setup, names, call, .. } = self.bind(id, arguments);
        let has = |prefix: &str| {
            ["8", "16", "32"]
                .map(|bits| format!("get_image_channel_data_type({image}) == {prefix}{bits}"))
                .join(" || ")
        };
        let wrong_type = match INTEGER_CHANNELS
            .iter()
            .find(|(suffix, _)| name.ends_with(&format!("image{suffix}")))
        {
            Some((_, prefix)) => format!("!({})", has(prefix)),
            None => INTEGER_CHANNELS.map(|(_, prefix)| has(prefix)).join(" || "),
        };
        let mut tests = self.report_if(
            own.at,
            "is given an image whose channels have another type",
            false,
            &wrong_type,
        );
        let sides: &[&str] = match kind {
            _ if arguments.len() != 2 + usize::from(writes) => &[],
            Image::OneD | Image::OneDBuffer => &["width"],
            Image::OneDArray => &["width", "array_size"],
            Image::TwoD => &["width", "height"],
            Image::TwoDArray => &["width", "height", "array_size"],
            Image::ThreeD => &["width", "height", "depth"],
            _ => &[],
        };
        // A scalar that is given for a vector of coordinates has no components.
        let is_plain = self.node(self.tree.unconverted(arguments[1])).ty
            == self.node(arguments[1]).ty
            || sides.len() == 1;
        let outside = |(side, lane): (&&str, &str)| {
            format!(
                "(uint){}{} >= get_image_{side}({image})",
                names[1],
                if sides.len() > 1 { lane } else { "" }
            )
        };
        let outside: Vec<_> =
            sides.iter().zip([".x", ".y", ".z"]).filter(|_| is_plain).map(outside).collect();
        if !outside.is_empty() {
            let site = self
                .site(own.at, Action::Operation("is given coordinates outside its image", writes));
            tests += &format!(
                " if ({}) _cc_note(_cc, {site}, _CC_UNDEFINED, 0, 0, 0); {}",
                outside.join(" || "),
                if writes { "else" } else { "" }
            );
        }
        Some(
            format!("({{ {setup} {tests} {call}; {} }})", if writes { "(void)0;" } else { "" })
                .into(),
        )
    }
}

const BEYOND_INTEGER: &str = "converts a real that its integer type cannot hold";
