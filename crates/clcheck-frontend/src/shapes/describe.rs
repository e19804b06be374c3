//! Describes each type and kernel of a finished tree.

use std::collections::{HashMap, HashSet};

use clcheck_text::{Site, words};

use super::comments::{Anchor, text_of};
use super::convert::{Converter, fixed_size};
use super::propagate::DependencyMap;
use super::{Annotation, Definition, DefinitionKind, Described, Field, Name, Reading, kernels};
use crate::interface::Signature;
use crate::lex::{Kind, sym};
use crate::locator::Locator;
use crate::semantics::spans::{Span, SpanKind, Spans};
use crate::semantics::{Binding, Context, Semantics};
use crate::tree::{Function, TokenId, Variable};
use crate::types::{EnumId, Layout, Member, RecordId, Scalar, Type};

/// Rust's limits, on hosts with 32-bit addresses too.
const MOST_BYTES: u64 = i32::MAX as u64;
const MOST_ALIGNMENT: u64 = 1 << 29;

type Refusal = (String, Site);

struct Describer<'a> {
    semantics: &'a Semantics<'a>,
    locator: &'a Locator<'a>,
    map: &'a DependencyMap<'a>,
    converter: Converter<'a>,
    /// By the token of its name, each declarator's span and the token that names its type.
    declarators: HashMap<TokenId, (&'a Span, TokenId)>,
    declarations: Vec<&'a Span>,
}

/// Describes the types and kernels of a reading, each with its dependencies.
pub(super) fn describe<'a>(
    semantics: &'a Semantics<'a>,
    spans: &'a Spans,
    map: &'a DependencyMap<'a>,
    locator: &'a Locator<'a>,
) -> Reading {
    let (types, symbols) = (&semantics.tree.types, semantics.tokens.symbols);
    let mut describer = Describer {
        semantics,
        locator,
        map,
        converter: Converter { types, symbols, described: HashMap::new() },
        declarators: HashMap::new(),
        declarations: Vec::new(),
    };
    let mut names = describer.index(spans);
    let (mut reading, mut enumerators) = (Reading::default(), Vec::new());
    for span in &spans.list {
        let (ty, tag, is_at_program_scope) = match span.what {
            SpanKind::Definition { ty, tag, is_at_program_scope } => (ty, tag, is_at_program_scope),
            SpanKind::Enumerator { value, .. } => {
                enumerators.push((span, value));
                continue;
            }
            _ => continue,
        };
        let dependencies = map.types.get(&ty).copied().unwrap_or_default();
        let mut names = names.remove(&ty).unwrap_or_default();
        if let Some(tag) = tag.filter(|_| is_at_program_scope) {
            names.push(Name { is_tag: true, dependencies, ..describer.name(tag) });
        }
        reading.places.insert(dependencies);
        reading.places.extend(names.iter().map(|name| name.dependencies));
        let site = names.first().map_or_else(|| locator.site(span.first), |own| own.site.clone());
        let (value, refusal) = match ty {
            Type::Record(id) => describer.record(id, span, site),
            Type::Enum(id) => {
                let outer = enumerators.partition_point(|(own, _)| own.first < span.first);
                describer.enumeration(id, span, &enumerators.split_off(outer), site)
            }
            _ => continue,
        };
        describer.converter.described.insert(ty, reading.types.len());
        reading.types.push(Described { value, names, dependencies, refusal });
    }
    let signatures = kernels::signatures(&semantics.tree, locator, &[]);
    for (function, signature) in kernels::defined(&semantics.tree).into_iter().zip(signatures) {
        let kernel = describer.kernel(function, signature);
        reading.places.insert(kernel.dependencies);
        reading.kernels.push(kernel);
    }
    reading
}

impl<'a> Describer<'a> {
    /// Indexes the spans, and returns each type's typedefs.
    fn index(&mut self, spans: &'a Spans) -> HashMap<Type, Vec<Name>> {
        let (mut typedefs, mut seen) = (HashMap::<_, Vec<_>>::new(), HashSet::new());
        for span in &spans.list {
            match span.what {
                SpanKind::Declaration => self.declarations.push(span),
                SpanKind::Declarator { name, type_at, context } => {
                    self.declarators.insert(name, (span, type_at));
                    let symbol = self.semantics.tokens.sym(name);
                    if let Binding::Typedef(named) = self.semantics.scopes.binding(symbol)
                        && context == Context::Declaration
                        && seen.insert(symbol)
                    {
                        typedefs.entry(named.ty).or_default().push(self.name(name));
                    }
                }
                _ => {}
            }
        }
        typedefs
    }

    fn text(&self, at: TokenId) -> String {
        self.semantics.tokens.text(at).to_owned()
    }

    fn name(&self, at: TokenId) -> Name {
        let (dependencies, site) = (self.map.name(at), self.locator.site(at));
        Name { text: self.text(at), is_tag: false, dependencies, site }
    }

    fn anchor(&self, at: TokenId) -> Anchor<'a> {
        Anchor::of(self.locator, at)
    }

    /// The declaration at program scope that holds a token.
    fn declaration(&self, at: TokenId) -> Option<&'a Span> {
        self.declarations.get(self.declarations.partition_point(|own| own.next <= at)).copied()
    }

    /// `role` is `member` or `parameter`.
    fn refusal(&self, role: &str, name: TokenId, reason: &str) -> Refusal {
        let text = words::shorten(self.semantics.tokens.text(name), 80);
        (format!("its {role} `{text}` {reason}"), self.locator.site(name))
    }

    fn record(&self, id: RecordId, span: &Span, site: Site) -> (Definition, Option<Refusal>) {
        let record = self.converter.types.record(id);
        let (size, align) = record.layout.map_or((0, 1), |layout| (layout.size, layout.align));
        let (mut fields, mut refusal) = (Vec::new(), None);
        for member in &record.members {
            match self.field(member, span, &site) {
                Ok(field) => fields.push(field),
                Err(own) => refusal = refusal.or(Some(own)),
            }
        }
        let own = match record.layout {
            None => Some(
                "clcheck cannot work out its layout, perhaps because of an unusual `#pragma pack`",
            ),
            _ if size == 0 => {
                Some("it is empty, and compilers disagree on the size of an empty type")
            }
            _ if size > MOST_BYTES || align > MOST_ALIGNMENT => Some("it is too large for Rust"),
            _ => None,
        };
        let refusal = refusal.or(own.map(|reason| (reason.to_owned(), site.clone())));
        let kind = if record.is_union { DefinitionKind::Union } else { DefinitionKind::Struct };
        let (names, docs) = (Vec::new(), self.type_docs(span));
        (Definition { names, kind, size, align, fields, docs }, refusal)
    }

    fn field(&self, member: &Member, holder: &Span, site: &Site) -> Result<Field, Refusal> {
        let (shape, offset) = (self.converter.shape(member.ty), member.offset.unwrap_or(0));
        let Some((name, &(span, type_at))) =
            member.name.and_then(|name| Some((name, self.declarators.get(&name)?)))
        else {
            let (Ok(shape), Type::Record(_)) = (shape, member.ty) else {
                return Err(("it has a bit-field, which OpenCL C lacks".into(), site.clone()));
            };
            let (type_name, docs) = Default::default();
            return Ok(Field { name: None, shape, offset, type_name, docs });
        };
        if self.semantics.tokens.sym(span.next) == sym::COLON {
            return Err(self.refusal("member", name, "is a bit-field, which OpenCL C lacks"));
        }
        Ok(Field {
            name: Some(self.text(name)),
            shape: shape.map_err(|why| self.refusal("member", name, &format!("is {why}")))?,
            offset,
            type_name: Annotation(self.type_name(type_at, name)),
            docs: self.part_docs(span, holder.first),
        })
    }

    fn enumeration(
        &self,
        id: EnumId,
        span: &Span,
        enumerators: &[(&Span, Option<i128>)],
        site: Site,
    ) -> (Definition, Option<Refusal>) {
        let (mut values, mut refusal) = (Vec::new(), None);
        for (own, value) in enumerators {
            let unknown =
                || self.refusal("enumerator", own.first, "has no value that clcheck knows");
            match value {
                Some(value) => {
                    values.push((self.text(own.first), *value, self.part_docs(own, span.first)));
                }
                None => refusal = refusal.or_else(|| Some(unknown())),
            }
        }
        let scalar = self.converter.types.enumeration(id).scalar;
        let scalar = scalar.and_then(|scalar| fixed_size(scalar).ok()).unwrap_or(Scalar::Int);
        let fits = |value: i128| i64::try_from(value).is_ok() || scalar == Scalar::ULong;
        if values.iter().any(|(_, value, _)| !fits(*value) || *value > u64::MAX.into()) {
            refusal = Some(("no integer holds all its values".into(), site.clone()));
        }
        let Layout { size, align, .. } = Layout::of_number(scalar, 1, 0);
        let (kind, docs) = (DefinitionKind::Enum(scalar, values), self.type_docs(span));
        (Definition { names: Vec::new(), kind, size, align, fields: Vec::new(), docs }, refusal)
    }

    /// Adds shapes and comments to the signature of a kernel.
    fn kernel(&self, function: &Function, mut value: Signature) -> Described<Signature> {
        let declaration = self.declaration(function.at);
        let first = declaration.map_or(function.at, |own| own.first);
        let mut refusal = None;
        for (id, parameter) in function.parameters.iter().zip(&mut value.parameters) {
            let Variable { at, has_name, type_at, ty, .. } = *self.semantics.tree.variable(*id);
            parameter.name = if has_name { self.text(at) } else { String::new() };
            parameter.type_name = self.type_name(type_at, at);
            if let Some((span, _)) = self.declarators.get(&at) {
                parameter.docs = self.part_docs(span, first).0;
            }
            match self.converter.parameter(ty.ty) {
                Ok(shape) => parameter.shape = shape,
                Err(reason) => refusal = refusal.or(Some(self.refusal("parameter", at, &reason))),
            }
        }
        // What precedes the name, such as the size of work-groups, is no part of the signature.
        let dependencies =
            self.map.signature(function.at, declaration.map_or(first, |own| own.next));
        let name = Name { dependencies, ..self.name(function.at) };
        value.docs = text_of(&self.anchor(first).leading());
        Described { value, names: vec![name], dependencies, refusal }
    }

    /// The comments before a type's declaration, after its `{` and after its `;`.
    fn type_docs(&self, span: &Span) -> Annotation {
        let tokens = self.semantics.tokens;
        let opens = |at: &u32| matches!(tokens.sym(TokenId(*at)), sym::L_BRACE | sym::L_PAREN);
        let is_outermost =
            |outer: &&Span| !(outer.first.0..span.first.0).rev().any(|at| opens(&at));
        let outer = self.declaration(span.first).filter(is_outermost);
        let mut comments = self.anchor(outer.map_or(span.first, |own| own.first)).leading();
        let brace = (span.first.0..span.next.0).find(|at| tokens.sym(TokenId(*at)) == sym::L_BRACE);
        for at in brace.into_iter().chain(outer.map(|own| own.next.0 - 1)) {
            comments.extend(self.anchor(TokenId(at)).trailing());
        }
        Annotation(text_of(&comments))
    }

    /// The comments of a member, an enumerator or a parameter. Its parent starts at `holder`.
    fn part_docs(&self, span: &Span, holder: TokenId) -> Annotation {
        let (first, next) = (self.anchor(span.first), self.anchor(span.next));
        if first.is(self.anchor(holder)) {
            return Annotation::default();
        }
        let mut comments = first.leading();
        match self.semantics.tokens.sym(span.next) {
            sym::R_BRACE | sym::R_PAREN if next.starts_line() => {
                comments.extend(self.anchor(TokenId(span.next.0 - 1)).trailing());
            }
            _ if next.is(first) => {}
            sym::R_BRACE => comments.extend(next.preceding()),
            sym::R_PAREN if !first.starts_line() => comments.extend(next.preceding()),
            _ => comments.extend([next.preceding(), next.trailing()].concat()),
        }
        Annotation(text_of(&comments))
    }

    /// The name of a type as the source writes it, which may be a macro such as `REAL`.
    fn type_name(&self, type_at: TokenId, name: TokenId) -> String {
        let (tokens, text) = (self.semantics.tokens, self.locator.text);
        let start = type_at.0 as usize;
        let is_keyword = |at: &usize| matches!(tokens.list[*at].sym, sym::CHAR..=sym::UNSIGNED);
        let words = match tokens.sym(type_at) {
            sym::STRUCT | sym::UNION | sym::ENUM => {
                let tag = tokens.list[start + 1];
                let is_tag = matches!(tag.kind, Kind::Word) && tag.sym > sym::ASTYPE;
                return if is_tag { tokens.symbols.text(tag.sym).into() } else { String::new() };
            }
            _ => start..start + (start..name.0 as usize).take_while(is_keyword).count().max(1),
        };
        let neighbours = [start.checked_sub(1), Some(words.end)].into_iter().flatten();
        let shared: Vec<_> = neighbours.flat_map(|at| text.calls(tokens.list[at])).collect();
        let mut written = None;
        for (number, call) in text.calls(tokens.list[start]) {
            if shared.iter().any(|(other, _)| *other == number) {
                break;
            }
            let after = Anchor::at_offset(self.locator, call.at).following();
            if after.is_none_or(|after| after.sym != sym::L_PAREN) {
                written = Some(call.name);
            }
        }
        let words = written.map_or_else(
            || tokens.list[words].iter().map(|token| tokens.symbols.text(token.sym)).collect(),
            |name| vec![tokens.symbols.text(name)],
        );
        words.join(" ")
    }
}
