//! Whether drivers take a program's build options, and what `-Werror` makes of its warnings.

use clcheck_frontend::{Analysis, Cause};
use clcheck_program::options::{self, BuildOption, OptionKind, Origin};
use clcheck_program::{Code, Version};
use clcheck_text::{Site, words};

use super::{Checker, Objection, View, Weight};
use crate::{Finding, Level};
use clcheck_profile::behaviour::Effect;
use clcheck_profile::{Profile, Support};

/// A text that is no list of options has a mistake in each word; the first few make the point.
const MOST_FINDINGS: usize = 10;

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

impl Checker {
    fn option_finding(&self, option: &BuildOption, level: Level, predicate: &str) -> Finding {
        let spelling = words::shorten(&self.unit.options.as_str()[option.range.clone()], 80);
        Finding::new(Code::BuildOption, level, format!("`{spelling}` {predicate}"))
            .at(Site::at(self.unit.options.place(option.range.clone())))
    }

    /// What is wrong with the options on every target.
    pub(super) fn option_findings(&self) -> Vec<Finding> {
        let text = self.unit.options.as_str();
        if let Some((message, range)) = options::find_mistake(text) {
            let site = Site::at(self.unit.options.place(range));
            return vec![Finding::new(Code::BuildOption, Level::Error, message).at(site)];
        }
        let parsed = options::parse(text);
        let finding = |(index, option): (usize, &BuildOption)| match option.known {
            None => Some(self.unknown_option(option, parsed[..index].last())),
            Some(known) if known.origin == Origin::Linker => Some(
                self.option_finding(option, Level::Warning, "is an option of clLinkProgram")
                    .help("most drivers refuse it in a build"),
            ),
            Some(_) if option.kind == OptionKind::Std && option.value.contains(['c', 'l']) => Some(
                self.option_finding(option, Level::Warning, "is refused by some drivers")
                    .help(format!("write `-cl-std={}`", option.value.to_uppercase())),
            ),
            Some(_) => None,
        };
        let mut findings: Vec<_> = parsed.iter().enumerate().filter_map(finding).collect();
        findings.sort_by_key(|finding| std::cmp::Reverse(finding.level));
        findings.truncate(MOST_FINDINGS);
        findings
    }

    fn unknown_option(&self, option: &BuildOption, before: Option<&BuildOption>) -> Finding {
        let mut finding = if options::is_refused_by_all(option, before) {
            self.option_finding(option, Level::Error, "is not a build option")
        } else {
            self.option_finding(option, Level::Warning, "is not a build option that clcheck knows")
                .note("drivers refuse a build with an option that they do not know")
        };
        finding.help = match options::nearest(&option.value) {
            Some(meant) => Some(format!("did you mean `{meant}`?")),
            None if before.is_some_and(|before| before.kind == OptionKind::Define) => {
                Some("a definition cannot portably hold a space; put it in the source".into())
            }
            None => None,
        };
        finding
    }

    /// What speaks against the options on one target.
    pub(super) fn option_objections(&self, profile: &Profile) -> Vec<Objection> {
        let objection = |finding: Finding| {
            let is_certain = finding.level == Level::Error;
            Objection::new(if is_certain { Weight::Breaks } else { Weight::Unknown }, finding)
        };
        let mut objections: Vec<_> = self.option_findings().into_iter().map(objection).collect();
        for option in &options::parse(self.unit.options.as_str()) {
            // The language and the capabilities that options need are judged with the source's.
            let is_judged = matches!(option.kind, OptionKind::Std | OptionKind::Needs(_));
            let Some(known) = option.known.filter(|_| !is_judged) else { continue };
            let (level, detail) = match profile.takes_option(known) {
                Support::Yes => continue,
                Support::No => (Level::Error, "refuses it".to_owned()),
                _ => match (known.origin, profile.version) {
                    (Origin::Standard(from), Some(version)) if version < from => {
                        (Level::Warning, format!("has OpenCL {version}"))
                    }
                    _ => (Level::Warning, "may refuse it".to_owned()),
                },
            };
            let predicate = match known.origin {
                Origin::Standard(from) => format!("is an option of OpenCL {from} and later"),
                Origin::Vendors(names) => {
                    format!("is an option of {}", words::list(names.iter().map(drivers_of), "and"))
                }
                Origin::Linker => continue,
            };
            let finding = self
                .option_finding(option, level, &predicate)
                .help("leave it out, or pass it only to the drivers that take it");
            objections.push(objection(finding).with_detail(detail));
        }
        objections
    }

    /// The first language, if a later `-cl-std` names another, with the warning for that.
    pub(super) fn conflicting_language(&self) -> Option<(Version, Finding)> {
        let mut parsed = options::parse(self.unit.options.as_str()).into_iter();
        let first = parsed.find(|option| option.kind == OptionKind::Std)?;
        let language = Version::from_std(&first.value).filter(|first| Some(*first) != self.std)?;
        let predicate =
            format!("follows `-cl-std={}`, and drivers differ on which counts", first.value);
        let finding = self.option_finding(&self.unit.std_option()?, Level::Warning, &predicate);
        Some((language, finding.help("give only one")))
    }

    /// Under `-Werror`, what the target's compiler warns of stops the build.
    pub(super) fn apply_werror(
        &self,
        view: &View<'_>,
        analysis: &Analysis,
        objections: &mut Vec<Objection>,
    ) {
        let given = self.unit.options.as_str();
        if !options::warnings_are_errors(given) {
            return;
        }
        let demotes_doubles = analysis.has_double_constant
            && !options::has(given, OptionKind::SingleConstants)
            && view.profile.support("cl_khr_fp64") == Support::No;
        let is_clang = view.profile.behaviour(Effect::IsClang).is_some();
        for objection in objections.iter_mut() {
            let Some(cause) = objection.finding.cause else { continue };
            let warns =
                CLANG_WARNS.contains(&cause) || (cause == Cause::DoubleLiteral && demotes_doubles);
            if cause == Cause::WarningDirective || (warns && is_clang) {
                (objection.weight, objection.finding.level) = (Weight::Breaks, Level::Error);
                objection.detail = Some("warns of that, which `-Werror` makes fatal".into());
            } else if warns || CLANG_MAY_WARN.contains(&cause) {
                objection.weight = objection.weight.max(Weight::Unknown);
                objection.detail = Some("may warn of that, which `-Werror` makes fatal".into());
            }
        }
        let may_warn = |what: String, site: Site| {
            let mut objection =
                Objection::unknown(what, "may warn of that, which `-Werror` makes fatal");
            objection.finding.site = site;
            objection
        };
        for (name, site) in &analysis.pragmas {
            if name != "all" && view.profile.support(name) == Support::No {
                objections
                    .push(may_warn(format!("{name} is enabled where it is missing"), site.clone()));
            }
        }
        if demotes_doubles && objections.iter().all(|own| own.weight == Weight::Harmless) {
            let what = format!("`{}` has a `double` constant", self.unit.title());
            objections.push(may_warn(what, Site::default()));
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
