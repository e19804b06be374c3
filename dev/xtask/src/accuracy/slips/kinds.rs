//! The kinds of slip: small mistakes of the sort that people make.

use fastrand::Rng;

use crate::accuracy::tokens::Token;

/// A place in a kernel where a slip might be made.
pub struct Spot<'a> {
    pub tokens: &'a [Token<'a>],
    pub index: usize,
}

/// How many tokens to replace, from the spot on, and with what.
type Edit = Option<(usize, String)>;
/// A name, and the edit at a spot if the kind applies there.
pub type Kind = (&'static str, fn(&Spot<'_>, &mut Rng) -> Edit);

const SCALARS: [&str; 10] =
    ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double"];
const SPACES: [&str; 4] = ["global", "local", "constant", "private"];
const KEYWORDS: &str = "if else for while do switch case default break continue return goto \
    sizeof void const static inline struct union enum typedef unsigned signed volatile restrict \
    kernel global local constant private read_only write_only define bool";
const MATH: &str = "sqrt rsqrt exp exp2 log log2 sin cos tan fabs floor ceil round pow fmin fmax \
    min max clamp mix dot length normalize mad fma atan2 native_sqrt native_exp native_sin abs";

impl Spot<'_> {
    /// The token this far from the spot; empty past either end.
    fn at(&self, offset: isize) -> &str {
        let token = self.index.checked_add_signed(offset).and_then(|at| self.tokens.get(at));
        token.map_or("", |token| token.text)
    }

    fn is(&self, texts: &[&str]) -> bool {
        texts.contains(&self.at(0).trim_start_matches("__"))
    }

    fn is_member(&self) -> bool {
        matches!(self.at(-1), "." | "->") && is_name(self.at(0))
    }

    fn is_call(&self) -> bool {
        is_name(self.at(0)) && self.at(1) == "(" && !self.at(0).starts_with("__")
    }

    fn is_variable(&self) -> bool {
        is_name(self.at(0)) && !self.is_member() && !self.is_call() && !is_type(self.at(-1))
    }

    fn starts_statement(&self) -> bool {
        matches!(self.at(-1), ";" | "{" | "}")
    }

    /// The number of tokens before the first of `ends` that is outside brackets, from `start` on.
    fn until(&self, start: isize, ends: &[&str]) -> Option<usize> {
        let mut depth = 0;
        for offset in start..start + 60 {
            match self.at(offset) {
                text if depth == 0 && ends.contains(&text) => return usize::try_from(offset).ok(),
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" if depth > 0 => depth -= 1,
                ")" | "]" | "}" | "#" | "" => return None,
                _ => {}
            }
        }
        None
    }

    fn text(&self, count: usize) -> String {
        let texts: Vec<&str> = self.tokens[self.index..][..count].iter().map(|t| t.text).collect();
        texts.join(" ")
    }

    /// The length of the declaration that starts here, with its `;`.
    fn declaration(&self) -> Option<usize> {
        if !self.starts_statement() || !is_type(self.at(0)) || self.at(2) == "(" {
            return None;
        }
        Some(self.until(0, &[";"])? + 1)
    }
}

/// The element and the width of a scalar or vector type.
fn split_type(text: &str) -> Option<(&str, &str)> {
    let element = text.trim_end_matches(|c: char| c.is_ascii_digit());
    SCALARS.contains(&element).then(|| text.split_at(element.len()))
}

fn is_type(text: &str) -> bool {
    split_type(text).is_some()
}

fn is_keyword(text: &str) -> bool {
    KEYWORDS.split_whitespace().any(|word| word == text.trim_start_matches("__"))
}

fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && !is_type(text)
        && !is_keyword(text)
}

fn is_float_literal(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit()) && text.contains('.')
}

/// Replaces the token at the spot, if the kind applies.
fn put(applies: bool, text: impl Into<String>) -> Edit {
    applies.then(|| (1, text.into()))
}

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

/// Drops, doubles or swaps a letter.
fn misspell(applies: bool, spot: &Spot<'_>, random: &mut Rng) -> Edit {
    if !applies {
        return None;
    }
    let mut letters: Vec<char> = spot.at(0).chars().collect();
    let at = random.usize(..letters.len());
    match random.u8(..3) {
        0 if at > 0 => drop(letters.remove(at)),
        1 if at > 1 => letters.swap(at - 1, at),
        _ => letters.insert(at, letters[at]),
    }
    Some((1, letters.into_iter().collect()))
}

pub const KINDS: &[Kind] = &[
    ("drop-token", |_, _| put(true, "")),
    ("double-token", |s, _| put(true, format!("{0} {0}", s.at(0)))),
    ("swap-tokens", |s, _| Some((2, format!("{} {}", s.at(1), s.at(0))))),
    ("drop-semicolon", |s, _| put(s.is(&[";"]), "")),
    ("drop-parenthesis", |s, _| put(s.is(&["(", ")"]), "")),
    ("drop-brace", |s, _| put(s.is(&["{", "}"]), "")),
    ("drop-bracket", |s, _| put(s.is(&["[", "]"]), "")),
    ("drop-comma", |s, _| put(s.is(&[","]), "")),
    ("wrong-punctuation", |s, r| put(s.is(&[",", ";", ":"]), pick(r, &[",", ";", ":", "."]))),
    ("misspell-variable", |s, r| misspell(s.is_variable(), s, r)),
    ("misspell-function", |s, r| misspell(s.is_call(), s, r)),
    ("misspell-member", |s, r| misspell(s.is_member(), s, r)),
    ("misspell-type", |s, r| misspell(is_type(s.at(0)), s, r)),
    ("misspell-keyword", |s, r| misspell(is_keyword(s.at(0)), s, r)),
    ("missing-label", |s, _| put(s.is(&["break", "continue"]), "goto done")),
    ("other-variable", |s, r| {
        let other = s.at(r.isize(-40..40));
        put(s.is_variable() && is_name(other), other)
    }),
    ("other-element", |s, r| {
        let (_, width) = split_type(s.at(0))?;
        put(true, format!("{}{width}", pick(r, &SCALARS)))
    }),
    ("other-width", |s, r| {
        let (element, _) = split_type(s.at(0))?;
        put(true, format!("{element}{}", pick(r, &["", "2", "3", "4", "8"])))
    }),
    ("other-conversion", |s, r| {
        let applies = s.at(0).starts_with("convert_") || s.at(0).starts_with("as_");
        put(applies, pick(r, &["convert_int", "convert_float4", "as_int2", "(float4)", ""]))
    }),
    ("int-for-float", |s, r| {
        let is_math = MATH.split_whitespace().any(|name| name == s.at(-2)) && s.at(-1) == "(";
        let argument = pick(r, &["2", "get_global_id(0)", "1u"]);
        if is_math { Some((s.until(1, &[",", ")"])?, argument.into())) } else { None }
    }),
    ("wrong-swizzle", |s, r| {
        let is_swizzle = s.at(-1) == "." && s.at(0).chars().all(|c| "xyzws0123".contains(c));
        put(is_swizzle, pick(r, &["w", "xy", "xx", "xyz", "s7", "xs1", "q", "hi", "xyzwx", "r"]))
    }),
    ("add-member", |s, _| put(s.is_variable(), format!("{}.x", s.at(0)))),
    ("add-index", |s, _| put(s.is_variable(), format!("{}[0]", s.at(0)))),
    ("drop-index", |s, _| {
        if s.is(&["["]) { Some((s.until(1, &["]"])? + 1, String::new())) } else { None }
    }),
    ("float-index", |s, _| put(s.is(&["["]), "[0.5f + ")),
    ("drop-argument", |s, _| {
        if s.is(&[","]) { Some((s.until(1, &[",", ")"])?, String::new())) } else { None }
    }),
    ("add-argument", |s, _| {
        put(s.is_call(), format!("{}(0, ", s.at(0))).map(|(_, text)| (2, text))
    }),
    (
        "drop-call",
        |s, _| {
            if s.is_call() { Some((s.until(2, &[")"])? + 1, s.at(0).into())) } else { None }
        },
    ),
    ("add-const", |s, _| {
        put(is_type(s.at(0)) && s.at(-1) != "const", format!("const {}", s.at(0)))
    }),
    ("add-space", |s, r| put(is_type(s.at(0)), format!("__{} {}", pick(r, &SPACES), s.at(0)))),
    ("other-space", |s, r| put(s.is(&SPACES), format!("__{}", pick(r, &SPACES)))),
    ("drop-space", |s, _| put(s.is(&SPACES), "")),
    ("integer-operator", |s, r| {
        let is_binary = is_name(s.at(-1)) || matches!(s.at(-1), ")" | "]");
        put(s.is(&["*", "/", "+", "-"]) && is_binary, pick(r, &["%", "&", "<<", "^", "|"]))
    }),
    ("assign-for-compare", |s, _| put(s.is(&["==", "<=", ">=", "!="]), "=")),
    ("dot-for-arrow", |s, _| put(s.is(&["->"]), ".")),
    ("arrow-for-dot", |s, _| put(s.is(&["."]) && is_name(s.at(1)), "->")),
    ("drop-star", |s, _| put(s.is(&["*"]) && !is_name(s.at(-1)) && s.at(-1) != ")", "")),
    ("drop-ampersand", |s, _| put(s.is(&["&"]) && matches!(s.at(-1), "(" | "," | "="), "")),
    ("add-star-or-ampersand", |s, r| {
        put(s.is_variable(), format!("{}{}", pick(r, &["*", "&"]), s.at(0)))
    }),
    ("other-access", |s, r| {
        put(s.is(&["read_only", "write_only"]), pick(r, &["read_only", "write_only", "read_write"]))
    }),
    ("other-image", |s, r| {
        put(s.is(&["image2d_t", "image3d_t"]), pick(r, &["image1d_t", "image3d_t", "sampler_t"]))
    }),
    ("redeclare", |s, _| put(true, format!("{} {}", s.text(s.declaration()?), s.at(0)))),
    ("drop-declaration", |s, _| Some((s.declaration()?, String::new()))),
    ("drop-type", |s, _| put(is_type(s.at(0)) && is_name(s.at(1)), "")),
    ("stray-statement", |s, r| {
        let stray = pick(r, &["break;", "continue;", "case 1:", "else", "return 1;", "return;"]);
        put(s.starts_statement() && is_name(s.at(0)), format!("{stray} {}", s.at(0)))
    }),
    ("other-result", |s, r| put(s.is(&["void"]), pick(r, &["int", "float4", ""]))),
    ("drop-suffix", |s, _| put(is_float_literal(s.at(0)), s.at(0).trim_end_matches(['f', 'F']))),
    ("drop-fraction", |s, r| {
        let whole = s.at(0).split('.').next()?;
        put(is_float_literal(s.at(0)), format!("{whole}{}", pick(r, &["", "f"])))
    }),
];
