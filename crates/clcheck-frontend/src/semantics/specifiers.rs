//! Declaration specifiers: which may stand together, and the type that they make.

use super::{Attributes, Binding, Semantics};
use crate::builtins::{Builtin, Meaning, Syntax};
use crate::diagnostic::Cause;
use crate::lex::sym;
use crate::target::Question;
use crate::tree::{Mention, TokenId};
use crate::types::{Access, Image, Qualified, Qualifiers, Scalar, Space, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum StorageClass {
    None,
    Typedef,
    Static,
    Extern,
}

/// Everything before the declarator.
pub(crate) struct Specifiers {
    pub(crate) first: TokenId,
    pub(crate) base: Qualified,
    /// The token that names the type.
    pub(crate) type_at: TokenId,
    pub(crate) storage: StorageClass,
    pub(crate) storage_at: TokenId,
    pub(crate) kernel_at: Option<TokenId>,
    pub(crate) inline_at: Option<TokenId>,
    pub(crate) space_at: Option<TokenId>,
    pub(crate) pipe_at: Option<TokenId>,
    pub(crate) attributes: Attributes,
    /// An undeclared word may stand for anything, an address space and `kernel` included.
    pub(crate) has_unknown_word: bool,
    /// Whether the specifiers define a struct or a union without a tag.
    pub(crate) is_anonymous_record: bool,
    pub(crate) has_type: bool,
    /// The word for the type itself, as against those for its sign and its size.
    main_at: Option<TokenId>,
    sign_at: Option<TokenId>,
    size_at: Option<TokenId>,
    is_long_long: bool,
    is_typedef_name: bool,
    access: Option<(Access, TokenId)>,
    restrict_at: Option<TokenId>,
}

impl Specifiers {
    pub(crate) fn new(at: TokenId) -> Self {
        Self {
            first: at,
            base: Qualified::plain(Type::Unknown),
            type_at: at,
            storage: StorageClass::None,
            storage_at: at,
            kernel_at: None,
            inline_at: None,
            space_at: None,
            pipe_at: None,
            attributes: Attributes::NONE,
            has_unknown_word: false,
            is_anonymous_record: false,
            has_type: false,
            main_at: None,
            sign_at: None,
            size_at: None,
            is_long_long: false,
            is_typedef_name: false,
            access: None,
            restrict_at: None,
        }
    }

    fn note_type_word(&mut self, at: TokenId) {
        if !self.has_type {
            (self.has_type, self.type_at) = (true, at);
        }
    }
}

impl Semantics<'_> {
    fn clash(&mut self, at: TokenId, earlier: TokenId) {
        self.report(Cause::ClashingSpecifiers, at, &[&at, &earlier]);
    }

    pub(crate) fn set_type(&mut self, specifiers: &mut Specifiers, at: TokenId, ty: Qualified) {
        if let Some(earlier) = specifiers.main_at.replace(at) {
            self.clash(at, earlier);
            specifiers.base.ty = Type::Unknown;
            return;
        }
        specifiers.note_type_word(at);
        let own = &mut specifiers.base;
        (own.ty, own.align) = (ty.ty, ty.align);
        own.qualifiers.is_const |= ty.qualifiers.is_const;
        own.qualifiers.is_volatile |= ty.qualifiers.is_volatile;
        if !matches!(ty.qualifiers.space, Space::Unqualified) {
            self.add_space(&mut own.qualifiers, at, ty.qualifiers.space);
        }
    }

    /// One of C's keywords for a type, its sign or its size.
    pub(crate) fn type_keyword(&mut self, specifiers: &mut Specifiers, at: TokenId) {
        let keyword = self.tokens.sym(at);
        let ty = match keyword {
            sym::VOID => Type::Void,
            sym::INT => Type::INT,
            sym::FLOAT => Type::Number(Scalar::Float, 1),
            sym::CHAR => Type::Number(Scalar::Char, 1),
            sym::BOOL => Type::Number(Scalar::Bool, 1),
            sym::DOUBLE => Type::Number(Scalar::Double, 1),
            _ => {
                let is_size = matches!(keyword, sym::SHORT | sym::LONG);
                let slot = if is_size { &mut specifiers.size_at } else { &mut specifiers.sign_at };
                let earlier = *slot.get_or_insert(at);
                let is_repeat = earlier != at && keyword == sym::LONG;
                if self.tokens.sym(earlier) != keyword || (is_repeat && specifiers.is_long_long) {
                    self.clash(at, earlier);
                }
                specifiers.is_long_long |= is_repeat;
                if keyword == sym::LONG {
                    self.mention(at, Mention::Syntax(Syntax::Long));
                }
                return specifiers.note_type_word(at);
            }
        };
        if keyword == sym::DOUBLE {
            self.mention(at, Mention::Type(ty));
        }
        self.set_type(specifiers, at, Qualified::plain(ty));
    }

    /// A typedef's name, or that of a built-in type.
    pub(crate) fn type_name(&mut self, specifiers: &mut Specifiers, at: TokenId) {
        let name = self.tokens.sym(at);
        if let Binding::Typedef(named) = self.scopes.binding(name) {
            specifiers.is_typedef_name = true;
            return self.set_type(specifiers, at, named);
        }
        let Some(Builtin { meaning: Meaning::Type(basic), rules }) = self.builtin(name) else {
            return;
        };
        let ty = Type::of(basic);
        self.mention(at, Mention::Type(ty));
        if !rules.is_empty() {
            self.mention(at, Mention::Rules(rules));
        }
        if matches!(ty, Type::Atomic(Scalar::Size | Scalar::PtrDiff))
            && self.answers.ask(Question::WideAddresses)
        {
            self.mention(at, Mention::Syntax(Syntax::Atomic64));
        }
        self.set_type(specifiers, at, Qualified::plain(ty));
    }

    pub(crate) fn storage_class(&mut self, specifiers: &mut Specifiers, at: TokenId) {
        let storage = match self.tokens.sym(at) {
            sym::TYPEDEF => StorageClass::Typedef,
            sym::STATIC => StorageClass::Static,
            sym::EXTERN => StorageClass::Extern,
            _ => {
                self.report(Cause::AutoOrRegister, at, &[]);
                return;
            }
        };
        if storage != StorageClass::Typedef {
            self.mention(at, Mention::Syntax(Syntax::StorageClass));
        }
        if specifiers.storage != StorageClass::None && specifiers.storage != storage {
            return self.clash(at, specifiers.storage_at);
        }
        (specifiers.storage, specifiers.storage_at) = (storage, at);
    }

    pub(crate) fn pipe(&mut self, specifiers: &mut Specifiers, at: TokenId) {
        if specifiers.has_type {
            self.clash(at, specifiers.type_at);
        }
        specifiers.pipe_at = Some(at);
    }

    pub(crate) fn access(&mut self, specifiers: &mut Specifiers, at: TokenId) {
        let access = match self.tokens.sym(at) {
            sym::READ_ONLY | sym::READ_ONLY_ => Access::ReadOnly,
            sym::WRITE_ONLY | sym::WRITE_ONLY_ => Access::WriteOnly,
            _ => Access::ReadWrite,
        };
        let (first, earlier) = *specifiers.access.get_or_insert((access, at));
        if first != access {
            self.clash(at, earlier);
        }
    }

    /// A qualifier among the specifiers.
    pub(crate) fn leading_qualifier(&mut self, specifiers: &mut Specifiers, at: TokenId) {
        match self.tokens.sym(at) {
            sym::RESTRICT..=sym::RESTRICT__ => specifiers.restrict_at = Some(at),
            sym::GLOBAL..=sym::PRIVATE_ | sym::GENERIC | sym::GENERIC_ => {
                specifiers.space_at = Some(at)
            }
            _ => {}
        }
        self.qualifier(&mut specifiers.base.qualifiers, at);
    }

    pub(crate) fn qualifier(&mut self, qualifiers: &mut Qualifiers, at: TokenId) {
        let space = match self.tokens.sym(at) {
            sym::CONST | sym::CONST_ => return qualifiers.is_const = true,
            sym::VOLATILE..=sym::VOLATILE__ => return qualifiers.is_volatile = true,
            sym::NONNULL..=sym::NULL_UNSPECIFIED => {
                return self.report_unless_proven(at, &format!("`{}`", self.tokens.text(at)));
            }
            sym::GLOBAL | sym::GLOBAL_ => Space::Global,
            sym::LOCAL | sym::LOCAL_ => Space::Local,
            sym::CONSTANT | sym::CONSTANT_ => Space::Constant,
            sym::PRIVATE | sym::PRIVATE_ => Space::Private,
            sym::GENERIC | sym::GENERIC_ => {
                self.mention(at, Mention::Syntax(Syntax::Generic));
                Space::Generic
            }
            _ => return,
        };
        self.add_space(qualifiers, at, space);
    }

    fn add_space(&mut self, qualifiers: &mut Qualifiers, at: TokenId, space: Space) {
        qualifiers.space = match (qualifiers.space, space) {
            (Space::Unqualified, _) => space,
            (Space::Unknown, _) | (_, Space::Unknown) => Space::Unknown,
            (earlier, _) if earlier == space => space,
            (earlier, _) => {
                self.report(Cause::TwoSpaces, at, &[&earlier.spelling(), &space.spelling()]);
                Space::Unknown
            }
        };
    }

    /// Works out the type, once all the specifiers are read.
    pub(crate) fn end_specifiers(&mut self, specifiers: &mut Specifiers) {
        if let Some(modifier) = specifiers.size_at.or(specifiers.sign_at) {
            specifiers.base.ty = self.modified_type(specifiers, modifier);
        }
        if let Some((at, space)) = specifiers.attributes.space.take() {
            self.add_space(&mut specifiers.base.qualifiers, at, space);
            specifiers.space_at.get_or_insert(at);
        }
        let is_obscured = specifiers.has_unknown_word || specifiers.attributes.has_numbered_space;
        if is_obscured && specifiers.space_at.is_none() {
            specifiers.base.qualifiers.space = Space::Unknown;
        }
        if let Some(at) = specifiers.restrict_at {
            let ty = self.tree.types.leaf(specifiers.base.ty);
            if !matches!(ty, Type::Pointer(..) | Type::Unknown) {
                self.report(Cause::RestrictWithoutPointer, at, &[&ty])
                    .help(Some("put it after the `*`".into()));
            }
        }
        if let Some(at) = specifiers.pipe_at {
            let packet = specifiers.base.ty;
            self.mention(at, Mention::Syntax(Syntax::Pipe));
            specifiers.base.ty = Type::Pipe(self.tree.types.intern(packet), Access::ReadOnly);
            specifiers.is_typedef_name = false;
        }
        if let Some((access, at)) = specifiers.access {
            specifiers.base.ty = self.accessed_type(specifiers, access, at);
        }
    }

    /// The type that `signed`, `unsigned`, `short` and `long` make.
    fn modified_type(&mut self, specifiers: &Specifiers, modifier: TokenId) -> Type {
        let keyword = |at: Option<TokenId>| at.map_or(sym::END, |at| self.tokens.sym(at));
        let (main, size, sign) =
            (keyword(specifiers.main_at), keyword(specifiers.size_at), keyword(specifiers.sign_at));
        let signed = match (main, size) {
            (sym::END | sym::INT, sym::END) => Scalar::Int,
            (sym::END | sym::INT, sym::SHORT) => Scalar::Short,
            (sym::END | sym::INT, _) if !specifiers.is_long_long => Scalar::Long,
            (sym::END | sym::INT, _) => {
                self.report(Cause::ReservedType, specifiers.type_at, &[&"`long long`"]);
                Scalar::LongLong
            }
            (sym::CHAR, sym::END) => Scalar::SChar,
            (sym::DOUBLE, sym::LONG) if sign == sym::END => {
                self.report(Cause::ReservedType, specifiers.type_at, &[&"`long double`"]);
                Scalar::LongDouble
            }
            _ => {
                self.clash(modifier, specifiers.main_at.unwrap_or(modifier));
                return Type::Unknown;
            }
        };
        if specifiers.has_unknown_word && main == sym::END {
            return Type::Unknown;
        }
        Type::Number(if sign == sym::UNSIGNED { signed.unsigned() } else { signed }, 1)
    }

    fn accessed_type(&mut self, specifiers: &Specifiers, access: Access, at: TokenId) -> Type {
        let ty = specifiers.base.ty;
        match ty {
            // A typedef fixes the access, to `read_only` if it names none.
            Type::Image(_, own) | Type::Pipe(_, own)
                if specifiers.is_typedef_name && own != access =>
            {
                self.report(Cause::ClashingSpecifiers, at, &[&at, &ty]);
            }
            Type::Image(image, _) => {
                if access == Access::ReadWrite {
                    self.mention(at, Mention::Syntax(Syntax::ReadWriteImage));
                } else if (image, access) == (Image::ThreeD, Access::WriteOnly) {
                    self.mention(specifiers.type_at, Mention::Syntax(Syntax::WriteOnlyImage3d));
                }
                return Type::Image(image, access);
            }
            Type::Pipe(..) if access == Access::ReadWrite => {
                self.report(Cause::ReadWritePipe, at, &[]);
            }
            Type::Pipe(packet, _) => return Type::Pipe(packet, access),
            Type::Unknown => {}
            _ => {
                self.report(Cause::AccessWithoutImage, at, &[&at, &ty]);
                return ty;
            }
        }
        Type::Unknown
    }
}
