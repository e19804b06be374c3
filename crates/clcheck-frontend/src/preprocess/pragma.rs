//! `#pragma` and `_Pragma`.

use super::{ExtensionPragma, MacroSlot, Preprocessor};
use crate::diagnostic::Cause;
use crate::lex::{Kind, Token, literal, sym, tokenize};
use crate::tokens::TokenId;

impl Preprocessor<'_> {
    pub(super) fn pragma(&mut self, operands: &[Token]) {
        self.trace_pragma(operands);
        let symbols = &self.input.buffers.symbols;
        let words: Vec<&str> =
            operands.iter().take(8).map(|token| symbols.text(token.sym)).collect();
        if matches!(words[..], ["pack", ..] | [_, "FP_CONTRACT", _] | ["clang", "fp", ..]) {
            self.out.kept_pragmas.push((TokenId(self.out.tokens.len() as u32), words.join(" ")));
        }
        match words[..] {
            ["OPENCL", "EXTENSION", name, ":", state @ ("enable" | "disable"), ..] => {
                let pragma = ExtensionPragma {
                    name: name.to_owned(),
                    enable: state == "enable",
                    index: self.out.tokens.len(),
                    token: operands[2],
                };
                self.out.pragmas.push(pragma);
            }
            ["once"] => self.once.extend(self.files.last().map(|file| file.buffer.id())),
            ["pack", ..] => self.out.packing.obey(self.out.tokens.len(), &words[1..]),
            // Apple's spellings of `pack` are not followed.
            ["options", "align", ..] | ["align", "=", ..] => {
                self.out.packing.obey(self.out.tokens.len(), &[]);
            }
            [action @ ("push_macro" | "pop_macro"), "(", name, ")"] => {
                let (push, name) = (action == "push_macro", name.trim_matches('"').to_owned());
                let name = self.input.buffers.symbols.intern(&name);
                if push {
                    let slot = self.lookup(name).map_or(MacroSlot::Plain, MacroSlot::Defined);
                    self.saved.entry(name).or_default().push(slot);
                } else if let Some(slot) = self.saved.get_mut(&name).and_then(Vec::pop) {
                    self.set_macro(name, slot);
                }
            }
            ["GCC", "error", ..] => {
                let text: String = words[2..].concat();
                let message =
                    format!("#pragma GCC error {}", clcheck_text::words::shorten(&text, 200));
                self.report(Cause::LiveError, message, self.site(operands[1]));
            }
            // Compilers read the strings of the pragmas that they know.
            ["message", ..] | ["GCC", "warning", ..] | ["GCC" | "clang", "diagnostic", ..] => {
                for text in operands.iter().filter(|token| matches!(token.kind, Kind::Text)) {
                    self.check_literal(*text);
                }
            }
            _ => {}
        }
    }

    pub(super) fn pragma_operator(&mut self, operator: Token) {
        let (open, text, close) =
            (self.next_expanded(), self.next_expanded(), self.next_expanded());
        if open.sym != sym::L_PAREN || !matches!(text.kind, Kind::Text) || close.sym != sym::R_PAREN
        {
            return self.invalid(operator, "`_Pragma` takes one string in parentheses");
        }
        let content = String::from_utf8_lossy(&literal::unquote(self.text(text.sym))).into_owned();
        if !self.spend(operator, content.len()) {
            return;
        }
        let (mut operands, _) = tokenize(&content, 0, &mut self.input.buffers.symbols);
        for operand in &mut operands {
            (operand.at, operand.expansion) = (text.at, text.expansion);
        }
        self.pragma(&operands);
    }
}
