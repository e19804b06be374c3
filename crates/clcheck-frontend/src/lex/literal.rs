//! The values of numbers, characters and strings.

/// A numeric literal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Number {
    Integer {
        value: u64,
        decimal: bool,
        unsigned: bool,
        longs: u8,
    },
    /// The suffix is in lower case, or 0 for none.
    Real {
        value: f64,
        suffix: u8,
    },
}

pub(crate) fn number(spelling: &str) -> Option<Number> {
    let text = spelling.to_ascii_lowercase();
    let (radix, body) = match text.as_bytes() {
        [b'0', b'x', ..] => (16, &text[2..]),
        [b'0', b'b', ..] => (2, &text[2..]),
        _ => (10, &text[..]),
    };
    if body.contains(['.', if radix == 16 { 'p' } else { 'e' }]) {
        let suffix = body.bytes().last().filter(|last| b"fhl".contains(last));
        let digits = &body[..body.len() - usize::from(suffix.is_some())];
        let value = match radix {
            16 => hexadecimal_real(digits)?,
            10 => digits.parse().ok()?,
            _ => return None,
        };
        return Some(Number::Real { value, suffix: suffix.unwrap_or(0) });
    }
    let digits = body.trim_end_matches(['u', 'l']);
    let (unsigned, longs) = match &body[digits.len()..] {
        "" => (false, 0),
        "u" => (true, 0),
        "l" => (false, 1),
        "ul" | "lu" => (true, 1),
        "ll" => (false, 2),
        "ull" | "llu" => (true, 2),
        _ => return None,
    };
    let radix = if radix == 10 && digits.starts_with('0') { 8 } else { radix };
    let value = u64::from_str_radix(digits, radix).ok()?;
    Some(Number::Integer { value, decimal: radix == 10, unsigned, longs })
}

fn hexadecimal_real(text: &str) -> Option<f64> {
    let (mantissa, exponent) = text.split_once('p')?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let mut digits = whole.chars().chain(fraction.chars());
    let value =
        digits.try_fold(0.0, |value, digit| Some(value * 16.0 + f64::from(digit.to_digit(16)?)))?;
    Some(value * (exponent.parse::<f64>().ok()? - 4.0 * fraction.len() as f64).exp2())
}

/// What is wrong with a string or character literal.
#[derive(Clone, Copy)]
pub(crate) enum LiteralError {
    /// All compilers refuse the literal, for this reason.
    Invalid(&'static str),
    /// Only some compilers accept this construct.
    Foreign(&'static str),
}

/// What a character or an escape in a literal stands for.
enum Element {
    Character(char),
    /// A number in an escape.
    Code(u32),
}

/// Reads at most `most` digits, and gives their count and value.
fn digits(rest: &mut &str, radix: u32, most: usize) -> (usize, Option<u32>) {
    let count =
        rest.bytes().take(most).take_while(|&byte| char::from(byte).is_digit(radix)).count();
    let (digits, after) = rest.split_at(count);
    *rest = after;
    (count, u32::from_str_radix(digits, radix).ok())
}

/// Reads what follows a backslash.
fn escape(rest: &mut &str, is_wide: bool) -> Result<Element, LiteralError> {
    let code = |value: Option<u32>| match value {
        Some(value) if is_wide || value <= 0xff => Ok(Element::Code(value)),
        _ => Err(LiteralError::Invalid("an escape is too large for a character")),
    };
    let letter = rest.chars().next().unwrap_or('\\');
    if letter.is_digit(8) {
        return code(digits(rest, 8, 3).1);
    }
    *rest = rest.get(letter.len_utf8()..).unwrap_or_default();
    match letter {
        'x' | 'u' | 'o' | 'N' if rest.starts_with('{') => {
            Err(LiteralError::Foreign("an escape with braces"))
        }
        // Old compilers take these for the letter, and new compilers want the braces.
        'o' | 'N' => Err(LiteralError::Foreign("an escape `\\o` or `\\N`")),
        'x' => match digits(rest, 16, usize::MAX) {
            (0, _) => Err(LiteralError::Invalid("`\\x` needs a hexadecimal digit")),
            (_, value) => code(value),
        },
        'u' | 'U' => {
            let (wanted, message) = match letter {
                'u' => (4, "`\\u` needs 4 hexadecimal digits"),
                _ => (8, "`\\U` needs 8 hexadecimal digits"),
            };
            let (count, value) = digits(rest, 16, wanted);
            match value.and_then(char::from_u32) {
                _ if count < wanted => Err(LiteralError::Invalid(message)),
                Some(named @ ('$' | '@' | '`' | '\u{a0}'..)) => Ok(Element::Character(named)),
                _ => Err(LiteralError::Invalid(
                    "C99 does not let `\\u` or `\\U` name this character",
                )),
            }
        }
        _ => {
            let control = "abeEfnrtv".find(letter).map(|at| b"\x07\x08\x1b\x1b\x0c\n\r\t\x0b"[at]);
            Ok(Element::Character(control.map_or(letter, char::from)))
        }
    }
}

fn elements(spelling: &str) -> impl Iterator<Item = Result<Element, LiteralError>> {
    let quoted = spelling.trim_start_matches('L');
    let (mut rest, is_wide) = (&quoted[1..quoted.len() - 1], quoted.len() < spelling.len());
    std::iter::from_fn(move || {
        let first = rest.chars().next()?;
        rest = &rest[first.len_utf8()..];
        Some(if first == '\\' { escape(&mut rest, is_wide) } else { Ok(Element::Character(first)) })
    })
}

/// The worst defect of a string or character literal.
pub(crate) fn error(spelling: &str) -> Option<LiteralError> {
    let (is_character, is_wide) = (spelling.ends_with('\''), spelling.starts_with('L'));
    let mut foreign = None;
    for (index, element) in elements(spelling).enumerate() {
        match element {
            Err(invalid @ LiteralError::Invalid(_)) => return Some(invalid),
            Err(error) => foreign = Some(error),
            _ if !is_character => {}
            _ if is_wide && index > 0 => {
                foreign = Some(LiteralError::Foreign("a wide constant of several characters"))
            }
            // The replacement character stands for a byte of another encoding, which does fit.
            Ok(Element::Character('\u{80}'..='\u{fffc}' | '\u{fffe}'..)) if !is_wide => {
                return Some(LiteralError::Invalid("this character does not fit in a `char`"));
            }
            Ok(_) => {}
        }
    }
    foreign
}

/// The bytes between the quotes of a string or character literal.
pub(crate) fn unquote(spelling: &str) -> Vec<u8> {
    let mut bytes = Vec::new();
    for element in elements(spelling).flatten() {
        match element {
            Element::Character(own) => bytes.extend(own.encode_utf8(&mut [0; 4]).as_bytes()),
            Element::Code(code) => bytes.push(code as u8),
        }
    }
    bytes
}

/// The value of a character literal; `char` is signed in OpenCL C.
pub(crate) fn character(spelling: &str) -> i64 {
    if spelling.starts_with('L') {
        return match elements(spelling).flatten().last() {
            Some(Element::Character(own)) => u32::from(own).into(),
            Some(Element::Code(code)) => (code as i32).into(),
            None => 0,
        };
    }
    match unquote(spelling)[..] {
        [byte] => i64::from(byte as i8),
        ref bytes => {
            i64::from(bytes.iter().fold(0i32, |value, &byte| value << 8 | i32::from(byte)))
        }
    }
}
