//! What was found, in words and as data.

use clcheck_discover::{Found, Kind};
use clcheck_program::Code;
use clcheck_report::{
    Context, Impact, Need, Problem, ProgramReport, Reason, Report, Verdict, Words, format,
};
use clcheck_rust::skim::HOLE;
use clcheck_text::words::{self, few, first, printable};
use clcheck_text::{Place, Site};
use serde_json::{Value, json};

use super::next::Step;
use crate::terminal;

/// A longer list ends with a count.
const MOST_NAMED: usize = 6;
/// The width of the labels, with their indent.
const MARGIN: usize = 10;

/// A label, and the text that reads on from it.
type Fact = (&'static str, String);

fn names(noun: &str, items: &[String]) -> Option<String> {
    let quoted: Vec<String> = items.iter().map(|name| format!("`{name}`")).collect();
    let plural = if items.len() == 1 { "" } else { "s" };
    (!items.is_empty())
        .then(|| format!("the {noun}{plural} {}", first(&quoted, 2 * MOST_NAMED, "and")))
}

/// Why something is not a whole program.
pub fn shortcoming(found: &Found) -> Option<Fact> {
    let lacks = &found.lacks;
    match found.kind {
        Kind::Whole => None,
        Kind::Doubtful => Some((
            "fails",
            format!(
                "as it stands, at {}; that is a mistake unless the application changes the text or the options",
                found.doubt.as_ref()?
            ),
        )),
        Kind::Fragment => {
            let groups =
                [("macro", &lacks.macros), ("name", &lacks.names), ("header", &lacks.headers)];
            let groups: Vec<String> =
                groups.iter().filter_map(|(noun, items)| names(noun, items)).collect();
            Some(("lacks", groups.join("; ")))
        }
        Kind::Template if found.holes.is_empty() => {
            Some(("is", "only a part of some source that is put together at run time".into()))
        }
        Kind::Template => {
            Some(("is", format!("a template with {} filled in later", few(&found.holes, "and"))))
        }
    }
}

/// A reason in few letters: `no fp64`, `local memory`.
pub fn brief(reason: &Reason) -> String {
    const PREFIXES: [&str; 6] =
        ["cl_khr_", "__opencl_c_", "cles_khr_", "cl_", "CL_FP_", "CL_DEVICE_"];
    match reason {
        Reason::Capability(name) => {
            match PREFIXES.iter().find_map(|prefix| name.strip_prefix(prefix)) {
                Some(bare) => format!("no {bare}"),
                None => name.replace('_', " "),
            }
        }
        Reason::Language(_) => format!("no {reason}"),
        Reason::Limit(limit) => limit.key().replace('_', " "),
        Reason::Other(Code::LanguageVersion) => "older OpenCL C".into(),
        Reason::Other(Code::ErrorDirective) => "an #error".into(),
        Reason::Other(code) => code.as_str().replace('-', " "),
    }
}

/// What stands in a device's way, to go before `on` and its name.
fn obstacle(reason: &Reason) -> String {
    match reason {
        Reason::Limit(_) => format!("over the limit of {}", brief(reason)),
        _ => brief(reason),
    }
}

/// Kernels that were found, with what is known of them.
#[derive(Debug)]
struct Undeclared(Vec<Fact>);

impl clcheck_report::Kind for Undeclared {
    fn class(&self) -> (Code, Impact) {
        (Code::NotAnalysed, Impact::None)
    }

    fn words(&self, context: &Context) -> Words {
        let title = context.unit.map_or("", |unit| unit.name());
        Words::new(format!("{title} has kernels that are not declared, so they were not checked"))
            .notes(self.0.iter().map(|(label, text)| format!("it {label} {text}")))
    }
}

/// One thing found, with what the analysis made of it.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub found: &'a Found,
    pub program: &'a ProgramReport,
    pub report: &'a Report,
}

impl Subject<'_> {
    /// The needs that hold however the application completes it.
    fn needs(&self) -> Vec<&Need> {
        // A gap may hold a qualifier that changes what the rest of its line means.
        let follows_hole = |place: &Place| {
            let before = place.file().text()[..place.range().start].rsplit('\n').next();
            self.found.holes.iter().any(|hole| before.is_some_and(|line| line.contains(hole)))
        };
        let is_firm = |need: &&Need| {
            self.found.has_firm_needs && !need.site.place.as_ref().is_some_and(follows_hole)
        };
        self.program.needs.capabilities.iter().filter(is_firm).collect()
    }

    /// A need with its first use. One that its language lacks asks for a later language too.
    fn need_in_words(&self, need: &Need) -> String {
        let is_too_new = self.program.needs.too_new().any(|own| own.site.place == need.site.place);
        let language = if is_too_new { " with a later `-cl-std`" } else { "" };
        format!("{}{language}{}", need.alternatives.join(" or "), self.in_brackets(&need.site))
    }

    pub fn facts(&self) -> Vec<Fact> {
        let (found, mut facts) = (self.found, Vec::new());
        if !found.joins.is_empty() {
            facts.push(("takes", format!("definitions from {}", few(&found.joins, "and"))));
        }
        facts.extend(shortcoming(found));
        let std = self.program.unit.std().map(|std| format!("OpenCL C {std}"));
        let int64 = self.program.needs.int64.as_ref().filter(|_| found.kind == Kind::Whole);
        let needs: Vec<String> = std
            .into_iter()
            .chain(self.needs().into_iter().map(|need| self.need_in_words(need)))
            .chain(int64.map(|site| format!("64-bit integers{}", self.in_brackets(site))))
            .collect();
        match (self.program.needs.is_complete && found.kind == Kind::Whole, needs.is_empty()) {
            (true, true) => facts.push(("needs", "no extension or feature".into())),
            (true, false) => facts.push(("needs", words::list(needs, "and"))),
            (false, true) => {}
            (false, false) => {
                facts.push(("needs", format!("at least {}", words::list(needs, "and"))))
            }
        }
        if found.kind == Kind::Whole {
            facts.push(("fits", self.fit()));
        }
        if found.kind != Kind::Template {
            facts.extend(
                names("macro", &found.switches)
                    .map(|macros| ("tests", format!("{macros}, taken here to be undefined"))),
            );
        }
        facts
    }

    /// `9 of 11; no fp64 on apple-m1 and mali-g610`.
    fn fit(&self) -> String {
        let outcomes = &self.program.outcomes;
        let mut groups: Vec<(String, Vec<String>)> = Vec::new();
        for outcome in outcomes.iter().filter(|outcome| !outcome.verdict.is_support()) {
            let reasons: Vec<String> = outcome.reasons.iter().map(obstacle).collect();
            let reason = match outcome.verdict {
                Verdict::Unknown => "undecided".to_owned(),
                _ => reasons.join(", "),
            };
            let id = self.report.targets[outcome.target].id().to_owned();
            match groups.iter_mut().find(|(known, _)| *known == reason) {
                Some((_, ids)) => ids.push(id),
                None => groups.push((reason, vec![id])),
            }
        }
        let fitting = outcomes.iter().filter(|outcome| outcome.verdict.is_support()).count();
        let head = if outcomes.iter().any(|outcome| outcome.verdict == Verdict::Unknown) {
            format!("at least {fitting} of {}", outcomes.len())
        } else {
            format!("{fitting} of {}", outcomes.len())
        };
        let others =
            groups.iter().map(|(reason, ids)| format!("; {reason} on {}", first(ids, 3, "and")));
        head + &others.collect::<String>()
    }

    /// A note for the tools that show findings beside the source.
    pub fn problem(&self) -> Problem {
        Problem::new(Undeclared(self.facts()), self.program.place()).of(&self.program.unit)
    }

    /// A place to go after a need, if it is known.
    fn in_brackets(&self, site: &Site) -> String {
        site.place
            .as_ref()
            .map(|own| format!(" ({})", own.shown_from(&self.report.root)))
            .unwrap_or_default()
    }

    pub fn json(&self) -> Value {
        let (found, place) = (self.found, self.program.place());
        let kind = match found.kind {
            Kind::Whole => "whole",
            Kind::Doubtful => "doubtful",
            Kind::Fragment => "fragment",
            Kind::Template => "template",
        };
        json!({
            "package": found.package,
            "name": found.declaration.outer.name,
            "kind": kind,
            "file": place.as_ref().map(|place| place.file().path_from(&self.report.root)),
            "line": place.as_ref().map(|place| place.start().line),
            "in_tests": found.is_test,
            "kernels": found.kernels.iter().map(|name| name.replace(HOLE, "{}")).collect::<Value>(),
            "joins": found.joins,
            "needs": self.needs().iter().map(|need| need.alternatives.clone()).collect::<Value>(),
            "lacks": { "macros": found.lacks.macros, "names": found.lacks.names, "headers": found.lacks.headers },
            "holes": found.holes,
            "switches": found.switches,
            "doubt": found.doubt,
            "results": format::json::results(self.program, self.report),
        })
    }
}

/// A block for each subject. Those with the same facts share one, as do the templates of which
/// nothing more is known.
pub fn blocks(subjects: &[Subject<'_>]) -> Vec<String> {
    let is_bare =
        |subject: &Subject<'_>| subject.found.kind == Kind::Template && subject.needs().is_empty();
    let shares_templates = subjects.iter().filter(|subject| is_bare(subject)).count() > 3;
    let mut groups: Vec<(Vec<Fact>, Vec<String>)> = Vec::new();
    for subject in subjects {
        let facts = match shares_templates && is_bare(subject) {
            true => vec![(
                "is",
                "filled in or put together at run time, so it cannot be judged here".into(),
            )],
            false => subject.facts(),
        };
        match groups.iter_mut().find(|(known, _)| *known == facts) {
            Some((_, titles)) => titles.push(subject.found.title.clone()),
            None => groups.push((facts, vec![subject.found.title.clone()])),
        }
    }
    let block = |(facts, titles): (Vec<Fact>, Vec<String>)| {
        let shown = if titles.len() > MOST_NAMED + 1 { MOST_NAMED } else { titles.len() };
        let mut text: String =
            titles[..shown].iter().map(|title| printable(title).into_owned() + "\n").collect();
        if shown < titles.len() {
            text += &format!("and {} more, each of which\n", titles.len() - shown);
        }
        for (label, fact) in facts {
            text +=
                &format!("  {label:0$}{1}", MARGIN - 2, terminal::wrap(&fact, MARGIN).trim_start());
        }
        text
    };
    groups.into_iter().map(block).collect()
}

/// Each step as a sentence and an indented command.
pub fn steps(steps: &[Step]) -> String {
    let step = |Step { command, purpose, remark }: &Step| {
        let sentence = format!("To {purpose}, run this. {}", remark.unwrap_or_default());
        format!("\n{}\n    {}\n", terminal::wrap(sentence.trim_end(), 0), printable(command))
    };
    steps.iter().map(step).collect()
}
