//! Reads `table.txt`. The table is part of the crate, so a mistake in it fails every test.

use clcheck_program::{Version, names};

use super::{Class, Meaning, Returns, Rule, SYNTAX, Table, Test, condition};
use crate::lex::Symbols;
use crate::types::{Image, Scalar, Space, Type};

pub(super) fn table(text: &'static str) -> Table {
    let syntax = vec![0; SYNTAX.split_ascii_whitespace().count()];
    let mut table = Table {
        rules: Vec::new(),
        names: Symbols::new(),
        entries: Vec::new(),
        syntax,
        options: Vec::new(),
    };
    for line in
        text.lines().map(str::trim_ascii).filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        assert!(table.add_row(line).is_some(), "bad row in the capability table: {line}");
    }
    table
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(' ').unwrap_or((text, ""))
}

impl Table {
    fn add_row(&mut self, line: &'static str) -> Option<()> {
        let (keyword, rest) = first_word(line);
        if keyword == "rule" {
            let (id, what) = rest.split_once(": ")?;
            self.rules.push(Rule { id, what, ..Rule::default() });
            return Some(());
        }
        let index = self.rules.len().checked_sub(1)? as u16;
        let rule = self.rules.last_mut()?;
        let (operand, names) = first_word(rest);
        match keyword {
            "needs" => rule.needs = condition::parse(rest),
            "instead" => rule.instead = Some(rest),
            "advisory" => rule.advisory = true,
            "unsure" => rule.unsure = true,
            "pragma" if rest == "always" => rule.pragma_before = Version::find("255.0"),
            "pragma" => rule.pragma_before = Some(Version::find(rest)?),
            "when" => rule.tests = rest.split(' ').map(test).collect::<Option<_>>()?,
            "option" => {
                rule.patterns.push(rest);
                self.options.push((rest, index));
            }
            "syntax" => {
                for word in rest.split(' ') {
                    self.syntax
                        [SYNTAX.split_ascii_whitespace().position(|known| known == word)?] = index;
                }
            }
            "call" => self.add_names(rest, None)?,
            "type" => self.add_names(names, Some(Meaning::Type(ty(operand)?)))?,
            "macro" | "const" => {
                let meaning = match operand {
                    "null" => Meaning::Null,
                    "string" => Meaning::String,
                    _ => Meaning::Constant {
                        ty: ty(operand)?,
                        value: None,
                        is_macro: keyword == "macro",
                    },
                };
                self.add_names(names, Some(meaning))?;
            }
            "fn" => {
                let (arity, names) = first_word(names);
                let (fewest, most) = arity.split_once('-').unwrap_or((arity, arity));
                let (returns, fewest, most) =
                    (returns(operand)?, fewest.parse().ok()?, most.parse().ok()?);
                self.add_names(names, Some(Meaning::Function { returns, fewest, most }))?;
            }
            _ => return None,
        }
        Some(())
    }

    /// Declares names, or without a meaning puts names that are already declared under this rule too.
    fn add_names(&mut self, patterns: &'static str, meaning: Option<Meaning>) -> Option<()> {
        let rule = self.rules.len() as u16 - 1;
        self.rules.last_mut()?.patterns.push(patterns);
        for name in names::expand(patterns) {
            let (mut name, mut meaning) = (name.as_str(), meaning);
            if let Some(Meaning::Constant { value, .. }) = &mut meaning
                && let Some((bare, number)) = name.split_once('=')
            {
                (name, *value) = (bare, Some(number.parse().ok()?));
            }
            let symbol = self.names.intern(name) as usize;
            if symbol >= self.entries.len() {
                self.entries.resize(symbol + 256, None);
            }
            match (&mut self.entries[symbol], meaning) {
                (Some((_, rules)), None) => rules.push(rule),
                (entry @ None, Some(meaning)) => *entry = Some((meaning, vec![rule])),
                _ => return None,
            }
        }
        Some(())
    }
}

fn scalar(name: &str) -> Option<Scalar> {
    match name {
        "bool" => Some(Scalar::Bool),
        "size" => Some(Scalar::Size),
        "ptrdiff" => Some(Scalar::PtrDiff),
        "literal" => Some(Scalar::Literal),
        _ => Scalar::named(name),
    }
}

fn space(name: &str) -> Option<Space> {
    match name {
        "global" => Some(Space::Global),
        "local" => Some(Space::Local),
        "private" => Some(Space::Private),
        "unqualified" => Some(Space::Unqualified),
        _ => None,
    }
}

fn ty(name: &str) -> Option<Type> {
    Some(match name {
        "void" => Type::Void,
        "unknown" => Type::Unknown,
        "opaque" => Type::Opaque,
        "sampler" => Type::Sampler,
        "image" => Type::Image(Image::Other),
        "image2d" => Type::Image(Image::TwoD),
        "image2d_array" => Type::Image(Image::TwoDArray),
        "image3d" => Type::Image(Image::ThreeD),
        "depth_image" => Type::Image(Image::Depth),
        _ => match name.strip_prefix("atomic:") {
            Some(value) => Type::Atomic(scalar(value)?),
            None => scalar(name)
                .map(|scalar| Type::Number(scalar, 1))
                .or_else(|| Type::numeric(name))?,
        },
    })
}

fn returns(word: &str) -> Option<Returns> {
    Some(match word.split_once(':').unwrap_or((word, "")) {
        ("same", _) => Returns::Same,
        ("element", _) => Returns::Element,
        ("test", _) => Returns::Test,
        ("select", _) => Returns::Select,
        ("first", _) => Returns::First,
        ("unsigned", _) => Returns::Unsigned,
        ("upsample", _) => Returns::Upsample,
        ("nan", _) => Returns::Nan,
        ("shuffle", _) => Returns::Shuffle,
        ("pointee", _) => Returns::Pointee,
        ("load", of) => Returns::Load(scalar(of)),
        ("shape", of) => Returns::Shape(scalar(of)?),
        ("texel", of) => Returns::Texel(scalar(of)?),
        ("pointer", into) => Returns::PointerInto(space(into)?),
        _ => Returns::Fixed(ty(word)?),
    })
}

fn test(word: &'static str) -> Option<Test> {
    Some(match word.split_once('=').unwrap_or((word, "")) {
        ("args", count) => Test::Arguments(count.parse().ok()?..=count.parse().ok()?),
        ("args>", count) => Test::Arguments(count.parse().ok()?..=usize::MAX),
        ("outside", function) => Test::Outside(function),
        ("fewest-args", _) => Test::FewestArguments,
        _ => {
            let (index, name) = word.split_once(':')?;
            Test::Argument(index.parse().ok()?, class(name)?)
        }
    })
}

fn class(name: &str) -> Option<Class> {
    Some(match name.split_once('-').unwrap_or((name, "")) {
        ("integer", _) => Class::Integer,
        ("scalar", _) => Class::Scalar,
        ("vector", _) => Class::Vector,
        ("char", _) => Class::IntegerBytes(1, 1),
        ("short", _) => Class::IntegerBytes(2, 2),
        ("narrow", _) => Class::IntegerBytes(1, 2),
        ("wide", _) => Class::Wide,
        ("to32", _) => Class::PointsToBytes(4),
        ("to64", _) => Class::PointsToBytes(8),
        ("to", value) => Class::PointsToAtomic(scalar(value)?),
        ("maybe", name) => Class::MaybeIn(space(name)?),
        _ => space(name).map(Class::In).or_else(|| ty(name).map(Class::Is))?,
    })
}
