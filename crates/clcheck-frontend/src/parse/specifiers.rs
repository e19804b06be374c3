//! Declaration specifiers: everything before the declarator.

use clcheck_program::Code;

use super::attribute::Attributes;
use super::scope::Binding;
use super::{Parsed, Parser, Trigger};
use crate::lex::{Kind, Token, sym};
use crate::library::{Builtin, Meaning, Syntax};
use crate::types::{Image, Scalar, Space, Type};

/// A type with its qualifiers.
#[derive(Clone, Copy)]
pub(super) struct Qualified {
    pub(super) ty: Type,
    pub(super) space: Space,
    pub(super) is_const: bool,
    pub(super) access: Access,
    /// From `aligned` on a typedef; 0 for none.
    pub(super) align: u32,
}

impl Qualified {
    pub(super) fn plain(ty: Type) -> Self {
        Self { ty, space: Space::Unqualified, is_const: false, access: Access::Read, align: 0 }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Access {
    Read,
    Write,
    ReadWrite,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Storage {
    Automatic,
    Typedef,
    Static,
    Extern,
}

pub(super) struct Specifiers {
    pub(super) base: Qualified,
    pub(super) storage: Storage,
    pub(super) is_kernel: bool,
    pub(super) has_unknown_word: bool,
    pub(super) inline_at: Option<usize>,
    pub(super) attributes: Attributes,
    /// The token that names the type.
    pub(super) type_at: usize,
    pub(super) space_at: Option<usize>,
}

/// The words of a built-in integer type seen so far.
#[derive(Default)]
struct IntegerWords {
    any: bool,
    unsigned: bool,
    longs: u8,
    narrow: Option<Scalar>,
}

impl Parser<'_> {
    /// Whether the token `ahead` of the next starts a type.
    pub(super) fn starts_type(&mut self, ahead: usize) -> bool {
        let token = self.peek(ahead);
        match token.sym {
            sym::VOID..=sym::GENERIC_ => true,
            sym::GENERIC | sym::PIPE if self.is_contextual_keyword(ahead) => true,
            sym::TYPEOF__ if self.is_undeclared(token) => true,
            _ => self.is_type_name(token),
        }
    }

    /// `generic` and `pipe` are names before 2.0. In any version, their use shows which is meant.
    fn is_contextual_keyword(&mut self, ahead: usize) -> bool {
        let after = self.peek(ahead + 1);
        let follows_type =
            self.at + ahead > 0 && matches!(self.tokens[self.at + ahead - 1].kind, Kind::Word);
        matches!(self.scopes.names[self.peek(ahead).sym as usize], Binding::Free)
            && (matches!(after.kind, Kind::Word) || (after.sym == sym::STAR && follows_type))
    }

    /// Whether an undeclared name can only be a type, as in `real x` or `real *x = …`.
    pub(super) fn starts_unknown_type(&mut self) -> bool {
        let (second, third) = (self.peek(1), self.peek(2));
        let declares = match second.sym {
            sym::STAR => {
                Self::is_name(third)
                    && matches!(self.peek(3).sym, sym::ASSIGN | sym::SEMI | sym::COMMA)
            }
            _ => matches!(second.kind, Kind::Word),
        };
        declares && self.next != sym::ASM && self.is_undeclared(self.peek(0))
    }

    pub(super) fn specifiers(&mut self) -> Parsed<Specifiers> {
        let mut specifiers = Specifiers {
            base: Qualified::plain(Type::Unknown),
            storage: Storage::Automatic,
            is_kernel: false,
            has_unknown_word: false,
            inline_at: None,
            attributes: Attributes::default(),
            type_at: self.at,
            space_at: None,
        };
        let (mut ty, mut integer) = (None, IntegerWords::default());
        let (mut is_pipe, mut access_at) = (false, None);
        loop {
            let at = self.at;
            let has_type = ty.is_some() || integer.any;
            let next = self.next;
            match next {
                sym::CHAR
                | sym::SHORT
                | sym::INT
                | sym::LONG
                | sym::SIGNED
                | sym::SIGNED_
                | sym::UNSIGNED => {
                    self.integer_word(&mut integer);
                }
                sym::VOID | sym::FLOAT | sym::DOUBLE | sym::BOOL => ty = Some(self.keyword_type()),
                sym::STRUCT | sym::UNION => ty = Some(self.nested(Self::record)?),
                sym::ENUM => ty = Some(self.enumeration()?),
                sym::TYPEOF | sym::TYPEOF_ => ty = Some(self.nested(Self::type_of)?),
                sym::TYPEOF__ if !has_type && self.is_undeclared(self.peek(0)) => {
                    ty = Some(self.nested(Self::type_of)?)
                }
                sym::TYPEDEF | sym::STATIC | sym::EXTERN => {
                    specifiers.storage = self.storage_class()
                }
                sym::AUTO | sym::REGISTER => {
                    self.seen.forbidden(at, "`auto` and `register`", "remove the storage class");
                    self.bump();
                }
                sym::INLINE | sym::INLINE_ | sym::INLINE__ => {
                    specifiers.inline_at = Some(self.bump())
                }
                sym::KERNEL | sym::KERNEL_ => specifiers.is_kernel = self.eat(self.next),
                sym::ATTRIBUTE | sym::ATTRIBUTE_ | sym::ALIGNAS => {
                    self.attributes(&mut specifiers.attributes)?
                }
                sym::READ_ONLY..=sym::READ_WRITE_ => {
                    specifiers.base.access = match self.next {
                        sym::READ_ONLY | sym::READ_ONLY_ => Access::Read,
                        sym::WRITE_ONLY | sym::WRITE_ONLY_ => Access::Write,
                        _ => Access::ReadWrite,
                    };
                    access_at = Some(self.bump());
                }
                sym::PIPE if self.is_contextual_keyword(0) => {
                    is_pipe = true;
                    self.seen.syntax(Syntax::Pipe, at);
                    self.bump();
                }
                sym::ATOMIC => return self.unexpected("a type such as `atomic_int`"),
                _ if self.qualifier(&mut specifiers.base) => {
                    if specifiers.space_at.is_none()
                        && !matches!(specifiers.base.space, Space::Unqualified)
                    {
                        specifiers.space_at = Some(at);
                    }
                }
                _ if has_type || !Self::is_name(self.tokens[at]) => break,
                _ if self.is_type_name(self.tokens[at]) => {
                    ty = Some(self.type_by_name(&mut specifiers.base))
                }
                _ if self.is_undeclared(self.tokens[at]) => {
                    self.note_undeclared(at);
                    // It may stand for anything, an address space and `kernel` included.
                    specifiers.has_unknown_word = true;
                    if specifiers.base.space == Space::Unqualified {
                        specifiers.base.space = Space::Unknown;
                    }
                    self.bump();
                    // Before a real type, it stands for a qualifier that the application defines.
                    if !self.starts_type(0) || matches!(self.next, sym::CONST) {
                        ty = Some(Type::Unknown);
                    }
                }
                _ => break,
            }
            if !has_type && (ty.is_some() || integer.any) {
                specifiers.type_at = at;
            }
        }
        let ty = match ty {
            _ if is_pipe => Type::Opaque,
            Some(Type::Number(Scalar::Double, 1)) if integer.longs > 0 => {
                self.reserved_type(specifiers.type_at, "`long double`")
            }
            Some(ty) => ty,
            None if integer.any => self.integer_type(&integer, specifiers.type_at),
            None => return self.unexpected("a type"),
        };
        specifiers.base.ty = specifiers.attributes.retype(ty);
        if specifiers.attributes.numbered_space {
            specifiers.base.space = Space::Unknown;
        }
        match (ty, specifiers.base.access, access_at) {
            (Type::Image(_), Access::ReadWrite, Some(at)) => {
                self.seen.syntax(Syntax::ReadWriteImage, at)
            }
            (Type::Image(Image::ThreeD), Access::Write, Some(_)) => {
                self.seen.syntax(Syntax::WriteOnlyImage3d, specifiers.type_at)
            }
            _ => {}
        }
        Ok(specifiers)
    }

    /// Consumes a type qualifier, if one is next.
    pub(super) fn qualifier(&mut self, qualified: &mut Qualified) -> bool {
        let next = self.next;
        match next {
            sym::CONST | sym::CONST_ => qualified.is_const = true,
            sym::VOLATILE..=sym::RESTRICT__ | sym::NORETURN | sym::EXTENSION => {}
            sym::GLOBAL | sym::GLOBAL_ => qualified.space = Space::Global,
            sym::LOCAL | sym::LOCAL_ => qualified.space = Space::Local,
            sym::CONSTANT | sym::CONSTANT_ => qualified.space = Space::Constant,
            sym::PRIVATE | sym::PRIVATE_ => qualified.space = Space::Private,
            sym::GENERIC if !self.is_contextual_keyword(0) => return false,
            sym::GENERIC | sym::GENERIC_ => {
                qualified.space = Space::Generic;
                self.seen.syntax(Syntax::Generic, self.at);
            }
            _ => return false,
        }
        self.bump();
        true
    }

    fn storage_class(&mut self) -> Storage {
        let at = self.bump();
        if self.tokens[at].sym == sym::TYPEDEF {
            return Storage::Typedef;
        }
        self.seen.syntax(Syntax::StorageClass, at);
        if self.tokens[at].sym == sym::STATIC { Storage::Static } else { Storage::Extern }
    }

    fn integer_word(&mut self, words: &mut IntegerWords) {
        words.any = true;
        match self.next {
            sym::CHAR => words.narrow = Some(Scalar::Char),
            sym::SHORT => words.narrow = Some(Scalar::Short),
            sym::UNSIGNED => words.unsigned = true,
            sym::LONG => {
                words.longs = words.longs.saturating_add(1);
                self.seen.syntax(Syntax::Long, self.at);
            }
            _ => {}
        }
        self.bump();
    }

    fn integer_type(&mut self, words: &IntegerWords, at: usize) -> Type {
        if words.longs > 1 {
            self.reserved_type(at, "`long long`");
        }
        let signed =
            words.narrow.unwrap_or(if words.longs > 0 { Scalar::Long } else { Scalar::Int });
        Type::Number(if words.unsigned { signed.unsigned() } else { signed }, 1)
    }

    pub(super) fn reserved_type(&mut self, at: usize, what: &str) -> Type {
        let help = "`long` and the suffixes `L` and `UL` are 64 bits on every device";
        self.seen.hazard(Code::LongLong, Trigger::Sometimes, at, help, || {
            format!("{what} is a reserved type, which some drivers refuse and some crash on")
        });
        Type::Number(Scalar::Double, 1)
    }

    fn keyword_type(&mut self) -> Type {
        let at = self.bump();
        let ty = match self.tokens[at].sym {
            sym::VOID => Type::Void,
            sym::FLOAT => Type::Number(Scalar::Float, 1),
            sym::DOUBLE => Type::Number(Scalar::Double, 1),
            _ => Type::Number(Scalar::Bool, 1),
        };
        self.note_named_type(ty, at);
        ty
    }

    fn type_by_name(&mut self, base: &mut Qualified) -> Type {
        let at = self.bump();
        let name = self.tokens[at].sym;
        if let Binding::Typedef(named) = self.scopes.names[name as usize] {
            if named.space != Space::Unqualified {
                base.space = named.space;
            }
            if named.access != Access::Read {
                base.access = named.access;
            }
            base.is_const |= named.is_const;
            base.align = named.align;
            return named.ty;
        }
        let Some(Builtin { meaning: Meaning::Type(ty), rules }) = self.builtin(name) else {
            return Type::Unknown;
        };
        for &rule in rules {
            self.seen.rule(rule, at);
        }
        self.note_named_type(ty, at);
        ty
    }

    /// Notes what spelling out a type needs. A lone `half` needs nothing until it is a value.
    pub(super) fn note_named_type(&mut self, ty: Type, at: usize) {
        match ty {
            Type::Number(Scalar::Double, _) | Type::Atomic(Scalar::Double) => {
                self.seen.syntax(Syntax::Double, at)
            }
            Type::Number(Scalar::Half, 2..) | Type::Atomic(Scalar::Half) => {
                self.seen.syntax(Syntax::Half, at)
            }
            Type::Number(Scalar::Long | Scalar::ULong, _) => self.seen.syntax(Syntax::Long, at),
            Type::Atomic(Scalar::Size | Scalar::PtrDiff) => {
                self.seen.reads_address_width = true;
                if self.dialect.address_bytes == 8 {
                    self.seen.syntax(Syntax::Atomic64, at);
                }
            }
            _ => {}
        }
        if matches!(ty, Type::Number(_, 3)) {
            self.seen.syntax(Syntax::Vector3, at);
        }
    }

    /// Notes what having a value or a variable of a type needs.
    pub(super) fn note_value_type(&mut self, ty: Type, at: usize) {
        if matches!(self.types.leaf(ty), Type::Number(Scalar::Half, _)) {
            self.seen.syntax(Syntax::Half, at);
        }
    }

    fn type_of(&mut self) -> Parsed<Type> {
        self.bump();
        self.expect(sym::L_PAREN)?;
        let ty = if self.starts_type(0) {
            self.type_name()?.ty
        } else {
            self.unevaluated(Self::expression)?.ty
        };
        self.expect(sym::R_PAREN)?;
        Ok(ty)
    }

    /// Whether `(` is next and opens a cast, a compound literal or a vector literal.
    pub(super) fn starts_parenthesised_type(&mut self) -> bool {
        if self.next != sym::L_PAREN {
            return false;
        }
        let (second, third): (Token, Token) = (self.peek(2), self.peek(3));
        let only_a_cast = match second.sym {
            sym::STAR => third.sym == sym::R_PAREN,
            sym::R_PAREN => {
                matches!(third.kind, Kind::Word | Kind::Number) || third.sym == sym::L_BRACE
            }
            _ => false,
        };
        self.starts_type(1) || (only_a_cast && self.is_undeclared(self.peek(1)))
    }
}
