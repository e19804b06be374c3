//! What a compiler said of an input.

use std::fmt;

use clcheck_device::workers::KernelFigures;

/// A line of the input, or of a header.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Line {
    /// The header's name without its folder; empty for the input itself.
    pub header: String,
    pub number: usize,
}

impl Line {
    pub fn new(path: &str, number: usize) -> Self {
        let name = path.rsplit('/').next().unwrap_or(path);
        // Compilers make up a name for the input, and hashcat names its `.cl` headers `inc_*`.
        let is_header = name.ends_with(".h") || name.starts_with("inc_");
        Self { header: if is_header { name.to_owned() } else { String::new() }, number }
    }

    /// The first `PATH:LINE:COLUMN` in a line of a log.
    fn find(text: &str) -> Option<Self> {
        let parts: Vec<&str> = text.split(':').collect();
        parts.windows(3).find_map(|parts| {
            let number = parts[1].parse().ok()?;
            parts[2].starts_with(|c: char| c.is_ascii_digit()).then(|| Self::new(parts[0], number))
        })
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.header, self.number)
    }
}

#[derive(Clone, Debug)]
pub struct LogError {
    /// A linker names no line.
    pub line: Option<Line>,
    pub message: String,
}

impl fmt::Display for LogError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.line {
            Some(line) => write!(f, "{line} {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Answer {
    /// Empty if it builds.
    pub errors: Vec<LogError>,
    /// Only drivers give these.
    pub kernels: Vec<KernelFigures>,
}

impl Answer {
    /// Reads the log of a build that failed.
    pub fn refusal(log: &str) -> Self {
        let mut errors = Vec::new();
        for text in log.lines() {
            if let Some((_, message)) = text.split_once("error: ") {
                errors.push(LogError { line: Line::find(text), message: message.to_owned() });
            }
        }
        if errors.is_empty() {
            let words: Vec<&str> = log.split_whitespace().take(40).collect();
            errors.push(LogError { line: None, message: format!("refused: {}", words.join(" ")) });
        }
        Self { errors, kernels: Vec::new() }
    }

    pub fn builds(&self) -> bool {
        self.errors.is_empty()
    }

    pub fn error_on(&self, line: &Line) -> Option<&LogError> {
        self.errors.iter().find(|error| error.line.as_ref() == Some(line))
    }
}
