//! Valid code that a caller may ask the analysis to look for.

/// Something to look for. Names are separated by spaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pattern {
    /// A call that a kernel reaches.
    Call {
        /// The built-in functions.
        names: &'static str,
        /// The types of its first argument; none for any.
        types: &'static str,
    },
    /// A declaration of a function with one of these names.
    Function(&'static str),
    /// What no name tells.
    Construct(Construct),
}

/// A piece of the language.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Construct {
    /// A compound literal holds a constant array of more than 16 bytes, not all zero.
    ConstantArrayInLiteral,
    /// An `atomic_fetch_*` converts an `int` operand to another integer type.
    ConvertedAtomicOperand,
    /// A pointer at program scope.
    LastingPointer,
    /// An array of pointers at program scope.
    LastingPointerArray,
    /// A kernel's name has more than 255 characters.
    LongKernelName,
    /// `(x << 3) | (x >> 29)`, where the counts add up to the width of the variable.
    RotationByShifts,
    /// A call such as `get_global_size(3)`.
    SizeOfFourthDimension,
    /// A kernel takes a struct with a `double` member by value.
    StructParameterWithDouble,
    /// A private variable is itself `volatile`.
    VolatileVariable,
}
