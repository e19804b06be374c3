//! Rust types and comments as text.

use clcheck_frontend::types::basic::Scalar;
use clcheck_text::words::printable;

/// Adds a formatted line to a `String`.
macro_rules! put {
    ($text:expr, $($arguments:tt)*) => {{
        let line = format!($($arguments)*);
        $text.push_str(&line);
        $text.push('\n');
    }};
}
pub(super) use put;

/// Library paths are written in full, since a program may have types called `Option` or `core`.
pub(super) const TYPED: &str = "::clcheck::typed";
pub(super) const OPTION: &str = "::core::option::Option";

/// Starts an `unsafe impl` of a library trait. The items in braces and one more `}` must follow.
///
/// `clcheck::bindings!` lends the macro, so that a crate with `forbid(unsafe_code)` compiles.
pub(super) fn unsafe_impl(generics: &str, name: &str, applied: &str) -> String {
    let generics = if generics.is_empty() { String::new() } else { format!("<{generics}>") };
    format!("__unsafe_impl! {{ impl{generics} {TYPED}::{name} => {applied} =>")
}

/// The primitive types that generated code names.
pub(super) const PRIMITIVES: &[&str] =
    &["i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f32", "f64", "str"];

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Type {
    Primitive(String),
    /// A type of `clcheck::typed`, with its argument.
    Library(String, Option<Box<Type>>),
    /// A const generic argument.
    Count(u64),
    Array(Box<Type>, u64),
    /// A generated type, with its form if it is generic.
    Generated(Path, Option<Box<Type>>),
    /// The form that generic code is given.
    Form,
    /// An associated type of the generic form.
    Associated(String),
}

/// Where a generated item is.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Path {
    pub module: String,
    pub submodule: Option<String>,
    pub name: String,
}

impl Type {
    /// A scalar if the width is 1, and otherwise a vector.
    pub fn number(scalar: Scalar, width: u8) -> Self {
        let bits = 8 * scalar.bytes().unwrap_or_default();
        let element = match scalar {
            Scalar::Half => Self::Library("Half".into(), None),
            _ if !scalar.is_integer() => Self::Primitive(format!("f{bits}")),
            _ if scalar.is_unsigned() => Self::Primitive(format!("u{bits}")),
            _ => Self::Primitive(format!("i{bits}")),
        };
        if width == 1 { element } else { Self::library(format!("Vector{width}"), element) }
    }

    /// Whether it depends on the form that generic code is given.
    pub fn is_generic(&self) -> bool {
        match self {
            Self::Form | Self::Associated(_) => true,
            Self::Library(_, Some(inner))
            | Self::Generated(_, Some(inner))
            | Self::Array(inner, _) => inner.is_generic(),
            _ => false,
        }
    }

    pub fn library(name: impl Into<String>, argument: Self) -> Self {
        Self::Library(name.into(), Some(Box::new(argument)))
    }

    pub fn generic(path: Path, form: Self) -> Self {
        Self::Generated(path, Some(Box::new(form)))
    }

    pub fn depends_on_form(&self) -> bool {
        match self {
            Self::Primitive(_) | Self::Count(_) => false,
            Self::Array(element, _) => element.depends_on_form(),
            Self::Library(_, argument) | Self::Generated(_, argument) => {
                argument.as_deref().is_some_and(Self::depends_on_form)
            }
            Self::Form | Self::Associated(_) => true,
        }
    }
}

/// The place in the generated code from which a type is named.
#[derive(Clone)]
pub(super) struct Scope {
    pub module: String,
    pub submodule: Option<String>,
    /// The name of the generic form here: `F`, or `Self` in the trait.
    pub form: String,
    /// Whether the program has a type that is called `u32` or the like.
    pub hides_primitives: bool,
}

impl Scope {
    pub fn path(&self, name: &str) -> Path {
        Path { module: self.module.clone(), submodule: self.submodule.clone(), name: name.into() }
    }

    pub fn primitive(&self, name: &str) -> String {
        if self.hides_primitives { format!("::core::primitive::{name}") } else { name.into() }
    }

    pub fn show(&self, shown: &Type) -> String {
        let applied = |name: String, argument: &Option<Box<Type>>| match argument {
            Some(argument) => format!("{name}<{}>", self.show(argument)),
            None => name,
        };
        match shown {
            Type::Primitive(name) => self.primitive(name),
            Type::Library(name, argument) => applied(format!("{TYPED}::{name}"), argument),
            Type::Count(count) => count.to_string(),
            Type::Array(element, length) => format!("[{}; {length}]", self.show(element)),
            Type::Generated(path, form) => applied(self.show_path(path), form),
            Type::Form => self.form.clone(),
            Type::Associated(name) => format!("{}::{name}", self.form),
        }
    }

    pub fn show_path(&self, path: &Path) -> String {
        let mut parts = Vec::new();
        if (&path.module, &path.submodule) != (&self.module, &self.submodule) {
            parts.extend(self.submodule.as_ref().map(|_| "super"));
            if path.module != self.module {
                parts.extend(["super", &path.module]);
            }
            parts.extend(path.submodule.as_deref());
        }
        parts.push(&path.name);
        parts.join("::")
    }
}

/// A user's text as Markdown that shows just that text: no code, link or HTML comes of it.
pub(super) fn escaped(line: &str) -> String {
    // More spaces would start a code block, which rustdoc would run as a test.
    let line = line.split_whitespace().collect::<Vec<_>>().join(" ");
    let mut text = String::new();
    for c in printable(&line).chars() {
        if "\\`*_[]<>#|~&".contains(c) {
            text.push('\\');
        }
        text.push(c);
    }
    text.replace("://", ":\\/\\/")
}

/// Documents the next item with the source's comments, or with `otherwise` if it has none.
pub(super) fn docs(text: &mut String, indent: &str, comments: &str, otherwise: &str) {
    if comments.trim().is_empty() {
        return put!(text, "{indent}/// {otherwise}");
    }
    for line in comments.trim().lines() {
        put!(text, "{}", format!("{indent}/// {}", escaped(line)).trim_end());
    }
}

/// Writes a module with this body.
pub(super) fn module(text: &mut String, name: &str, body: &str) {
    put!(text, "pub mod {name} {{");
    for line in body.trim().lines() {
        put!(text, "{}{line}", if line.is_empty() { "" } else { "    " });
    }
    put!(text, "}}");
}
