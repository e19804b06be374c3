//! `#include`s that were not embedded, which the driver has to find on disk.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clcheck_text::limits::{self, BYTES_PER_TOKEN, INCLUDE_DEPTH, INCLUDES, SOURCE_BYTES};
use clcheck_text::{Site, SourceText, files, words};

use super::Preprocessor;
use super::directive::Line;
use crate::diagnostic::Cause;
use crate::lex::{Buffer, Kind, Role, Token, sym};

/// Headers that come with clang. Some drivers, such as rusticl, find them.
const COMPILERS_HEADERS: [&str; 11] = [
    "float.h",
    "iso646.h",
    "limits.h",
    "opencl-c-base.h",
    "opencl-c.h",
    "stdalign.h",
    "stdarg.h",
    "stdbool.h",
    "stddef.h",
    "stdint.h",
    "stdnoreturn.h",
];

impl Preprocessor<'_> {
    pub(super) fn include(&mut self, line: &Line<'_>) {
        let operands = match line.operands.first() {
            Some(Token { kind: Kind::Word, .. }) => self.expand_all(line.operands),
            _ => line.operands.to_vec(),
        };
        let (Some(first), Some((name, quoted))) =
            (line.operands.first(), self.header_name(&operands))
        else {
            return self.invalid(line.name, "expected \"file\" or <file> after `#include`");
        };
        let site = Site::at(line.buffer.place(first.at..line.span.end));
        let Some(path) = self.find_header(&name, quoted) else {
            if COMPILERS_HEADERS.contains(&&*name)
                && self.ask(format!("__has_include(<{name}>)")).is_some()
            {
                self.out.undecided.push((format!("the header `{name}`"), site));
                return self.out.may_lack_names = true;
            }
            let message = format!("cannot find the header `{}`", words::shorten(&name, 200));
            return self.report(Cause::MissingHeader, message, site);
        };
        self.includes += 1;
        if self.files.len() > INCLUDE_DEPTH {
            return self.refuse(*first, limits::includes_too_deep());
        }
        if self.includes > INCLUDES {
            return self.refuse(*first, limits::too_many_includes());
        }
        let header = match self.load(&path) {
            Ok(header) => header,
            Err(cause) => {
                return self.report(
                    Cause::PastLimit,
                    format!("cannot read `{}`: {cause}", path.display()),
                    site,
                );
            }
        };
        if self.once.contains(&header.id()) {
            return;
        }
        if self.headers.insert(header.id()) {
            self.budget += header.source.as_str().len();
            self.out.tokens.reserve(header.tokens.len());
            self.out.headers.push((Arc::clone(&header), site));
        }
        // A header that is included again is mostly skipped by its guard, which costs little.
        let size = header.tokens.len() + header.source.as_str().len() / BYTES_PER_TOKEN;
        if self.spend(*first, size / 4) {
            self.enter(header);
        }
    }

    /// The name that `"file"` or `<file>` gives, and whether it is the first form.
    pub(super) fn header_name(&self, tokens: &[Token]) -> Option<(String, bool)> {
        let (first, rest) = tokens.split_first()?;
        if matches!(first.kind, Kind::Text) {
            return Some((self.text(first.sym).trim_matches('"').to_owned(), true));
        }
        let close =
            rest.iter().position(|token| token.sym == sym::GT).filter(|_| first.sym == sym::LT)?;
        let blank = |token: &Token| if token.flags & Token::SPACED != 0 { " " } else { "" };
        Some((
            rest[..close].iter().flat_map(|token| [blank(token), self.text(token.sym)]).collect(),
            false,
        ))
    }

    pub(super) fn find_header(&self, name: &str, quoted: bool) -> Option<PathBuf> {
        // The driver gets the source as a string, so only a header has a folder of its own.
        let includer = self.files.last().filter(|file| quoted && file.buffer.role == Role::Header);
        let includer = includer.and_then(|file| file.buffer.source.place(0..0));
        let beside = includer.as_ref().and_then(|place| Path::new(place.file().path()).parent());
        let root = Path::new(name).is_absolute().then_some(Path::new(""));
        let folders =
            beside.into_iter().chain(self.input.folders.iter().map(PathBuf::as_path)).chain(root);
        folders.map(|folder| folder.join(name)).find(|path| path.is_file())
    }

    fn load(&mut self, path: &Path) -> Result<Arc<Buffer>, String> {
        let identity = path.canonicalize().map_err(|error| error.to_string())?;
        if let Some(header) = self.input.headers.get(&identity) {
            return Ok(Arc::clone(header));
        }
        let file = files::read(&files::tidy(path)).map_err(|error| error.to_string())?;
        if self.input.buffers.size() + file.text().len() > SOURCE_BYTES {
            return Err(format!(
                "the program would be larger than the limit of {} MiB",
                SOURCE_BYTES >> 20
            ));
        }
        let header = self.input.buffers.add(&SourceText::of_file(&file), Role::Header, true);
        self.input.headers.insert(identity, Arc::clone(&header));
        Ok(header)
    }
}
