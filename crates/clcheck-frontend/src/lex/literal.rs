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

/// The bytes between the quotes of a string or character literal.
pub(crate) fn unquote(spelling: &str) -> Vec<u8> {
    let inner = spelling.trim_start_matches('L').as_bytes();
    let mut rest = inner[1..inner.len() - 1].iter().copied().peekable();
    let mut bytes = Vec::new();
    while let Some(byte) = rest.next() {
        if byte != b'\\' {
            bytes.push(byte);
            continue;
        }
        let (radix, most, mut value) = match rest.next() {
            Some(b'x') => (16, usize::MAX, 0),
            Some(digit @ b'0'..=b'7') => (8, 2, u32::from(digit - b'0')),
            Some(letter) => {
                let index = b"abefnrtv".iter().position(|known| *known == letter);
                (
                    0,
                    0,
                    u32::from(index.map_or(letter, |index| b"\x07\x08\x1b\x0c\n\r\t\x0b"[index])),
                )
            }
            None => break,
        };
        for _ in 0..most {
            let Some(digit) = rest.peek().and_then(|&b| char::from(b).to_digit(radix)) else {
                break;
            };
            value = value.wrapping_mul(radix).wrapping_add(digit);
            rest.next();
        }
        bytes.push(value as u8);
    }
    bytes
}

/// The value of a character literal; `char` is signed in OpenCL C.
pub(crate) fn character(spelling: &str) -> i64 {
    match unquote(spelling)[..] {
        [byte] => i64::from(byte as i8),
        ref bytes => {
            i64::from(bytes.iter().fold(0i32, |value, &byte| value << 8 | i32::from(byte)))
        }
    }
}
