//! Every cause of a diagnostic, worded once.
//!
//! A row is a cause, its message and perhaps its advice. Each group shares a code and a severity.

use clcheck_program::Code;

use super::Severity;

pub(super) struct Row {
    pub(super) code: Code,
    pub(super) severity: Severity,
    pub(super) message: &'static str,
    pub(super) help: &'static str,
}

macro_rules! catalogue {
    ($($severity:ident $code:ident { $($cause:ident $message:literal $($help:literal)?;)+ })+) => {
        /// Why a diagnostic was made.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        #[allow(missing_docs)]
        pub enum Cause { $($($cause,)+)+ }

        impl Cause {
            /// Every cause.
            pub const ALL: &[Self] = &[$($(Self::$cause,)+)+];
        }

        const ROWS: &[Row] = &[$($(Row {
            code: Code::$code,
            severity: Severity::$severity,
            message: $message,
            help: concat!($($help)?),
        },)+)+];
    };
}

impl Cause {
    pub(super) fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }

    /// The code of its findings.
    pub fn code(self) -> Code {
        self.row().code
    }

    pub(crate) fn severity(self) -> Severity {
        self.row().severity
    }
}

catalogue! {
    // The preprocessor, whose messages name what it met.
    Error InvalidSource { Unpreprocessable "{0}"; }
    Error MissingInclude { MissingHeader "{0}"; }
    Error ErrorDirective { LiveError "{0}"; }
    Warning ErrorDirective { WarningDirective "{0}"; }
    Error GuardedName { GuardedName "`{0}` is not declared, because a guard removes its definition"; }
    Error CannotCheck {
        PastLimit "{0}";
        TooDeep "the code nests deeper than the limit of {0}";
        TooManySteps "analysing the code takes more than the limit of {0} steps and {1} for each token";
    }

    // Grammar
    Error InvalidCode {
        Expected "expected {0}, found {1}";
        MissingSemicolon "expected `;` after {0}";
        NestedFunction "a function cannot be defined inside another" "is a `}` missing above?";
        BadNumber "`{0}` is not a number";
        EmptyCharacter "a character constant cannot be empty";
        MissingType "`{0}` is declared without a type";
    }

    // Names
    Error InvalidCode {
        Undeclared "`{0}` is not declared";
        UndeclaredType "the type `{0}` is not declared";
        NoMember "`{0}` has no member `{1}`";
        NoLabel "there is no label `{0}` in this function";
        Redefinition "`{0}` is already defined";
        ConflictingTypes "`{0}` is declared as `{1}` here, but as `{2}` before";
        ConflictingLinkage "`{0}` is declared both with and without `static`";
        BuiltinName "`{0}` is built into OpenCL C, and cannot be declared here" "rename it";
        WrongTag "`{0}` is the tag of `{1}`";
    }

    // Types
    Error InvalidCode {
        ClashingSpecifiers "`{0}` cannot be combined with `{1}`";
        MisplacedSpecifier "`{0}` is not allowed {1}";
        TwoSpaces "a type cannot be both `{0}` and `{1}`";
        RestrictWithoutPointer "`restrict` needs a pointer, not `{0}`";
        AccessWithoutImage "`{0}` is only for images and pipes, not `{1}`";
        ReadWritePipe "a pipe is either `read_only` or `write_only`";
        PointerTo "there are no pointers to `{0}`";
        ArrayOf "there are no arrays of `{0}`";
        ResultType "a function cannot return `{0}`";
        MemberType "a member cannot have the type `{0}`";
        Incomplete "`{0}` is incomplete, so {1}";
        NegativeLength "the length of this array is negative";
        ArrayTooLarge "this array is larger than any memory";
        OpenArrayNotLast "an array without a length must be the last of several members of a structure";
        EmptyEnumeration "an enumeration needs at least one name";
        NotInteger "{0} must be an integer, not `{1}`";
        NotConstant "{0} must be a constant";
        FailedAssertion "this assertion does not hold";
        AttributeCount "`{0}` takes {1}";
        AttributeValue "`{0}` needs {1}";
        VectorElement "there are no vectors of `{0}`";
        MisplacedAttribute "`{0}` is only for {1}";
    }

    // Variables and functions
    Error InvalidCode {
        OnlyParameter "only a parameter can have the type `{0}`";
        NotAtProgramScope "a variable of type `{0}` cannot be at program scope";
        NotPrivate "a variable of type `{0}` cannot be `{1}`";
        VariableSampler "a sampler at program scope must be `const` or `constant`";
        SamplerValue "a sampler is initialised with a constant of 32 bits";
        InitializedLocal "a `local` variable cannot have an initializer" "assign it in a statement, followed by a barrier";
        InitializedExtern "an `extern` variable in a function cannot have an initializer";
        InitializedAtomic "only a `global` atomic can have an initializer" "use `atomic_init`";
        NeedsInitializer "{0} needs an initializer";
        VaryingInitializer "`{0}` lives in `{1}` memory, so its initializer must be a constant";
        ArrayInitializer "the array `{0}` is initialised with `{ … }`, not with `{1}`";
        PartCount "`{0}` has {1} components, but {2} given";
        WrongDesignator "`{0}` has no {1} to designate";
        DesignatorOutside "the index {0} is outside `{1}`";
        VoidParameter "`void` must stand alone in a list of parameters";
        ParameterType "a parameter cannot have the type `{0}`";
        KernelResult "a kernel returns `void`, not `{0}`" "write the result to a `global` buffer";
        StaticKernel "a kernel cannot be `static`";
        Main "OpenCL C does not allow a function called `main`" "rename it";
    }

    // Expressions
    Error InvalidCode {
        Mismatch "`{0}` does not convert to `{1}`{2}";
        Operands "`{0}` cannot take `{1}` and `{2}`";
        Operand "`{0}` cannot take `{1}`";
        ScalarOutranks "`{0}` cannot take `{1}` and `{2}`: the scalar is of a higher rank than the vector's elements";
        BadCast "`{0}` cannot be cast to `{1}`";
        ReinterpretSize "`{0}` has {1} bytes, and cannot be read as `{2}`, which has {3}";
        Untestable "a condition cannot be `{0}`";
        MaskShape "a condition of type `{0}` cannot choose between values of type `{1}`" "the elements of both must be the same in number and in size";
        NotAssignable "this is a value, not something that can be assigned";
        ReadOnly "{0} cannot be changed, because it is {1}";
        RepeatedComponents "a swizzle that repeats a component cannot be assigned";
        NoAddress "{0} has no address";
        NotIndexable "`{0}` cannot be indexed";
        NoMembers "`{0}` has no members";
        WrongAccessor "`{0}` cannot follow `{1}`" "use `{2}`";
        NoComponent "`{0}` has no component `{1}`";
        SwizzleLength "`{0}` selects {1} components, and no vector has that many";
        NotFunction "`{0}` cannot be called";
        UncalledFunction "the function `{0}` can only be called" "OpenCL C has no pointers to functions";
        ArgumentCount "`{0}` takes {1}, not {2}";
        NoOverload "no form of `{0}` takes ({1})";
        AmbiguousCall "several forms of `{0}` fit ({1}) equally well";
        SpecialArgument "argument {1} of `{0}` must be {2}, not `{3}`";
        NoAssociation "`_Generic` has no case for `{0}`";
    }

    // Statements
    Error InvalidCode {
        Outside "`{0}` is not inside {1}";
        RepeatedCase "this `switch` already has {0}";
        MissingValue "this `return` needs a value of type `{0}`";
        UnwantedValue "a `void` function cannot return a value";
    }

    Error AddressSpace {
        SpacesDiffer "{0} pointer does not convert to {1} one" "give both pointers the same address space";
        InnerSpacesDiffer "`{0}` does not convert to `{1}`, as the inner pointers differ in address space" "give both the same address spaces";
        VariableSpace "a variable cannot be in this address space here" "remove the qualifier, or make it a pointer";
        QualifiedValue "{0} cannot have an address space" "remove `{1}`, or make it a pointer";
        KernelMember "the pointers in a kernel's argument need a named address space" "qualify them with `global`, `constant` or `local`";
        KernelPointer "a kernel's pointer argument needs a named address space" "qualify it with `global`, `constant` or `local`";
    }
    Error LocalScope {
        LocalScope "`local` memory can be declared only in the top scope of a kernel" "declare it at the top of the kernel, and pass a pointer to it";
        ConstantScope "`constant` data can be declared only at program scope or at the top of a kernel" "move it to program scope";
    }
    Error ForbiddenConstruct {
        VariableLength "OpenCL C does not allow arrays of variable length" "give it a constant length, for example with `-D`";
        FunctionPointer "OpenCL C does not allow pointers to functions" "call the function by name, or choose with `switch`";
        BitField "OpenCL C does not allow bit-fields" "use a whole integer with masks and shifts";
        Variadic "OpenCL C does not allow functions with `...`" "give it fixed parameters";
        AutoOrRegister "OpenCL C does not allow `auto` and `register`" "remove the storage class";
        KernelArgument "OpenCL C does not allow kernel arguments that are or hold `{0}`" "pass an integer of fixed width, such as `uint` or `ulong`";
    }
    Error MissingPragma {
        HalfWithoutPragma "a `half` value needs the pragma of cl_khr_fp16" "put `#pragma OPENCL EXTENSION cl_khr_fp16 : enable` before it";
    }
    Error ReservedName { Keyword "`{0}` is a keyword from OpenCL C 2.0 on" "rename it"; }

    // These are errors on the targets that have some capability, and warnings on the rest.
    Warning AmbiguousLiteral {
        AmbiguousLiteral "`{0}` gets a `float` and a `double` where the device has fp64, so the call is ambiguous" "write `float` constants, such as `0.5f` and `M_PI_F`";
        LiteralOutranks "a `float` vector cannot take this operand, which is a `double` where the device has fp64" "write `float` constants, such as `0.5f` and `M_PI_F`";
    }
    Warning PrivatePointer {
        PrivatePointer "this pointer is generic where the device has a generic address space, and then does not convert to a private one" "qualify both with `private`, or make the array parameter a pointer";
    }

    Warning NonportableCode {
        AmbiguousElsewhere "several forms of `{0}` fit ({1}) equally well where the device has {2}";
        PointerTypes "`{0}` and `{1}` point to different types, which some compilers refuse" "cast it to `{1}`, if that is meant";
        DroppedQualifier "converting `{0}` to `{1}` drops a qualifier, which some compilers refuse" "add the qualifier to the second type";
        PointerAndInteger "`{0}` takes a pointer and an integer, which some compilers refuse" "cast one to the type of the other";
        VoidArithmetic "C has no arithmetic on `void` pointers, and some compilers refuse it" "cast the pointer to `uchar *` in the same address space";
        VectorIndex "`[]` on a vector is not OpenCL C, and some compilers refuse it" "name the component, as in `.s2`, or copy the vector to an array";
        ExcessInitializer "this initializer has more than `{0}` can hold, which some compilers refuse";
        DanglingLabel "C99 wants a statement after a label, and some compilers insist" "put `;` after the colon";
        UnnamedParameter "C99 wants a name for each parameter of a definition, and some compilers insist";
        UnendedMember "the last member has no `;`, which some compilers refuse";
        AtomicRead "an atomic is read as a plain value, which some compilers refuse" "use `atomic_load`";
    }
    Warning DoubleLiteral {
        DoubleLiteral "this `double` constant makes `float` code run in double precision on some devices, and is demoted on others" "write `float` constants, such as `0.5f` and `M_PI_F`";
    }
    Warning FiniteMath {
        FiniteTest "`{0}` lets the compiler assume that no value is NaN or infinite, and remove this test" "test the operands before the operation, or build with `-cl-mad-enable -cl-no-signed-zeros` instead";
    }
    Warning LongLong {
        ReservedType "{0} is a reserved type, which some drivers refuse and some crash on" "`long` and the suffixes `L` and `UL` are 64 bits on every device";
    }
    Warning PlainInline {
        PlainInline "plain `inline` emits no function, so a call that is not inlined fails to link" "write `static inline`";
        InlineKernel "the kernel `{0}` is `inline`, so some drivers build the program without it" "remove `inline`";
        ExternInlineKernel "the kernel `{0}` is `extern inline`, so some drivers build the program without it" "remove `extern inline`";
    }
    Unguarded InlineAssembly {
        InlineAssembly "inline assembly ties the kernel to one compiler, and crashes some others" "guard it with its compiler's macro, such as `#ifdef __NV_CL_C_VERSION`, and add plain code for the rest";
    }
    Warning VariadicMacro {
        VariadicMacro "variadic macros are not allowed before OpenCL C 3.0, although many drivers take them" "give the macro fixed parameters";
    }
    Warning ReservedName { ReservedName "`{0}` is {1}" "rename it"; }
    Warning ForbiddenConstruct {
        Recursion "OpenCL C does not allow recursion, although some drivers build it" "rewrite it as a loop";
    }
    Warning RuntimeInclude {
        RuntimeInclude "this header is not embedded, so it must be on disk wherever the application runs" "name its folder in `include_dirs` instead of `-I`";
    }

    // Control flow
    Warning BarrierDivergence {
        DivergentBarrier "some work-items of a group may not reach this `{0}`" "every work-item must reach it equally often; put only the work under the condition";
        DivergentCall "some work-items of a group may not reach a barrier inside `{0}`" "every work-item must reach it equally often; put only the work under the condition";
    }
    Warning Uninitialised {
        ReadBeforeStore "`{0}` is read before anything is stored in it" "give it an initializer";
        EndsWithoutValue "`{0}` can end without returning a value" "end every path with a `return`";
    }
    Warning OutOfBounds { IndexOutside "the index {0} is out of bounds for a length of {1}" "indices count from 0"; }

    Undecided NotAnalysed {
        ForeignName "`{0}` is not declared, but may be a vendor's or a compiler's";
        ForeignSyntax "{0} is not OpenCL C, and only some compilers take it";
        OtherLanguage "clcheck does not read C++ for OpenCL";
        DependsOnDisk "{0} depends on the files of the machine that builds the program";
        UnknownSize "cannot tell the size of `{0}`";
        UnknownArguments "cannot evaluate the arguments of `{0}`";
        ObscureAttribute "the attribute `{0}` changes a type in a way that clcheck does not follow";
        HiddenBuiltin "this call fits the built-in `{0}`, which some compilers hide behind the program's own";
        FlowNotFollowed "`{0}` was not checked for {1}, because {2}";
        NeverDefined "`{0}` is declared but never defined" "define it, unless it is linked in from another program";
    }
}
