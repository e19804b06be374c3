//! Making a generated struct by naming every field.

/// A struct from [`bindings!`](crate::bindings).
#[diagnostic::on_unimplemented(message = "`{Self}` is not a struct from `clcheck::bindings!()`")]
pub trait Struct: From<Self::Named> {
    /// A struct with the same fields, and neither padding nor a default.
    type Named;
}

/// The fields of a generated struct, as in `Named::<Body> { at, mass }.into()`.
///
/// Unlike `new`, this is right whatever the order of the kernel's fields. Unlike
/// `..Default::default()`, it stops compiling when the kernel gains a field.
pub type Named<T> = <T as Struct>::Named;
