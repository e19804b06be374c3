//! Types as messages write them.

use clcheck_text::words;

use super::basic::MOTION_TYPES;
use super::{Access, Basic, Image, Length, Opaque, Qualifiers, Scalar, Space, Type, Types};
use crate::lex::{Sym, Symbols};

/// Typedefs can stack any number of pointers, which no message needs.
const MOST_LEVELS: usize = 6;

impl Scalar {
    /// Its name in OpenCL C.
    pub fn spelling(self) -> &'static str {
        match self {
            Self::Bool => "bool",
            Self::Char => "char",
            Self::SChar => "signed char",
            Self::UChar => "uchar",
            Self::Short => "short",
            Self::UShort => "ushort",
            Self::Int => "int",
            Self::UInt => "uint",
            Self::PtrDiff => "ptrdiff_t",
            Self::Size => "size_t",
            Self::Long => "long",
            Self::ULong => "ulong",
            Self::LongLong => "long long",
            Self::ULongLong => "unsigned long long",
            Self::Half => "half",
            Self::Float => "float",
            Self::Literal | Self::Double => "double",
            Self::LongDouble => "long double",
        }
    }
}

impl Space {
    /// Its keyword; empty where there is none.
    pub fn spelling(self) -> &'static str {
        match self {
            Self::Private => "private",
            Self::Global => "global",
            Self::Local => "local",
            Self::Constant => "constant",
            Self::Generic => "generic",
            Self::Unqualified | Self::Unknown => "",
        }
    }
}

impl Access {
    pub(crate) fn spelling(self) -> &'static str {
        match self {
            Self::ReadOnly => "read_only",
            Self::WriteOnly => "write_only",
            Self::ReadWrite => "read_write",
        }
    }
}

/// Each kind of image with the name of its type, in the order of the enum.
pub(crate) const IMAGE_NAMES: [(Image, &str); 12] = [
    (Image::OneD, "image1d_t"),
    (Image::OneDArray, "image1d_array_t"),
    (Image::OneDBuffer, "image1d_buffer_t"),
    (Image::TwoD, "image2d_t"),
    (Image::TwoDArray, "image2d_array_t"),
    (Image::TwoDDepth, "image2d_depth_t"),
    (Image::TwoDArrayDepth, "image2d_array_depth_t"),
    (Image::TwoDMsaa, "image2d_msaa_t"),
    (Image::TwoDArrayMsaa, "image2d_array_msaa_t"),
    (Image::TwoDMsaaDepth, "image2d_msaa_depth_t"),
    (Image::TwoDArrayMsaaDepth, "image2d_array_msaa_depth_t"),
    (Image::ThreeD, "image3d_t"),
];

impl Image {
    /// The name of its type.
    pub fn spelling(self) -> &'static str {
        IMAGE_NAMES[self as usize].1
    }
}

fn opaque_name(opaque: Opaque) -> &'static str {
    match opaque {
        Opaque::Sampler => "sampler_t",
        Opaque::Event => "event_t",
        Opaque::ClkEvent => "clk_event_t",
        Opaque::Queue => "queue_t",
        Opaque::NdRange => "ndrange_t",
        Opaque::ReserveId => "reserve_id_t",
        Opaque::Motion(index) => MOTION_TYPES[usize::from(index)],
    }
}

impl Basic {
    pub(crate) fn spelling(self) -> String {
        match self {
            Self::Void => "void".into(),
            Self::Number(scalar, 1) => scalar.spelling().into(),
            Self::Number(scalar, width) => format!("{}{width}", scalar.spelling()),
            Self::Atomic(scalar) => format!("atomic_{}", scalar.spelling()),
            Self::Image(image, access) => format!("{} {}", access.spelling(), image.spelling()),
            Self::Opaque(opaque) => opaque_name(opaque).into(),
        }
    }
}

/// The qualifiers' keywords, each followed by a space.
fn keywords(qualifiers: Qualifiers) -> String {
    let words = [
        qualifiers.space.spelling(),
        if qualifiers.is_const { "const" } else { "" },
        if qualifiers.is_volatile { "volatile" } else { "" },
    ];
    words.iter().filter(|word| !word.is_empty()).flat_map(|word| [word, " "]).collect()
}

impl Types {
    pub(crate) fn spelling(&self, ty: Type, symbols: &Symbols) -> String {
        self.spell(ty, symbols, 0)
    }

    fn spell(&self, ty: Type, symbols: &Symbols, level: usize) -> String {
        let inner = |ty| self.spell(ty, symbols, level + 1);
        let name = |name: Sym| words::shorten(symbols.text(name), 60).into_owned();
        let tagged = |keyword: &str, tag: Option<Sym>| {
            format!("{keyword} {}", tag.map_or_else(|| "{…}".into(), name))
        };
        match ty {
            _ if level > MOST_LEVELS => "…".into(),
            Type::Unknown => "…".into(),
            Type::Void => Basic::Void.spelling(),
            Type::Number(scalar, width) => Basic::Number(scalar, width).spelling(),
            Type::Enum(id) => tagged("enum", self.enumeration(id).tag),
            Type::Record(id) => {
                let record = self.record(id);
                let keyword = if record.is_union { "union" } else { "struct" };
                record.alias.map_or_else(|| tagged(keyword, record.tag), name)
            }
            Type::Pointer(to, qualifiers) => match self.get(to) {
                to @ Type::Pointer(..) => format!("{}{}*", inner(to), keywords(qualifiers)),
                to => format!("{}{} *", keywords(qualifiers), inner(to)),
            },
            Type::Array(id) => {
                let (mut text, mut rest) = (inner(self.array(id).leaf), ty);
                for _ in 0..MOST_LEVELS {
                    let Type::Array(id) = rest else { break };
                    text += &match self.array(id).length {
                        Length::Known(length) => format!("[{length}]"),
                        _ => "[]".into(),
                    };
                    rest = self.array(id).element;
                }
                text
            }
            Type::Function(id) | Type::Block(id) => {
                let prototype = self.prototype(id);
                // Blocks can take blocks, so only the outermost list is written out.
                let count = if level == 0 { 16 } else { 0 };
                let parameters = prototype.parameters.iter().take(count).map(|ty| inner(*ty));
                let caret = if matches!(ty, Type::Block(_)) { "(^)" } else { "" };
                let parameters = parameters.collect::<Vec<_>>().join(", ");
                format!("{} {caret}({parameters})", inner(prototype.result))
            }
            Type::Pipe(of, access) => format!("{} pipe {}", access.spelling(), inner(self.get(of))),
            Type::Atomic(scalar) => Basic::Atomic(scalar).spelling(),
            Type::Image(image, access) => Basic::Image(image, access).spelling(),
            Type::Opaque(opaque) => Basic::Opaque(opaque).spelling(),
        }
    }
}
