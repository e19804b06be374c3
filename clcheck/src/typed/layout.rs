//! Comparing a struct of the user's with the kernel's.

use super::field::Field;
use super::message::Message;

/// The fields of a generated struct, which [`assert_layout!`](crate::assert_layout) must all be given.
///
/// # Safety
///
/// `NAMES` must list every field, since [`Mirrors`] is concluded from those.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a struct from `clcheck::bindings!()`",
    note = "`assert_layout!` takes your own struct first, and the kernel's struct second"
)]
pub unsafe trait Fields {
    /// The names that the C fields have in Rust, with or without `r#`. Padding is left out.
    const NAMES: &'static [&'static str];
}

/// Says that a buffer of `Self` may be given to a kernel that takes a buffer of `T`.
///
/// [`assert_layout!`](crate::assert_layout) implements it. `Proof` is a type of that one assertion,
/// which lets it speak of types from other crates. Leave it to inference.
///
/// # Safety
///
/// `Self` has the size of `T`, and keeps each field of `T` at the same offset. Nothing more is
/// promised: `Self` may have padding, invalid values and another alignment.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not known to have the layout of `{T}`",
    note = "compare them with `clcheck::assert_layout!({Self}, {T} {{ its fields }})`"
)]
pub unsafe trait Mirrors<T, Proof> {}

/// Fails to compile unless a struct of your own has the layout of a kernel's struct.
///
/// ```
/// # mod kernels { pub mod nbody {
/// #     use clcheck::typed::{Fields, Float3};
/// #     #[repr(C)] pub struct Body { pub at: Float3, pub speed: Float3, pub mass: f32 }
/// #     unsafe impl Fields for Body { const NAMES: &[&str] = &["at", "speed", "mass"]; }
/// # } }
/// #[repr(C)]
/// struct MyBody {
///     position: [f32; 4],
///     speed: [f32; 4],
///     mass: f32,
///     unused: [u32; 3],
/// }
///
/// clcheck::assert_layout!(MyBody, kernels::nbody::Body { at: position, speed, mass });
/// ```
///
/// List every field of the kernel's struct. If yours has another name, give it after a colon:
/// `at: position`, `at: 0` or `at: motion.position`.
///
/// The structs must have the same size, and each field the same offset and size. A field for a
/// vector of 3 may have 3 lanes or 4. Where both fields are scalars, vectors or arrays of them, they
/// must hold the same scalar, though `u16` may stand for `half`, and any integer for an enum. Of any
/// other field only the offset and size are compared, so give a nested struct an assertion of its
/// own. Alignments may differ.
///
/// The assertion also implements [`Mirrors`](crate::typed::Mirrors).
#[macro_export]
macro_rules! assert_layout {
    ($own:ty, $kernel:ty { $($field:ident $(: $($own_field:tt).+)?),* $(,)? } $(,)?) => {
        const _: () = {
            use $crate::typed::__private::Classify as _;

            pub struct __ClcheckProof;
            // SAFETY: the crate does not compile unless the comparison below finds no difference.
            unsafe impl $crate::typed::Mirrors<$kernel, __ClcheckProof> for $own {}

            if let ::core::option::Option::Some(differences) = $crate::typed::__private::compare::<$own, $kernel>(
                ::core::stringify!($own),
                ::core::stringify!($kernel),
                &[$((
                    $crate::__field!($own, $field $(: $($own_field).+)?),
                    $crate::__field!($kernel, $field),
                )),*],
            ) {
                ::core::panic!("{}", differences.as_str());
            }
        };
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __field {
    ($type:ty, $renamed:ident: $($field:tt).+) => {
        $crate::__field!($type, $($field).+)
    };
    ($type:ty, $($field:tt).+) => {
        $crate::typed::__private::Field::of(
            ::core::stringify!($($field).+),
            ::core::mem::offset_of!($type, $($field).+),
            |whole: &$type| $crate::typed::__private::Probe::of(&raw const whole.$($field).+).classify(),
        )
    };
}

/// Words every difference between two structs. Each pair is the user's field and the kernel's.
pub const fn compare<Own, Kernel: Fields>(
    own_name: &str,
    kernel_name: &str,
    pairs: &[(Field, Field)],
) -> Option<Message> {
    let mut report = Report { message: Message::new(), differences: 0 };
    report.message.code(own_name).text(" does not have the layout of ").code(kernel_name);

    if size_of::<Own>() != size_of::<Kernel>() {
        report
            .add()
            .text("its size is ")
            .number(size_of::<Own>())
            .text(", but the kernel's is ")
            .number(size_of::<Kernel>());
    }
    let mut index = 0;
    while index < Kernel::NAMES.len() {
        if !is_listed(Kernel::NAMES[index], index, pairs) {
            report
                .add()
                .text("the kernel's field ")
                .code(Kernel::NAMES[index])
                .text(" is not listed");
        }
        index += 1;
    }
    let mut index = 0;
    while index < pairs.len() {
        report.compare_fields(&pairs[index].0, &pairs[index].1);
        index += 1;
    }
    if report.differences == 0 { None } else { Some(report.message) }
}

struct Report {
    message: Message,
    differences: usize,
}

impl Report {
    const fn compare_fields(&mut self, own: &Field, kernel: &Field) {
        if own.offset != kernel.offset {
            self.add_about(own, kernel)
                .text(" is at offset ")
                .number(own.offset)
                .text(", but the kernel's is at ")
                .number(kernel.offset);
        }
        if own.size != kernel.size && own.size != kernel.used_size {
            self.add_about(own, kernel)
                .text(" has size ")
                .number(own.size)
                .text(", but the kernel's has ")
                .number(kernel.size);
        }
        if let (Some(own_scalar), Some(kernel_scalar)) = (own.scalar, kernel.scalar)
            && !may_stand_for(own_scalar.as_bytes(), kernel_scalar.as_bytes())
        {
            self.add_about(own, kernel)
                .text(" holds ")
                .code(own_scalar)
                .text(", but the kernel's holds ")
                .code(kernel_scalar);
        }
    }

    /// Starts the words of another difference.
    const fn add(&mut self) -> &mut Message {
        self.differences += 1;
        self.message.text(if self.differences == 1 { ": " } else { "; " })
    }

    const fn add_about(&mut self, own: &Field, kernel: &Field) -> &mut Message {
        let message = self.add().code(own.name);
        if !is_same_name(own.name, kernel.name) {
            message.text(" (for ").code(kernel.name).text(")");
        }
        message
    }
}

/// The search starts where a list in the kernel's order has the name, which keeps large structs cheap.
const fn is_listed(name: &str, expected_at: usize, pairs: &[(Field, Field)]) -> bool {
    let mut step = 0;
    while step < pairs.len() {
        if is_same_name(name, pairs[(expected_at + step) % pairs.len()].1.name) {
            return true;
        }
        step += 1;
    }
    false
}

const fn may_stand_for(own: &[u8], kernel: &[u8]) -> bool {
    match (own, kernel) {
        // Rust has no half, so the bindings keep its bits in a `u16`.
        (b"u16", b"Half") => true,
        // Whether an enum is signed is the compiler's choice.
        ([b'i' | b'u', ..], b"enum") | (b"enum", [b'i' | b'u', ..]) => true,
        _ => are_equal(own, kernel),
    }
}

const fn is_same_name(left: &str, right: &str) -> bool {
    are_equal(without_raw_prefix(left), without_raw_prefix(right))
}

const fn without_raw_prefix(name: &str) -> &[u8] {
    match name.as_bytes() {
        [b'r', b'#', rest @ ..] => rest,
        whole => whole,
    }
}

/// `==` on slices cannot be used in a constant.
const fn are_equal(left: &[u8], right: &[u8]) -> bool {
    if left.len() != right.len() {
        return false;
    }
    let mut index = 0;
    while index < left.len() && left[index] == right[index] {
        index += 1;
    }
    index == left.len()
}
