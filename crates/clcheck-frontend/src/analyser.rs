//! Reads a program as one target's compiler would, and shares the result between targets.

use std::sync::Arc;

use clcheck_program::options::{self, BuildOption, OptionKind};
use clcheck_program::{Code, Unit, Version};
use clcheck_text::Site;

use crate::analysis::{Analysis, Outline, Use};
use crate::builtins::{self, Syntax};
use crate::diagnostic::{Cause, Diagnostic, Diagnostics};
use crate::interface::Signature;
use crate::lex::Token;
use crate::locator::Locator;
use crate::parser::parse;
use crate::passes::calls::CallGraph;
use crate::passes::scan::ExpressionScan;
use crate::passes::{Walk, finite_math, half, limits, lints};
use crate::pattern::Pattern;
use crate::preprocess::{Extent, Input, Preprocessed, Trace, preprocess};
use crate::semantics::spans::Spans;
use crate::semantics::{Dialect, Semantics};
use crate::shapes::{Dependencies, Failure, Reading, kernels};
use crate::target::{Answers, NoTarget, Question, Target};
use crate::tree::TokenId;

/// Reads one program for any number of targets.
pub struct Analyser {
    unit: Unit,
    input: Input,
    done: Vec<((Version, Extent), Arc<Analysis>)>,
    /// The last reading. Many guards hold only directives, and leave the code as it was.
    latest: Option<(Preprocessed, Checked)>,
    describes_kernels: bool,
    #[cfg(feature = "flow")]
    follows_flow: bool,
    #[cfg(feature = "flow")]
    patterns: Vec<Pattern>,
}

/// The results of the parser and the passes, with token ids in place of sites.
struct Checked {
    language: Version,
    answers: Vec<(Question, bool)>,
    diagnostics: Diagnostics,
    kernels: Vec<TokenId>,
    scan: ExpressionScan,
    amounts: Vec<limits::Amount>,
    signatures: Vec<Signature>,
    patterns: Vec<(Pattern, TokenId)>,
    /// Whether the results depend on directives, so that equal tokens are not enough to reuse them.
    depends_on_directives: bool,
}

impl Analyser {
    /// Lexes a program.
    pub fn new(unit: &Unit) -> Self {
        Self {
            unit: unit.clone(),
            input: Input::new(unit),
            done: Vec::new(),
            latest: None,
            describes_kernels: false,
            #[cfg(feature = "flow")]
            follows_flow: false,
            #[cfg(feature = "flow")]
            patterns: Vec::new(),
        }
    }

    /// Also runs the lints that follow control flow.
    #[cfg(feature = "flow")]
    pub fn with_flow_lints(self) -> Self {
        Self { follows_flow: true, done: Vec::new(), latest: None, ..self }
    }

    /// Also looks for these patterns.
    #[cfg(feature = "flow")]
    pub fn with_patterns(self, patterns: Vec<Pattern>) -> Self {
        Self { patterns, done: Vec::new(), latest: None, ..self }
    }

    /// Also fills in the signatures and the hidden kernels of each [`Outline`].
    pub fn with_signatures(self) -> Self {
        Self { describes_kernels: true, done: Vec::new(), latest: None, ..self }
    }

    /// Reuses an earlier analysis if this target gives the same answers to all of its questions.
    pub fn analyse(
        &mut self,
        language: Version,
        target: &dyn Target,
        extent: Extent,
    ) -> Arc<Analysis> {
        // The grammar differs only between the languages before 2.0 and the rest. Where a finer
        // difference matters, the target is asked.
        let language = language.clamp(Version::V1_2, Version::V2_0);
        let agrees = |earlier: &Analysis| {
            earlier.reads.iter().all(|(name, value)| target.macro_value(name) == *value)
                && earlier.answers.iter().all(|(asked, answer)| target.answer(*asked) == *answer)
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

    /// The branches of conditionals that a target takes, found at a fraction of a reading's cost.
    pub fn branches(&mut self, language: Version, target: &dyn Target) -> Vec<u32> {
        let language = language.clamp(Version::V1_2, Version::V2_0);
        preprocess(&mut self.input, language, target, Extent::Directives, None).taken
    }

    fn read(&mut self, language: Version, target: &dyn Target, extent: Extent) -> Analysis {
        let mut analysis = Analysis { uses: self.uses_in_options(), ..Analysis::default() };
        if let Some(diagnostic) = self.unreadable() {
            analysis.diagnostics.push(diagnostic);
            analysis.outline = Arc::new(Outline { has_unknown_inputs: true, ..Outline::default() });
            return analysis;
        }
        let mut text = preprocess(&mut self.input, language, target, extent, None);
        analysis.reads = std::mem::take(&mut text.reads);
        analysis.comparisons = std::mem::take(&mut text.comparisons);
        analysis.stops.append(&mut text.stops);
        let is_refused = analysis.stops.iter().any(|stop| stop.code == Code::CannotCheck);
        if extent == Extent::Directives || is_refused {
            return analysis;
        }
        end_tokens(&mut text);
        let is_reusable = |(earlier, checked): &(Preprocessed, Checked)| {
            checked.language == language
                && checked.answers.iter().all(|(asked, answer)| target.answer(*asked) == *answer)
                && earlier.has_code_of(&text)
        };
        let checked = self.latest.take().filter(is_reusable).map(|(_, checked)| checked);
        let checked = checked.unwrap_or_else(|| self.check(&text, language, target));
        self.locate(&text, &checked, &mut analysis);
        if options::warnings_are_errors(self.unit.options.as_str()) {
            analysis.diagnostics.append(&mut text.warnings);
        }
        if !analysis.reads.is_empty() && !checked.depends_on_directives {
            self.latest = Some((text, checked));
        }
        analysis
    }

    /// Reads the program for one target, and lends its tree.
    ///
    /// # Errors
    /// If the reading stops early.
    #[cfg(feature = "flow")]
    pub fn with_tree<T>(
        &mut self,
        language: Version,
        target: &dyn Target,
        visit: impl FnOnce(&crate::Typed) -> T,
    ) -> Result<T, Box<Diagnostic>> {
        let language = language.clamp(Version::V1_2, Version::V2_0);
        let mut text = preprocess(&mut self.input, language, target, Extent::Whole, None);
        let undecided = text.undecided.first().cloned();
        let undecided =
            undecided.map(|(test, site)| Diagnostic::new(Cause::DependsOnDisk, &[test], site));
        if let Some(stop) = self.unreadable().or(text.stops.first().cloned()).or(undecided) {
            return Err(stop.into());
        }
        end_tokens(&mut text);
        let (mut semantics, locator) =
            (parse(self.semantics(&text, language, target)), self.locator(&text));
        if semantics.has_given_up
            && let Some(last) = semantics.diagnostics.list.pop()
        {
            return Err(Diagnostic { site: locator.site(last.at), ..last.diagnostic }.into());
        }
        let (has_generic, is_modern) = (semantics.has_generic_space(), language >= Version::V2_0);
        Ok(visit(&crate::Typed { tree: &semantics.tree, has_generic, is_modern, locator }))
    }

    /// Reads the types and kernels that the host sees on one target. The result is not cached.
    pub fn shapes(&mut self, language: Version, target: &dyn Target) -> Reading {
        let language = language.clamp(Version::V1_2, Version::V2_0);
        if let Some(diagnostic) = self.unreadable() {
            return Reading::failed(Failure::NotUnderstood, diagnostic);
        }
        // The trace needs the target's macros, which only a whole pass tells from include guards.
        let mut text = preprocess(&mut self.input, language, target, Extent::Whole, None);
        let mut trace = Trace::new(&self.unit, &mut self.input, &text.reads);
        if !text.reads.is_empty() || self.unit.declaration.has_samples() {
            let trace = Some(&mut trace);
            text = preprocess(&mut self.input, language, target, Extent::Whole, trace);
        }
        let past_limit = text.stops.iter().find(|stop| stop.code == Code::CannotCheck);
        let reading = if let Some(stop) = past_limit {
            Reading::failed(Failure::NotUnderstood, stop.clone())
        } else if let Some((test, site)) = text.undecided.first().cloned() {
            let diagnostic = Diagnostic::new(Cause::DependsOnDisk, &[test], site);
            Reading::failed(Failure::NotUnderstood, diagnostic)
        } else if let Some(stop) = text.stops.first() {
            let dependencies = trace.first_stop.unwrap_or(Dependencies::ANY_MACRO);
            Reading::failed(Failure::InDeclarations(dependencies), stop.clone())
        } else {
            end_tokens(&mut text);
            let mut semantics = self.semantics(&text, language, target);
            semantics.spans = Some(Spans::default());
            let mut semantics = parse(semantics);
            let spans = semantics.spans.take().unwrap_or_default();
            Reading::of(&semantics, &spans, &trace, &self.locator(&text))
        };
        Reading { reads: text.reads, valued: trace.valued, tokens: text.tokens.len(), ..reading }
    }

    /// Why the source cannot be read: it is C++ for OpenCL, or follows a header that is not there.
    fn unreadable(&self) -> Option<Diagnostic> {
        if let Some(range) = self.input.unread_header.clone() {
            let option = format!("`{}`", &self.unit.options.as_str()[range.clone()]);
            let site = Site::at(self.unit.options.place(range));
            return Some(Diagnostic::new(Cause::DependsOnDisk, &[option], site));
        }
        let std = self.unit.std_option().filter(|std| options::is_cxx(&std.value))?;
        let site = Site::at(self.unit.options.place(std.range));
        Some(Diagnostic::new(Cause::OtherLanguage, &[], site))
    }

    /// Builds the tree and runs the passes over it.
    fn check(&self, text: &Preprocessed, language: Version, target: &dyn Target) -> Checked {
        let Semantics { tokens, tree, answers, diagnostics, steps, has_given_up, .. } =
            parse(self.semantics(text, language, target));
        let mut walk = Walk { tokens, tree: &tree, answers, diagnostics, steps };
        let scan = ExpressionScan::of(&walk);
        let uses_half = !scan.places[builtins::syntax_rule(Syntax::Half).0 as usize].is_empty();
        let (mut amounts, mut signatures) = (Vec::new(), Vec::new());
        #[cfg_attr(not(feature = "flow"), allow(unused_mut))]
        let mut patterns = Vec::new();
        if !has_given_up {
            let graph = CallGraph::of(&tree, &scan.references);
            lints::check(&mut walk, &graph, &scan.lint_candidates);
            finite_math::check(&mut walk, self.unit.options.as_str());
            if uses_half {
                half::check(&mut walk, &text.pragmas);
            }
            amounts = limits::amounts(&mut walk, &graph);
            if self.describes_kernels {
                signatures = kernels::signatures(&tree, &self.locator(text), &amounts);
                if scan.first_barrier.is_some() {
                    kernels::find_barriers(&tree, tokens, &graph, &mut signatures);
                }
                #[cfg(feature = "flow")]
                kernels::follow_pointers(&tree, tokens, &mut signatures);
            }
            #[cfg(feature = "flow")]
            if !self.patterns.is_empty() {
                patterns = crate::passes::patterns::find(&tree, tokens, &graph, &self.patterns);
            }
            // These come last, so that they cannot use up the steps that a verdict needs.
            #[cfg(feature = "flow")]
            if self.follows_flow {
                crate::passes::flow::check(&mut walk, &graph);
            }
        }
        Checked {
            language,
            answers: walk.answers.given,
            diagnostics: walk.diagnostics,
            kernels: kernels::defined(&tree).iter().map(|kernel| kernel.at).collect(),
            depends_on_directives: uses_half || self.describes_kernels,
            scan,
            amounts,
            signatures,
            patterns,
        }
    }

    /// Copies the passes' results into the analysis, and turns token ids into sites.
    fn locate(&self, text: &Preprocessed, checked: &Checked, analysis: &mut Analysis) {
        let locator = self.locator(text);
        analysis.has_double_constant = checked.scan.has_double_constant;
        analysis.uses.extend(locator.uses(&checked.scan.places));
        analysis.first_barrier = checked.scan.first_barrier.map(|at| locator.site(at));
        analysis.patterns =
            checked.patterns.iter().map(|&(own, at)| (own, locator.site(at))).collect();
        analysis.demands = locator.demands(&checked.amounts);
        analysis.answers.clone_from(&checked.answers);
        locator.add_diagnostics(checked.diagnostics.clone(), analysis);
        locator.add_directives(analysis);
        let has_unknown_inputs = !analysis.stops.is_empty() || !text.undecided.is_empty();
        let mut outline = locator.outline(&checked.kernels, has_unknown_inputs);
        if analysis.is_understood() {
            outline.signatures.clone_from(&checked.signatures);
        }
        if self.describes_kernels {
            outline.hidden_kernels = kernels::hidden_kernels(&locator);
        }
        analysis.outline = Arc::new(outline);
    }

    fn uses_in_options(&self) -> Vec<Use> {
        let options = &self.unit.options;
        let used = |option: BuildOption| {
            let OptionKind::Needs(id) = option.kind else { return None };
            Some(Use {
                rule: builtins::rules().iter().find(|rule| rule.id == id)?,
                spelling: options.as_str()[option.range.clone()].to_owned(),
                site: Site::at(options.place(option.range)),
                enabled: Vec::new(),
            })
        };
        options::parse(options.as_str()).into_iter().filter_map(used).collect()
    }

    fn locator<'a>(&'a self, text: &'a Preprocessed) -> Locator<'a> {
        Locator { text, buffers: &self.input.buffers }
    }

    fn semantics<'a>(
        &'a self,
        text: &'a Preprocessed,
        language: Version,
        target: &'a dyn Target,
    ) -> Semantics<'a> {
        let dialect = Dialect {
            is_modern: language >= Version::V2_0,
            single_constants: options::has(self.unit.options.as_str(), OptionKind::SingleConstants),
            packing: &text.packing,
        };
        Semantics::new(self.locator(text).tokens(), dialect, Answers::new(target))
    }
}

/// Appends the end token, with the position of the last real token.
fn end_tokens(text: &mut Preprocessed) {
    let last = *text.tokens.last().unwrap_or(&Token::END);
    text.tokens.push(Token { sym: Token::END.sym, kind: Token::END.kind, ..last });
}

/// The spellings of a program's tokens after preprocessing with no target's macros, or the first
/// error. Tests compare them with clang's.
pub fn spellings(unit: &Unit) -> Result<Vec<String>, String> {
    clcheck_text::limits::with_stack(|| {
        let mut input = Input::new(unit);
        let text = preprocess(&mut input, Version::V1_2, &NoTarget, Extent::Whole, None);
        if let Some(Diagnostic { message, site, .. }) = text.stops.first() {
            let place = site.place.as_ref().map(|place| format!("{place}: "));
            return Err(place.unwrap_or_default() + message);
        }
        let symbols = &input.buffers.symbols;
        Ok(text.tokens.iter().map(|token| symbols.text(token.sym).to_owned()).collect())
    })
}
