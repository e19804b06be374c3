//! Reads build logs, and maps their positions back to the user's text.

mod edg;

use clcheck_frontend::Outline;
use clcheck_profile::Profile;
use clcheck_text::{Place, SourceText};

/// An error in a build log.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LogError {
    /// The driver's words.
    pub message: String,
    /// The token that it is about, where the log says and the position exists.
    pub place: Option<Place>,
    /// Where that token is spelt, if it came out of a macro and the log says.
    pub spelling: Option<Place>,
}

/// What a driver was given.
#[derive(Clone, Copy)]
pub struct Build<'a> {
    /// The source.
    pub source: &'a SourceText,
    /// Its `#line` directives and its headers on disk.
    pub outline: &'a Outline,
    /// Whether the driver's log counts lines as `#line` tells it to.
    pub honours_line: bool,
}

/// Whether a device's logs follow `#line`. NVIDIA's and Oclgrind's give the physical line.
pub fn honours_line(profile: &Profile) -> bool {
    !profile.has_platform("NVIDIA") && !profile.has_platform("Oclgrind")
}

/// A position as a log gives it.
#[derive(Clone, Copy)]
struct Spot<'a> {
    file: &'a str,
    line: usize,
    column: Column<'a>,
}

#[derive(Clone, Copy)]
enum Column<'a> {
    /// Counted in bytes from 1.
    Number(usize),
    /// The line as the log repeats it, without its indent, and an offset in that.
    InEcho(&'a str, usize),
}

/// The errors in a log, without warnings, notes and progress.
pub fn errors(log: &str, build: Build<'_>) -> Vec<LogError> {
    let mut errors: Vec<LogError> = Vec::new();
    let mut awaits_spelling = false;
    let mut lines = log.lines();
    while let Some(line) = lines.next().map(str::trim) {
        let wrapped = edg::error(line, lines.clone());
        let wrapped = wrapped.as_ref().map(|(spot, message)| (Some(*spot), None, message.as_str()));
        if let Some((spot, spelling, message)) = wrapped.or_else(|| error_line(line)) {
            let locate = |spot| build.locate(spot, message);
            let error = LogError {
                message: message.to_owned(),
                place: spot.and_then(locate),
                spelling: spelling.and_then(locate),
            };
            awaits_spelling = !errors.contains(&error);
            if awaits_spelling {
                errors.push(error);
            }
            if errors.len() == 100 {
                break;
            }
        } else if let Some((spot, rest)) = spot_at_start(line) {
            // The last of these notes is the innermost macro, where the token is written.
            awaits_spelling &= rest.starts_with(": note: expanded from");
            if awaits_spelling && let Some(error) = errors.last_mut() {
                error.spelling = build.locate(spot, &error.message).or(error.spelling.take());
            }
        }
    }
    errors
}

/// The token at a position that a driver gives apart from a log. The column counts bytes.
pub fn place(build: Build<'_>, file: &str, line: usize, column: usize) -> Option<Place> {
    build.locate(Spot { file, line, column: Column::Number(column) }, "")
}

/// The position, the spelling position and the message of a line that reports an error.
fn error_line(line: &str) -> Option<(Option<Spot<'_>>, Option<Spot<'_>>, &str)> {
    fn after_label(text: &str) -> Option<&str> {
        let labels = ["error:", "fatal error:", "Error:", "ptxas error   :", "ptxas fatal   :"];
        labels.iter().find_map(|label| text.strip_prefix(label)).map(str::trim)
    }
    let Some(rest) = after_label(line) else {
        let (spot, rest) = spot_at_start(line)?;
        return Some((Some(spot), None, after_label(rest.strip_prefix(':')?.trim_start())?));
    };
    // PoCL: `error: file:2:35 <Spelling=file:1:10>: message`
    let Some((spot, tail)) = spot_at_start(rest) else { return Some((None, None, rest)) };
    let (spelling, tail) = tail
        .strip_prefix(" <Spelling=")
        .and_then(spot_at_start)
        .map_or((None, tail), |(spot, tail)| (Some(spot), tail));
    Some((Some(spot), spelling, tail.trim_start_matches(['>', ':', ' '])))
}

/// Splits off the first `file:line:column` that is followed by `:`, `>` or ` <`.
fn spot_at_start(text: &str) -> Option<(Spot<'_>, &str)> {
    fn number(text: &str) -> Option<(usize, &str)> {
        let digits = text.strip_prefix(':')?;
        let (digits, rest) = digits.split_at(digits.bytes().take_while(u8::is_ascii_digit).count());
        Some((digits.parse().ok()?, rest))
    }
    text.match_indices(':').take(8).find_map(|(at, _)| {
        let (line, rest) = number(&text[at..])?;
        let (column, rest) = number(rest)?;
        let is_position =
            [": ", ">", " <"].iter().any(|end| rest.starts_with(end)) && !text[..at].contains(": ");
        is_position
            .then_some((Spot { file: &text[..at], line, column: Column::Number(column) }, rest))
    })
}

impl Build<'_> {
    fn locate(&self, spot: Spot<'_>, message: &str) -> Option<Place> {
        let leaf = |path: &str| path.rsplit(['/', '\\']).next().map(str::to_owned);
        let is_named = |header: &&std::sync::Arc<SourceText>| {
            header.place(0..0).is_some_and(|place| leaf(place.file().path()) == leaf(spot.file))
        };
        let marks = &self.outline.line_marks;
        let is_marked = marks.iter().any(|mark| mark.file.as_deref() == Some(spot.file));
        if !is_marked && let Some(header) = self.outline.headers.iter().find(is_named) {
            return token_at(header, spot.line, spot.column);
        }
        let is_drivers_own =
            [".h", ".hpp", ".inc", "<built-in>", "<command line>", "<scratch space>"]
                .iter()
                .any(|end| spot.file.ends_with(end));
        if is_drivers_own && !is_marked {
            return None;
        }
        if !self.honours_line && !is_marked {
            return token_at(self.source, spot.line, spot.column);
        }
        // `#line` can give several lines the same number. The token that the message quotes decides.
        let before_marks =
            !is_marked && marks.first().is_none_or(|first| spot.line < first.physical);
        let marked = marks.iter().enumerate().filter_map(|(index, mark)| {
            let physical = mark.physical.checked_add(spot.line.checked_sub(mark.presumed)?)?;
            let is_named = mark.file.as_deref().map_or(!is_marked, |file| file == spot.file);
            (is_named && marks.get(index + 1).is_none_or(|next| physical + 1 < next.physical))
                .then_some(physical)
        });
        let lines = before_marks.then_some(spot.line).into_iter().chain(marked);
        let mut places: Vec<Place> =
            lines.filter_map(|line| token_at(self.source, line, spot.column)).collect();
        if places.len() > 1 {
            places.retain(|place| {
                ['\'', '"']
                    .iter()
                    .any(|quote| message.contains(&format!("{quote}{}{quote}", place.text())))
            });
        }
        if places.len() == 1 { places.pop() } else { None }
    }
}

/// The word, or else the character, at a position.
fn token_at(source: &SourceText, line: usize, column: Column<'_>) -> Option<Place> {
    let (text, starts) = (source.as_str(), source.line_starts());
    let line_start = *starts.get(line.checked_sub(1)?)?;
    let whole = text.get(line_start..starts.get(line).copied().unwrap_or(text.len()))?;
    let offset = match column {
        Column::Number(number) => number.checked_sub(1)?,
        Column::InEcho(echo, offset) if echo == whole.trim() => edg::indent(whole) + offset,
        // The caret is under other text, so only the line is known.
        Column::InEcho(..) => edg::indent(whole.trim_end()),
    };
    let rest = whole.get(offset..)?;
    let start = line_start + offset;
    let word = rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len());
    let character =
        rest.chars().next().filter(|c| !matches!(c, '\n' | '\r')).map_or(0, char::len_utf8);
    source.place(start..start + word.max(character))
}
