//! Reads a program as one target's compiler would, and shares the result between targets.

use std::sync::Arc;

use clcheck_program::options::{self, OptionKind};
use clcheck_program::{Code, Unit, Version};
use clcheck_text::{Place, Site, SourceText, words};

use crate::lex::{Buffers, Token};
use crate::library::{self, Rule};
use crate::limit::Limit;
use crate::parse::{Dialect, Observations, Trigger, parse};
use crate::preprocess::{Extent, Fault, Input, LineMark, Preprocessed, preprocess};
use crate::target::{ADDRESS_BITS, NoTarget, Target};

/// The first use of a rule.
pub struct Use {
    /// The rule.
    pub rule: &'static Rule,
    /// Where.
    pub site: Site,
    /// The token that meets the rule.
    pub spelling: String,
    /// The extensions that pragmas have enabled by then.
    pub enabled: Vec<String>,
}

/// Something that some drivers refuse.
pub struct Hazard {
    /// What it is about.
    pub code: Code,
    /// Which targets it fails on.
    pub trigger: Trigger,
    /// One sentence.
    pub message: String,
    /// What to do.
    pub help: &'static str,
    /// Where.
    pub site: Site,
    /// How many more places have the same.
    pub repeats: usize,
}

/// Something that was not understood.
pub struct Gap {
    /// One sentence.
    pub message: String,
    /// Where.
    pub site: Site,
    /// The name, if it is not declared.
    pub name: Option<String>,
    /// The guard of a dead branch in which that name occurs.
    pub guard: Option<Place>,
}

/// How much of a limit a kernel uses.
pub struct Demand {
    /// What is limited.
    pub limit: Limit,
    amount: u64,
    addresses: u64,
    /// The kernel that makes the demand.
    pub kernel: String,
    /// Where.
    pub site: Site,
}

impl Demand {
    /// The amount on a device with this address width, which is 64 if unknown.
    pub fn amount(&self, address_bits: Option<u64>) -> u64 {
        self.amount.saturating_add(self.addresses * (address_bits.unwrap_or(64) / 8).min(8))
    }
}

/// What a driver's answer has to be read against.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Outline {
    /// Each kernel, with where its name is written.
    pub kernels: Vec<(String, Site)>,
    /// The live `#line` directives.
    pub line_marks: Vec<LineMark>,
    /// The headers that the driver reads from disk.
    pub headers: Vec<Arc<SourceText>>,
    /// Whether the driver may read files that are not among `headers`.
    pub has_unknown_inputs: bool,
}

/// A program as it reads under some macros. Whether a device can run it is decided later.
#[derive(Default)]
pub struct Analysis {
    /// All that it asked of the target, with the answers.
    pub reads: Vec<(String, Option<i64>)>,
    /// The rules that it meets.
    pub uses: Vec<Use>,
    /// What some drivers refuse.
    pub hazards: Vec<Hazard>,
    /// What stops every build.
    pub faults: Vec<Fault>,
    /// What was not understood.
    pub gaps: Vec<Gap>,
    /// What its kernels use of each limit.
    pub demands: Vec<Demand>,
    /// Each extension that a pragma enables.
    pub pragmas: Vec<(String, Site)>,
    /// What a driver's answer has to be read against.
    pub outline: Arc<Outline>,
}

/// Reads one program for any number of targets.
pub struct Analyser {
    unit: Unit,
    input: Input,
    done: Vec<((Version, Extent), Arc<Analysis>)>,
}

impl Analyser {
    /// Lexes a program.
    pub fn new(unit: &Unit) -> Self {
        Self { unit: unit.clone(), input: Input::new(unit), done: Vec::new() }
    }

    /// Reuses an earlier analysis if this target gives the same answers to all that it asked.
    pub fn analyse(
        &mut self,
        language: Version,
        target: &dyn Target,
        extent: Extent,
    ) -> Arc<Analysis> {
        // Apart from macros, the front end only tells the languages before 2.0 from the rest.
        let language = language.clamp(Version::V1_2, Version::V2_0);
        let agrees = |earlier: &Analysis| {
            earlier.reads.iter().all(|(name, value)| target.macro_value(name) == *value)
        };
        if let Some((_, earlier)) = self
            .done
            .iter()
            .find(|(known, earlier)| *known == (language, extent) && agrees(earlier))
        {
            return Arc::clone(earlier);
        }
        let analysis = Arc::new(self.read(language, target, extent));
        self.done.push(((language, extent), Arc::clone(&analysis)));
        analysis
    }

    fn read(&mut self, language: Version, target: &dyn Target, extent: Extent) -> Analysis {
        let mut analysis = Analysis::default();
        let flags = self.read_options(&mut analysis);
        if let Some(std) = self.unit.std_option().filter(|std| options::is_cxx(&std.value)) {
            let site = Site::at(self.unit.options.place(std.range));
            analysis.gaps.push(Gap {
                message: "clcheck does not read C++ for OpenCL".into(),
                site,
                name: None,
                guard: None,
            });
            analysis.outline = Arc::new(Outline { has_unknown_inputs: true, ..Outline::default() });
            return analysis;
        }
        let mut text = preprocess(&mut self.input, language, target, extent);
        analysis.reads = std::mem::take(&mut text.reads);
        analysis.faults.append(&mut text.faults);
        if extent == Extent::Directives
            || analysis.faults.iter().any(|fault| fault.code == Code::CannotCheck)
        {
            return analysis;
        }
        text.tokens.push(Token {
            sym: Token::END.sym,
            kind: Token::END.kind,
            ..*text.tokens.last().unwrap_or(&Token::END)
        });
        let address_bits = target.macro_value(ADDRESS_BITS);
        let dialect = Dialect {
            language,
            address_bytes: if address_bits == Some(32) { 4 } else { 8 },
            single_constants: flags.iter().any(|flag| flag == "-cl-single-precision-constant"),
            packing: &text.packing,
        };
        let seen = parse(&text.tokens, &self.input.buffers.symbols, dialect);
        if seen.reads_address_width {
            analysis.reads.push((ADDRESS_BITS.into(), address_bits));
        }
        Locator { text: &text, buffers: &self.input.buffers }.fill(&mut analysis, seen);
        analysis
    }

    /// Notes what the options need and what is wrong with the input. Returns the plain flags.
    fn read_options(&self, analysis: &mut Analysis) -> Vec<String> {
        let options = &self.unit.options;
        let mut invalid = |message, place| {
            analysis.faults.push(Fault {
                code: Code::InvalidSource,
                message,
                site: Site::at(place),
            })
        };
        if let Some((message, range)) = options::find_mistake(options.as_str()) {
            invalid(message, options.place(range));
        }
        if self.unit.source.is_blank() {
            invalid(format!("the source of `{}` is empty", self.unit.name()), None);
        }
        let flags = options::parse(options.as_str())
            .into_iter()
            .filter(|option| option.kind == OptionKind::Flag);
        let flags: Vec<_> = flags.collect();
        for flag in &flags {
            analysis.uses.extend(library::option_rule(&flag.value).map(|rule| Use {
                rule: &library::rules()[usize::from(rule)],
                site: Site::at(options.place(flag.range.clone())),
                spelling: flag.value.clone(),
                enabled: Vec::new(),
            }));
        }
        flags.into_iter().map(|flag| flag.value).collect()
    }
}

/// Turns the parser's token indices into places.
struct Locator<'a> {
    text: &'a Preprocessed,
    buffers: &'a Buffers,
}

impl Locator<'_> {
    fn site(&self, at: usize) -> Site {
        self.text.site(self.buffers, self.text.tokens[at])
    }

    fn spelling(&self, at: usize) -> String {
        words::shorten(self.buffers.symbols.text(self.text.tokens[at].sym), 200).into_owned()
    }

    fn fill(&self, analysis: &mut Analysis, seen: Observations) {
        if let Some((at, message)) = seen.refusal {
            analysis.faults.push(Fault { code: Code::CannotCheck, message, site: self.site(at) });
        }
        let mut uses: Vec<_> = seen
            .uses
            .iter()
            .zip(library::rules())
            .filter_map(|(at, rule)| Some(((*at)?, rule)))
            .collect();
        uses.sort_by_key(|(at, _)| *at);
        for (at, rule) in uses.into_iter().filter(|(_, rule)| !rule.needs.is_empty()) {
            analysis.uses.push(Use {
                rule,
                site: self.site(at),
                spelling: self.spelling(at),
                enabled: self.enabled_at(at),
            });
        }
        for hazard in seen.hazards {
            let (code, trigger, help, repeats) =
                (hazard.code, hazard.trigger, hazard.help, hazard.repeats);
            analysis.hazards.push(Hazard {
                code,
                trigger,
                help,
                repeats,
                message: hazard.message,
                site: self.site(hazard.at),
            });
        }
        for gap in seen.gaps {
            let name = gap.is_undeclared_name.then(|| self.spelling(gap.at));
            let guard = name.as_ref().and_then(|_| self.guard_of(gap.at));
            analysis.gaps.push(Gap { message: gap.message, site: self.site(gap.at), name, guard });
        }
        for demand in seen.demands {
            let (limit, amount, addresses) = (demand.limit, demand.amount, demand.addresses);
            analysis.demands.push(Demand {
                limit,
                amount,
                addresses,
                kernel: self.spelling(demand.kernel),
                site: self.site(demand.at),
            });
        }
        self.fill_from_directives(analysis);
        analysis.outline = Arc::new(Outline {
            kernels: seen.kernels.iter().map(|&at| (self.spelling(at), self.site(at))).collect(),
            line_marks: self.text.line_marks.clone(),
            headers: self
                .text
                .headers
                .iter()
                .map(|(header, _)| Arc::clone(&header.source))
                .collect(),
            has_unknown_inputs: !analysis.faults.is_empty() || !self.text.undecided.is_empty(),
        });
    }

    fn fill_from_directives(&self, analysis: &mut Analysis) {
        for pragma in self.text.pragmas.iter().filter(|pragma| pragma.enable) {
            if analysis.pragmas.len() < 100
                && !analysis.pragmas.iter().any(|(name, _)| *name == pragma.name)
            {
                analysis
                    .pragmas
                    .push((pragma.name.clone(), self.text.site(self.buffers, pragma.token)));
            }
        }
        for (test, site) in self.text.undecided.iter().take(1) {
            let message = format!("{test} depends on the user's disk");
            analysis.gaps.push(Gap { message, site: site.clone(), name: None, guard: None });
        }
        analysis.hazards.extend(self.text.variadics.first().map(|&dots| Hazard {
            code: Code::VariadicMacro,
            trigger: Trigger::Sometimes,
            message: "variadic macros are not allowed before OpenCL C 3.0, although many drivers take them".into(),
            help: "give the macro fixed parameters",
            site: self.text.site(self.buffers, dots),
            repeats: self.text.variadics.len() - 1,
        }));
        analysis.hazards.extend(self.text.headers.first().map(|(_, site)| Hazard {
            code: Code::RuntimeInclude,
            trigger: Trigger::Sometimes,
            message: "this header is not embedded, so it must be on disk wherever the application runs".into(),
            help: "name its folder in `include_dirs` instead of `-I`",
            site: site.clone(),
            repeats: self.text.headers.len() - 1,
        }));
    }

    fn enabled_at(&self, at: usize) -> Vec<String> {
        let mut enabled = std::collections::BTreeSet::new();
        for pragma in self.text.pragmas.iter().take_while(|pragma| pragma.index <= at) {
            match pragma.enable {
                true => drop(enabled.insert(&pragma.name)),
                false if pragma.name == "all" => enabled.clear(),
                false => drop(enabled.remove(&pragma.name)),
            }
        }
        enabled.into_iter().cloned().collect()
    }

    /// The guard of the first dead branch that mentions the name at a token.
    fn guard_of(&self, at: usize) -> Option<Place> {
        let name = self.text.tokens[at].sym;
        let mentions = |branch: &&crate::preprocess::DeadBranch| {
            branch.buffer.tokens[branch.tokens.clone()].iter().any(|token| token.sym == name)
        };
        let branch = self.text.dead.iter().find(mentions)?;
        branch.buffer.place(branch.guard.clone())
    }
}

/// The spellings of a program's tokens after preprocessing with no target's macros, or the first
/// error. It is there to compare the preprocessor with others.
pub fn spellings(unit: &Unit) -> Result<Vec<String>, String> {
    clcheck_text::limits::with_stack(|| {
        let mut input = Input::new(unit);
        let text = preprocess(&mut input, Version::V1_2, &NoTarget, Extent::Whole);
        if let Some(Fault { message, site, .. }) = text.faults.first() {
            return Err(site
                .place
                .as_ref()
                .map_or_else(|| message.clone(), |place| format!("{place}: {message}")));
        }
        Ok(text
            .tokens
            .iter()
            .map(|token| input.buffers.symbols.text(token.sym).to_owned())
            .collect())
    })
}
