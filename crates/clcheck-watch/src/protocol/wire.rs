//! Messages as bytes. The layer is compiled without cargo, so this cannot be serde.

use std::io::{self, Read, Write};

/// A longer message is refused. It leaves room for a program that is past clcheck's own limit.
pub const MOST_BYTES: usize = 256 << 20;

/// Something that can be sent. Both ends come from one build, so there is no version.
pub trait Wire: Sized {
    /// Appends the value's bytes.
    fn put(&self, out: &mut Vec<u8>);

    /// Takes a value from the front of some bytes.
    fn take(bytes: &mut &[u8]) -> Option<Self>;
}

/// Writes one message.
pub fn send(stream: &mut impl Write, message: &impl Wire) -> io::Result<()> {
    let mut bytes = vec![0; 8];
    message.put(&mut bytes);
    let length = (bytes.len() - 8) as u64;
    bytes[..8].copy_from_slice(&length.to_le_bytes());
    stream.write_all(&bytes)
}

/// Reads one message.
pub fn receive<T: Wire>(stream: &mut impl Read) -> io::Result<T> {
    let mut length = [0; 8];
    stream.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    if length > MOST_BYTES as u64 {
        return Err(io::ErrorKind::InvalidData.into());
    }
    let mut bytes = vec![0; length as usize];
    stream.read_exact(&mut bytes)?;
    T::take(&mut &bytes[..]).ok_or_else(|| io::ErrorKind::InvalidData.into())
}

macro_rules! numbers {
    ($($number:ty),+) => {$(
        impl Wire for $number {
            fn put(&self, out: &mut Vec<u8>) {
                out.extend(self.to_le_bytes());
            }

            fn take(bytes: &mut &[u8]) -> Option<Self> {
                let (own, rest) = bytes.split_first_chunk()?;
                *bytes = rest;
                Some(Self::from_le_bytes(*own))
            }
        }
    )+};
}
numbers!(u8, i32, u32, u64);

impl Wire for bool {
    fn put(&self, out: &mut Vec<u8>) {
        u8::from(*self).put(out);
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        Some(u8::take(bytes)? != 0)
    }
}

impl Wire for String {
    fn put(&self, out: &mut Vec<u8>) {
        (self.len() as u64).put(out);
        out.extend(self.as_bytes());
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        let length = u64::take(bytes)?.try_into().ok()?;
        let (own, rest) = bytes.split_at_checked(length)?;
        *bytes = rest;
        Self::from_utf8(own.to_vec()).ok()
    }
}

impl<T: Wire> Wire for Vec<T> {
    fn put(&self, out: &mut Vec<u8>) {
        (self.len() as u64).put(out);
        for item in self {
            item.put(out);
        }
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        (0..u64::take(bytes)?).map(|_| T::take(bytes)).collect()
    }
}

impl<T: Wire> Wire for Option<T> {
    fn put(&self, out: &mut Vec<u8>) {
        self.is_some().put(out);
        if let Some(value) = self {
            value.put(out);
        }
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        if bool::take(bytes)? { T::take(bytes).map(Some) } else { Some(None) }
    }
}

impl<A: Wire, B: Wire> Wire for (A, B) {
    fn put(&self, out: &mut Vec<u8>) {
        self.0.put(out);
        self.1.put(out);
    }

    fn take(bytes: &mut &[u8]) -> Option<Self> {
        Some((A::take(bytes)?, B::take(bytes)?))
    }
}

/// Defines a struct, or an enum with named fields, that can be sent.
macro_rules! message {
    ($(#[$meta:meta])+ pub struct $name:ident {
        $($(#[$field_meta:meta])* pub $field:ident: $ty:ty,)+
    }) => {
        $(#[$meta])+
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub struct $name {
            $($(#[$field_meta])* pub $field: $ty,)+
        }

        impl Wire for $name {
            fn put(&self, out: &mut Vec<u8>) {
                $(self.$field.put(out);)+
            }

            fn take(bytes: &mut &[u8]) -> Option<Self> {
                Some(Self { $($field: Wire::take(bytes)?,)+ })
            }
        }
    };
    ($(#[$meta:meta])+ pub enum $name:ident {
        $($(#[$variant_meta:meta])+ $variant:ident $({ $($field:ident: $ty:ty),+ $(,)? })?,)+
    }) => {
        $(#[$meta])+
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        #[allow(missing_docs, reason = "each variant's text covers its fields")]
        pub enum $name {
            $($(#[$variant_meta])+ $variant $({ $($field: $ty),+ })?,)+
        }

        const _: () = {
            enum Tag {
                $($variant,)+
            }

            impl Wire for $name {
                fn put(&self, out: &mut Vec<u8>) {
                    match self {
                        $(Self::$variant $({ $($field),+ })? => {
                            (Tag::$variant as u8).put(out);
                            $($($field.put(out);)+)?
                        })+
                    }
                }

                fn take(bytes: &mut &[u8]) -> Option<Self> {
                    let tag = u8::take(bytes)?;
                    $(if tag == Tag::$variant as u8 {
                        return Some(Self::$variant $({ $($field: Wire::take(bytes)?),+ })?);
                    })+
                    None
                }
            }
        };
    };
}
pub(super) use message;
