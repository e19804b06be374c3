//! Text that is put together at compile time, where `format!` is not available.

const CAPACITY: usize = 2000;
const CUT: &str = " ...";

/// A message of bounded length. What does not fit is replaced by dots.
pub struct Message {
    bytes: [u8; CAPACITY],
    length: usize,
    is_cut: bool,
}

impl Message {
    pub(super) const fn new() -> Self {
        Self { bytes: [0; CAPACITY], length: 0, is_cut: false }
    }

    pub(super) const fn text(&mut self, text: &str) -> &mut Self {
        self.push(text.as_bytes())
    }

    pub(super) const fn code(&mut self, name: &str) -> &mut Self {
        self.text("`").text(name).text("`")
    }

    pub(super) const fn number(&mut self, mut number: usize) -> &mut Self {
        let mut digits = [0; 20];
        let mut first = digits.len();
        loop {
            first -= 1;
            digits[first] = b'0' + (number % 10) as u8;
            number /= 10;
            if number == 0 {
                return self.push(digits.split_at(first).1);
            }
        }
    }

    /// Adds a piece whole or not at all, so that no character is split.
    const fn push(&mut self, mut piece: &[u8]) -> &mut Self {
        if self.is_cut {
            return self;
        }
        if self.length + piece.len() + CUT.len() > CAPACITY {
            self.is_cut = true;
            piece = CUT.as_bytes();
        }
        let free = self.bytes.split_at_mut(self.length).1;
        free.split_at_mut(piece.len()).0.copy_from_slice(piece);
        self.length += piece.len();
        self
    }

    /// The text so far.
    pub const fn as_str(&self) -> &str {
        match str::from_utf8(self.bytes.split_at(self.length).0) {
            Ok(text) => text,
            Err(_) => panic!("only whole strings and digits are added"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_written_in_full() {
        for number in [0, 9, 10, 4096, usize::MAX] {
            assert_eq!(Message::new().number(number).as_str(), number.to_string());
        }
    }

    #[test]
    fn a_long_message_is_cut_between_characters() {
        let mut message = Message::new();
        for _ in 0..CAPACITY {
            message.text("重");
        }
        assert_eq!(message.text("x").as_str(), "重".repeat(665) + " ...");
    }
}
