//! Comparing a struct of the user's with the kernel's.

/// The fields of a generated struct, which [`assert_layout!`](crate::assert_layout) must all be given.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a struct from `clcheck::bindings!()`",
    note = "`assert_layout!` takes your own struct first, and the kernel's struct second"
)]
pub trait Fields {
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
