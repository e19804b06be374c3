//! Whether drivers take a program's build options, and what `-Werror` makes of its warnings.

use std::sync::Arc;

use clcheck_frontend::{Analysis, Cause};
use clcheck_profile::behaviour::Effect;
use clcheck_profile::{Profile, Support};
use clcheck_program::options::{self, BuildOption, OptionKind, Origin};
use clcheck_program::{Code, Version};
use clcheck_report::{Context, Impact, Kind, Problem, Words};
use clcheck_text::words;

use super::pragmas::unguarded_pragmas;
use super::{Checker, View, blocks};

/// A text that is no list of options has a mistake in each word; the first few make the point.
const MOST_PROBLEMS: usize = 10;

/// The doubtful code of which clang always warns.
const CLANG_WARNS: [Cause; 3] =
    [Cause::PointerTypes, Cause::DroppedQualifier, Cause::ExcessInitializer];
/// The doubtful code of which some versions of clang warn, or clang warns in some cases.
const CLANG_MAY_WARN: [Cause; 6] = [
    Cause::PointerAndInteger,
    Cause::DanglingLabel,
    Cause::UnnamedParameter,
    Cause::UnendedMember,
    Cause::EndsWithoutValue,
    Cause::IndexOutside,
];

#[derive(Debug)]
struct OptionProblem {
    spelling: String,
    flaw: Flaw,
    impact: Impact,
}

#[derive(Debug)]
enum Flaw {
    /// With what the reader of options says.
    Malformed(String),
    Unknown {
        meant: Option<String>,
        follows_definition: bool,
    },
    LowerCase,
    /// It comes after a `-cl-std` with this value.
    Conflicts(String),
    /// A driver may not take it. With the target's version, if that is older than the option.
    NotTaken(Origin, Option<Version>),
}

impl Kind for OptionProblem {
    fn class(&self) -> (Code, Impact) {
        (Code::BuildOption, self.impact)
    }

    fn words(&self, _: &Context) -> Words {
        let (spelling, is_certain) = (&self.spelling, self.impact == Impact::Breaks);
        let is = |predicate: &str| Words::new(format!("`{spelling}` {predicate}"));
        match &self.flaw {
            Flaw::Malformed(message) => Words::new(message),
            Flaw::Unknown { meant, follows_definition } => {
                let space = "a definition cannot portably hold a space; put it in the source";
                let help = meant.as_ref().map(|meant| format!("did you mean `{meant}`?"));
                let words = if is_certain {
                    is("is not a build option")
                } else {
                    is("is not a build option that clcheck knows")
                        .note("drivers refuse a build with an option that they do not know")
                };
                Words { help: help.or(follows_definition.then(|| space.into())), ..words }
            }
            Flaw::LowerCase => is("is refused by some drivers")
                .help(format!("write `{}`", spelling.to_uppercase().replace("-CL-STD", "-cl-std"))),
            Flaw::Conflicts(first) => {
                is(&format!("follows `-cl-std={first}`, and drivers differ on which counts"))
                    .help("give only one")
            }
            Flaw::NotTaken(origin, older) => {
                let owner = match origin {
                    Origin::Standard(from) => format!("OpenCL {from} and later"),
                    Origin::Vendors(names) => words::list(names.iter().map(drivers_of), "and"),
                    Origin::Linker => {
                        return is("is an option of clLinkProgram")
                            .help("most drivers refuse it in a build");
                    }
                };
                let refuses = if is_certain { "refuses it" } else { "may refuse it" };
                is(&format!("is an option of {owner}"))
                    .detail(older.map_or(refuses.into(), |version| format!("has OpenCL {version}")))
                    .help("leave it out, or pass it only to the drivers that take it")
            }
        }
    }
}

fn drivers_of(platform_word: &&str) -> String {
    match *platform_word {
        "rusticl" => "clang".into(),
        "Intel(R)" => "Intel's drivers".into(),
        vendor => format!("{vendor}'s drivers"),
    }
}

/// Code of which a target's compiler warns, or may, in a build with `-Werror`.
#[derive(Debug)]
struct FatalWarning {
    /// The lint for that code. A `double` constant may have none.
    lint: Option<Arc<dyn Kind>>,
    impact: Impact,
}

impl Kind for FatalWarning {
    fn class(&self) -> (Code, Impact) {
        (self.lint.as_ref().map_or(Code::NotAnalysed, |lint| lint.class().0), self.impact)
    }

    fn capability(&self) -> Option<&str> {
        self.lint.as_ref()?.capability()
    }

    fn cause(&self) -> Option<Cause> {
        self.lint.as_ref()?.cause()
    }

    fn words(&self, context: &Context) -> Words {
        let words = match &self.lint {
            Some(lint) => lint.words(context),
            None => Words::new(format!("{} has a `double` constant", context.program())),
        };
        let warns = if self.impact == Impact::Breaks { "warns" } else { "may warn" };
        words.detail(format!("{warns} of that, which `-Werror` makes fatal"))
    }
}

impl Checker {
    fn option_problem(&self, range: std::ops::Range<usize>, flaw: Flaw, impact: Impact) -> Problem {
        let spelling = words::shorten(&self.unit.options.as_str()[range.clone()], 80).into_owned();
        Problem::new(OptionProblem { spelling, flaw, impact }, self.unit.options.place(range))
    }

    /// What is wrong with the options on every target. `doubtful` is the impact of what only some
    /// drivers refuse.
    pub(super) fn option_problems(&self, doubtful: Impact) -> Vec<Problem> {
        let text = self.unit.options.as_str();
        if let Some((message, range)) = options::find_mistake(text) {
            return vec![self.option_problem(range, Flaw::Malformed(message), Impact::Breaks)];
        }
        let parsed = options::parse(text);
        let problem = |(index, option): (usize, &BuildOption)| {
            let before = parsed[..index].last();
            let flaw = match option.known {
                None => Flaw::Unknown {
                    meant: options::nearest(&option.value),
                    follows_definition: before.is_some_and(|own| own.kind == OptionKind::Define),
                },
                Some(known) if known.origin == Origin::Linker => {
                    Flaw::NotTaken(Origin::Linker, None)
                }
                Some(_) if option.kind == OptionKind::Std && option.value.contains(['c', 'l']) => {
                    Flaw::LowerCase
                }
                Some(_) => return None,
            };
            let is_certain = option.known.is_none() && options::is_refused_by_all(option, before);
            Some(self.option_problem(
                option.range.clone(),
                flaw,
                if is_certain { Impact::Breaks } else { doubtful },
            ))
        };
        let mut problems: Vec<_> = parsed.iter().enumerate().filter_map(problem).collect();
        problems.sort_by_key(|problem| !blocks(problem));
        problems.truncate(MOST_PROBLEMS);
        problems
    }

    /// What speaks against the options on one target.
    pub(super) fn option_problems_on(&self, profile: &Profile) -> Vec<Problem> {
        let mut problems = self.option_problems(Impact::Unknown);
        for option in options::parse(self.unit.options.as_str()) {
            // The language and the capabilities that options need are judged with the source's.
            let is_judged = matches!(option.kind, OptionKind::Std | OptionKind::Needs(_));
            let Some(known) = option.known.filter(|own| !is_judged && own.origin != Origin::Linker)
            else {
                continue;
            };
            let impact = match profile.takes_option(known) {
                Support::Yes => continue,
                Support::No => Impact::Breaks,
                _ => Impact::Unknown,
            };
            let older = profile
                .version
                .filter(|own| matches!(known.origin, Origin::Standard(from) if *own < from));
            problems.push(self.option_problem(
                option.range,
                Flaw::NotTaken(known.origin, older),
                impact,
            ));
        }
        problems
    }

    /// The first language, if a later `-cl-std` names another, with the problem for that.
    pub(super) fn conflicting_language(&self, impact: Impact) -> Option<(Version, Problem)> {
        let mut parsed = options::parse(self.unit.options.as_str()).into_iter();
        let first = parsed.find(|option| option.kind == OptionKind::Std)?;
        let language = Version::from_std(&first.value).filter(|first| Some(*first) != self.std)?;
        Some((
            language,
            self.option_problem(
                self.unit.std_option()?.range,
                Flaw::Conflicts(first.value),
                impact,
            ),
        ))
    }

    /// Under `-Werror`, what the target's compiler warns of stops the build.
    pub(super) fn apply_werror(
        &self,
        view: &View<'_>,
        analysis: &Analysis,
        problems: &mut Vec<Problem>,
    ) {
        let given = self.unit.options.as_str();
        if !options::warnings_are_errors(given) {
            return;
        }
        let demotes_doubles = analysis.has_double_constant
            && !options::has(given, OptionKind::SingleConstants)
            && view.profile.support("cl_khr_fp64") == Support::No;
        let is_clang = view.profile.behaviour(Effect::IsClang).is_some();
        problems.extend(unguarded_pragmas(view, analysis));
        for problem in problems.iter_mut() {
            let is_among =
                |causes: &[Cause]| problem.kind.cause().is_some_and(|own| causes.contains(&own));
            let warns =
                is_among(&CLANG_WARNS) || (demotes_doubles && is_among(&[Cause::DoubleLiteral]));
            let impact = if is_among(&[Cause::WarningDirective]) || (warns && is_clang) {
                Impact::Breaks
            } else if warns || is_among(&CLANG_MAY_WARN) || problem.code() == Code::UnguardedPragma
            {
                problem.impact().max(Impact::Unknown)
            } else {
                continue;
            };
            problem.kind = Arc::new(FatalWarning { lint: Some(Arc::clone(&problem.kind)), impact });
        }
        if demotes_doubles && problems.iter().all(|problem| problem.impact() <= Impact::Risk) {
            problems.push(FatalWarning { lint: None, impact: Impact::Unknown }.into());
        }
    }
}
