//! The symbols that every program starts with.

// Some are named only through the ranges that they lie in.
#![allow(dead_code)]

use super::Sym;

macro_rules! fixed_symbols {
    ($($name:ident $spelling:literal)+) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Index { $($name,)+ }
        $(pub(crate) const $name: Sym = Index::$name as Sym;)+
        pub(super) const SPELLINGS: &[&str] = &[$($spelling,)+];
    };
}

fixed_symbols! {
    END "" L_PAREN "(" R_PAREN ")" L_BRACKET "["
    R_BRACKET "]" L_BRACE "{" R_BRACE "}" COMMA ","
    SEMI ";" COLON ":" QUESTION "?" DOT "."
    ARROW "->" ELLIPSIS "..." HASH "#" HASH_HASH "##"
    INC "++" DEC "--" TILDE "~" NOT "!"
    STAR "*" SLASH "/" PERCENT "%" PLUS "+"
    MINUS "-" SHL "<<" SHR ">>" LT "<"
    GT ">" LE "<=" GE ">=" EQ "=="
    NE "!=" AMP "&" CARET "^" BAR "|"
    AND "&&" OR "||" ASSIGN "=" MUL_ASSIGN "*="
    DIV_ASSIGN "/=" REM_ASSIGN "%=" ADD_ASSIGN "+=" SUB_ASSIGN "-="
    SHL_ASSIGN "<<=" SHR_ASSIGN ">>=" AND_ASSIGN "&=" XOR_ASSIGN "^="
    OR_ASSIGN "|="

    // Keywords that can start a declaration, from `VOID` to `GENERIC_`.
    VOID "void" CHAR "char" SHORT "short" INT "int"
    LONG "long" FLOAT "float" DOUBLE "double" SIGNED "signed"
    UNSIGNED "unsigned" BOOL "_Bool" STRUCT "struct" UNION "union"
    ENUM "enum" TYPEDEF "typedef" STATIC "static" EXTERN "extern"
    AUTO "auto" REGISTER "register" NORETURN "_Noreturn" ALIGNAS "_Alignas"
    ATOMIC "_Atomic" SIGNED_ "__signed__" TYPEOF "__typeof__" TYPEOF_ "__typeof"
    INLINE "inline" INLINE_ "__inline" INLINE__ "__inline__" CONST "const"
    CONST_ "__const" VOLATILE "volatile" VOLATILE_ "__volatile" VOLATILE__ "__volatile__"
    NONNULL "_Nonnull" NULLABLE "_Nullable" NULL_UNSPECIFIED "_Null_unspecified"
    RESTRICT "restrict" RESTRICT_ "__restrict" RESTRICT__ "__restrict__" ATTRIBUTE "__attribute__"
    ATTRIBUTE_ "__attribute" KERNEL "kernel" KERNEL_ "__kernel" GLOBAL "global"
    GLOBAL_ "__global" LOCAL "local" LOCAL_ "__local" CONSTANT "constant"
    CONSTANT_ "__constant" PRIVATE "private" PRIVATE_ "__private" READ_ONLY "read_only"
    READ_ONLY_ "__read_only" WRITE_ONLY "write_only" WRITE_ONLY_ "__write_only" READ_WRITE "read_write"
    READ_WRITE_ "__read_write" GENERIC_ "__generic"

    // The other keywords, up to `ASTYPE`.
    IF "if" ELSE "else" FOR "for" WHILE "while"
    DO "do" SWITCH "switch" CASE "case" DEFAULT "default"
    BREAK "break" CONTINUE "continue" RETURN "return" GOTO "goto"
    SIZEOF "sizeof" VEC_STEP "vec_step" EXTENSION "__extension__" STATIC_ASSERT "_Static_assert"
    SELECTION "_Generic" ALIGNOF "_Alignof" ALIGNOF_ "__alignof" ALIGNOF__ "__alignof__"
    ASM_ "__asm" ASM__ "__asm__" OFFSETOF "__builtin_offsetof" ASTYPE "__builtin_astype"

    // Words that are special only in some places or versions.
    GENERIC "generic" PIPE "pipe" ASM "asm" DEFINED "defined"
    PRAGMA "_Pragma" VA_ARGS "__VA_ARGS__" VA_OPT "__VA_OPT__" TYPEOF__ "typeof"

    // Clang's keywords for types that OpenCL C lacks.
    COMPLEX "_Complex" COMPLEX_ "__complex" COMPLEX__ "__complex__" BIT_INT "_BitInt"
    EXT_INT "_ExtInt" INT128 "__int128"
}

/// How tightly a binary operator binds; 0 for any other token.
pub(crate) fn precedence(operator: Sym) -> u8 {
    match operator {
        STAR | SLASH | PERCENT => 10,
        PLUS | MINUS => 9,
        SHL | SHR => 8,
        LT | GT | LE | GE => 7,
        EQ | NE => 6,
        AMP => 5,
        CARET => 4,
        BAR => 3,
        AND => 2,
        OR => 1,
        _ => 0,
    }
}
