//! What attributes mean, and where they may stand.

use super::Semantics;
use crate::builtins::Syntax;
use crate::diagnostic::Cause;
use crate::tree::{Constant, ExpressionId, Mention, TokenId};
use crate::types::{Scalar, Space, Type};

/// The attributes of one declaration or statement that bear on types, needs, limits or layout.
#[derive(Clone, Copy)]
pub(crate) struct Attributes {
    /// The alignment in bytes; 0 for none.
    pub(super) align: u32,
    pub(super) is_packed: bool,
    pub(super) is_overloadable: bool,
    /// An undeclared word stands where an attribute could.
    pub(crate) has_unknown_word: bool,
    pub(super) is_always_inline: bool,
    /// `inline` and `extern inline` swap their meanings.
    pub(super) is_gnu_inline: bool,
    pub(super) has_numbered_space: bool,
    /// An address space in clang's spelling.
    pub(super) space: Option<(TokenId, Space)>,
    /// An attribute changes the type or its layout in a way that clcheck does not model.
    is_obscure: bool,
    vector_width: u8,
    pub(super) work_group: Option<(TokenId, [u32; 3])>,
    pub(super) sub_group: Option<(TokenId, u32)>,
    /// An attribute that only a kernel can have.
    pub(super) for_kernels: Option<TokenId>,
    /// An attribute that only a loop can have.
    pub(crate) for_loops: Option<TokenId>,
    /// An attribute that a parameter can have only from OpenCL C 2.0 on.
    pub(super) too_new: Option<TokenId>,
}

/// What follows an attribute's name in parentheses.
pub(crate) enum Operands {
    /// The operands do not matter, and are skipped.
    Ignored,
    Values,
    Type,
}

/// What `aligned` without a number means: clang's choice, which the specification leaves open.
const LARGEST_ALIGNMENT: u32 = 16;

fn takes_no_arguments(name: &str) -> bool {
    matches!(
        name,
        "packed" | "overloadable" | "always_inline" | "noinline" | "convergent" | "nosvm"
    )
}

impl Attributes {
    pub(crate) const NONE: Self = Self {
        align: 0,
        is_packed: false,
        is_overloadable: false,
        has_unknown_word: false,
        is_always_inline: false,
        is_gnu_inline: false,
        has_numbered_space: false,
        space: None,
        is_obscure: false,
        vector_width: 0,
        work_group: None,
        sub_group: None,
        for_kernels: None,
        for_loops: None,
        too_new: None,
    };

    /// Whether `ext_vector_type` is applied to a type that cannot be a vector's element.
    pub(super) fn is_bad_vector_of(&self, ty: Type) -> bool {
        self.vector_width > 1
            && !matches!(ty, Type::Unknown | Type::Enum(_))
            && !matches!(ty, Type::Number(scalar, 1) if scalar != Scalar::Bool)
    }

    /// The type as the attributes change it.
    pub(super) fn retype(&self, ty: Type) -> Type {
        match ty {
            _ if self.is_obscure => Type::Unknown,
            Type::Number(scalar, 1) if self.vector_width > 1 => {
                Type::Number(scalar, self.vector_width)
            }
            other => other,
        }
    }
}

impl<'a> Semantics<'a> {
    fn attribute_name(&self, at: TokenId) -> &'a str {
        self.tokens.text(at).trim_matches('_')
    }

    pub(crate) fn operands_of(&self, attribute: TokenId) -> Operands {
        match self.attribute_name(attribute) {
            "aligned" | "Alignas" | "ext_vector_type" | "opencl_unroll_hint" => Operands::Values,
            "reqd_work_group_size" | "work_group_size_hint" => Operands::Values,
            "intel_reqd_sub_group_size" => Operands::Values,
            name if takes_no_arguments(name) => Operands::Values,
            "vec_type_hint" => Operands::Type,
            _ => Operands::Ignored,
        }
    }

    /// `vec_type_hint`; `None` if it has no operand.
    pub(crate) fn type_attribute(
        &mut self,
        attributes: &mut Attributes,
        at: TokenId,
        hint: Option<Type>,
    ) {
        attributes.for_kernels = Some(at);
        match hint {
            Some(Type::Number(scalar, _)) if scalar != Scalar::Bool => {}
            Some(Type::Unknown | Type::Enum(_)) => {}
            _ => self.report_value(at, "a vector type, or the type of an element"),
        }
    }

    pub(crate) fn attribute(
        &mut self,
        attributes: &mut Attributes,
        at: TokenId,
        values: &[ExpressionId],
    ) {
        match self.attribute_name(at) {
            name if takes_no_arguments(name) && !values.is_empty() => {
                self.report(Cause::AttributeCount, at, &[&at, &"no arguments"]);
            }
            "aligned" if values.is_empty() => {
                attributes.align = attributes.align.max(LARGEST_ALIGNMENT);
                self.bare_alignments.push(at);
            }
            "Alignas" if matches!(values, [only] if matches!(self.node(*only).constant, Constant::Integer(0))) =>
                {}
            "aligned" | "Alignas" => match self.positive_numbers(at, values) {
                Some([align]) if align.is_power_of_two() => {
                    attributes.align = attributes.align.max(align)
                }
                Some(_) => self.report_value(at, "a power of two"),
                None => attributes.is_obscure = true,
            },
            "reqd_work_group_size" => {
                attributes.for_kernels = Some(at);
                attributes.work_group = self.positive_numbers(at, values).map(|sizes| (at, sizes));
            }
            "work_group_size_hint" => {
                attributes.for_kernels = Some(at);
                self.positive_numbers::<3>(at, values);
            }
            "intel_reqd_sub_group_size" => {
                self.mention(at, Mention::Syntax(Syntax::RequiredSubGroupSize));
                attributes.for_kernels = Some(at);
                attributes.sub_group = self.positive_numbers(at, values).map(|[size]| (at, size));
            }
            "opencl_unroll_hint" => {
                self.mention(at, Mention::Syntax(Syntax::UnrollHint));
                attributes.for_loops = Some(at);
                if !values.is_empty() {
                    self.positive_numbers::<1>(at, values);
                }
            }
            "ext_vector_type" => match self.positive_numbers(at, values) {
                Some([width @ 2..=16]) => attributes.vector_width = width as u8,
                Some(_) => self.obscure(attributes, at),
                None => attributes.is_obscure = true,
            },
            "packed" => attributes.is_packed = true,
            "overloadable" => attributes.is_overloadable = true,
            "always_inline" => attributes.is_always_inline = true,
            "gnu_inline" => attributes.is_gnu_inline = true,
            "opencl_global" => attributes.space = Some((at, Space::Global)),
            "opencl_local" => attributes.space = Some((at, Space::Local)),
            "opencl_constant" => attributes.space = Some((at, Space::Constant)),
            "opencl_private" => attributes.space = Some((at, Space::Private)),
            // Parts of `global`, whose conversions to one another are not followed.
            "opencl_global_device" | "opencl_global_host" => {
                attributes.space = Some((at, Space::Global));
                self.report(Cause::ObscureAttribute, at, &[&at]);
            }
            "address_space" | "opencl_generic" => {
                attributes.has_numbered_space = true;
                self.report(Cause::ObscureAttribute, at, &[&at]);
            }
            "nosvm" if !self.dialect.is_modern => attributes.too_new = Some(at),
            "mode" | "vector_size" | "transparent_union" | "enable_if" => {
                self.obscure(attributes, at)
            }
            _ => {}
        }
    }

    fn report_value(&mut self, at: TokenId, wanted: &str) {
        self.report(Cause::AttributeValue, at, &[&at, &wanted]);
    }

    fn obscure(&mut self, attributes: &mut Attributes, at: TokenId) {
        attributes.is_obscure = true;
        self.report(Cause::ObscureAttribute, at, &[&at]);
    }

    fn positive_numbers<const COUNT: usize>(
        &mut self,
        at: TokenId,
        values: &[ExpressionId],
    ) -> Option<[u32; COUNT]> {
        let problems = self.diagnostics.problems;
        if values.iter().any(|value| self.type_of(*value) == Type::Unknown) {
            return None;
        }
        if values.len() != COUNT {
            self.report(
                Cause::AttributeCount,
                at,
                &[&at, &clcheck_text::words::count(COUNT, "argument")],
            );
            return None;
        }
        let mut numbers = [0; COUNT];
        for (number, value) in numbers.iter_mut().zip(values) {
            match self.integer_constant(*value, "an attribute's argument").map(u32::try_from) {
                Some(Ok(positive @ 1..)) => *number = positive,
                Some(_) => self.report_value(at, "a positive number of at most 32 bits"),
                None if self.diagnostics.problems == problems => {
                    self.report(Cause::UnknownArguments, at, &[&at]);
                }
                None => {}
            }
            if *number == 0 {
                return None;
            }
        }
        Some(numbers)
    }

    /// Reports the attributes that belong to kernels or to loops, on something else.
    pub(crate) fn check_placement(
        &mut self,
        attributes: &Attributes,
        is_kernel: bool,
        is_loop: bool,
    ) {
        if !is_kernel && let Some(at) = attributes.for_kernels {
            self.report(Cause::MisplacedAttribute, at, &[&at, &"kernels"]);
        }
        if !is_loop && let Some(at) = attributes.for_loops {
            self.report(Cause::MisplacedAttribute, at, &[&at, &"loops"]);
        }
    }
}
