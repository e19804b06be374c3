//! The built-in functions that use memory through a pointer, and those that the group calls together.

use std::fmt::Write;

use clcheck_frontend::builtins::Special;
use clcheck_frontend::tree::{Callee, ExpressionId, ExpressionKind as Kind};
use clcheck_frontend::types::Type;
use clcheck_frontend::types::basic::Space;

use super::access::Target;
use super::divergence::is_collective;
use super::{Code, Emitter, number_name, space_name};
use crate::Action;

/// A call whose arguments have been put into temporaries.
pub(super) struct Bound {
    pub(super) setup: String,
    /// The temporary for each argument, or its text if it cannot have one.
    pub(super) names: Vec<String>,
    origins: Vec<String>,
    pub(super) call: String,
}

impl Emitter<'_> {
    pub(super) fn builtin(&mut self, id: ExpressionId, arguments: &[ExpressionId]) -> Code {
        let (own, name) = (self.node(id), self.word(self.node(id).at));
        let is_pointer = |argument: &ExpressionId| self.pointee(*argument).is_some();
        let is_unused = matches!(
            own.kind,
            Kind::Call(Callee::Special(Special::Printf | Special::ToSpace(_)), _)
        ) || matches!(name, "prefetch" | "get_fence");
        match arguments.iter().any(is_pointer) && !is_unused {
            _ if is_collective(name) && !name.starts_with("async") => {
                self.collective(id, arguments)
            }
            true if name.starts_with("async") && !name.contains('D') => {
                self.asynchronous_copy(id, arguments)
            }
            true if name.starts_with("async") || name.contains("block") => {
                self.give_up(own.at, format!("it calls `{name}`"));
                String::new().into()
            }
            true => self.with_pointers(id, arguments),
            false => {
                // Which operand counts is decided at run time.
                let is_used = self.is_used
                    && !name.contains("select")
                    && !name.contains("shuffle")
                    && !name.contains("sub_group");
                self.with_use(is_used, |own| {
                    own.with_domain(id, arguments).unwrap_or_else(|| own.splice(id, Self::value))
                })
            }
        }
    }

    /// What a pointer argument points to, if that has a size.
    fn pointee(&self, argument: ExpressionId) -> Option<(Type, Space, u64, bool)> {
        let Type::Pointer(to, qualifiers) = self.node(argument).ty else { return None };
        // The conversion to the parameter's type may make a pointer generic, or `void`.
        let (to, space) = match self.node(self.tree.unconverted(argument)).ty {
            Type::Pointer(own, given) => (self.tree.types.get(own), given.space),
            _ => (self.tree.types.get(to), qualifiers.space),
        };
        Some((
            to,
            self.space(space),
            self.size_of(to).filter(|_| !self.is_null(argument))?,
            qualifiers.is_read_only(),
        ))
    }

    pub(super) fn bind(&mut self, id: ExpressionId, arguments: &[ExpressionId]) -> Bound {
        let (mut setup, mut names, mut origins) = (String::new(), Vec::new(), Vec::new());
        for &argument in arguments {
            let (code, name, own) = (
                self.value(argument),
                self.temporary(),
                self.node(self.tree.unconverted(argument)),
            );
            let is_pointer = self.pointee(argument).is_some();
            if is_pointer
                || (matches!(own.ty, Type::Number(..))
                    && matches!(self.node(argument).ty, Type::Number(..)))
            {
                let _ = write!(setup, "__auto_type {name} = ({}); ", code.text);
                names.push(name.clone());
            } else {
                names.push(format!("({})", code.text));
            }
            if is_pointer {
                let _ = write!(setup, "_cc_origin {name}m = {}; ", self.origin_of(&code));
            }
            origins.push(format!("{name}m"));
        }
        let call = format!("{}({})", self.word(self.node(id).at), names.join(", "));
        Bound { setup, names, origins, call }
    }

    /// `vload`, `vstore`, an atomic function, or one that has a result through a pointer.
    fn with_pointers(&mut self, id: ExpressionId, arguments: &[ExpressionId]) -> Code {
        let (own, name) = (self.node(id), self.word(self.node(id).at));
        let is_atomic = name.starts_with("atom");
        let Bound { mut setup, names, origins, mut call } =
            self.with_use(is_atomic, |own| own.bind(id, arguments));
        let (mut tests, mut before, mut after) = (Vec::new(), String::new(), String::new());
        for (index, &argument) in arguments.iter().enumerate() {
            let Some((ty, space, element, is_read_only)) = self.pointee(argument) else { continue };
            let (mut pointer, mut bytes) = (names[index].clone(), element);
            if name.starts_with("vload") || name.starts_with("vstore") {
                let width = name
                    .split(|c: char| !c.is_ascii_digit())
                    .find_map(|digits| digits.parse().ok())
                    .unwrap_or(1u64);
                let stride =
                    if name.contains("a_half") { width.next_power_of_two() } else { width };
                (pointer, bytes) = (
                    format!("{pointer} + (size_t){} * {stride}", names[index - 1]),
                    element * width,
                );
                // PoCL 3 takes eight halves to be aligned, and stores four for three. Between checks,
                // the first crashes and the second overwrites the checks' own variables.
                if self.device.is_sequential && width > 1 && name.contains("_half") {
                    call = through_aligned_copy(name, &names[0], &pointer, space, width);
                }
            }
            let action = match () {
                _ if is_read_only || name.contains("load") || name == "write_pipe" => Action::Read,
                _ if is_atomic
                    && !["store", "init", "clear"].iter().any(|part| name.contains(part)) =>
                {
                    Action::Update
                }
                _ => Action::Write,
            };
            let align = self.tree.types.layout(ty).map_or(1, |layout| layout.align);
            let target =
                Target { pointer: &pointer, origin: origins[index].clone(), space, bytes, align };
            // The old value of an exchange is often thrown away.
            let is_needed = action != Action::Write
                && !(name.contains("atom")
                    && (name.contains("_xchg") || name.contains("_exchange"))
                    && !name.contains("compare"));
            let access = self
                .with_use((is_atomic || self.is_used) && bytes == element, |emitter| {
                    emitter.access(own.at, action, target, Some(""))
                });
            let kind = if is_atomic && index == 0 { "_CC_ATOMIC" } else { "_CC_READ" };
            match action {
                _ if is_needed && !matches!(ty, Type::Record(_)) => {
                    before += &access.needed_read(kind)
                }
                Action::Write if !is_atomic => {}
                _ => before += &(access.read(kind) + ";"),
            }
            if action != Action::Read {
                self.note_write(space, element);
            }
            if action != Action::Read && kind != "_CC_ATOMIC" {
                // The value is not at hand, so a race between two such writes is only likely.
                self.sites[access.site].action = Action::WriteStruct;
                let _ = write!(after, "{};", access.write("true", "true"));
            }
            setup += &access.setup;
            tests.push(access.is_inside);
        }
        let (test, result) = (tests.join(" && "), self.temporary());
        let text = match own.ty {
            Type::Void => {
                format!("({{ {setup} if ({test}) {{ {before} {call}; {after} }} (void)0; }})")
            }
            ty => {
                let ty = number_name(ty).unwrap_or(format!("__typeof__({call})"));
                format!(
                    "({{ {setup} {ty} {result} = 0; if ({test}) {{ {before} {result} = {call}; {after} }} {result}; }})"
                )
            }
        };
        text.into()
    }

    /// A copy that is out of bounds copies nothing.
    fn asynchronous_copy(&mut self, id: ExpressionId, arguments: &[ExpressionId]) -> Code {
        let at = self.node(id).at;
        let Bound { mut setup, mut names, origins, .. } =
            self.with_use(true, |own| own.bind(id, arguments));
        let mut tests = Vec::new();
        for index in 0..2 {
            let Some((_, space, element, _)) = self.pointee(arguments[index]) else { continue };
            let site = self.site(at, if index == 0 { Action::Write } else { Action::Read });
            let (own, address) = (&origins[index], self.address(&names[index], space));
            let stride =
                if arguments.len() == 5 && space == Space::Global { &names[3] } else { "1" };
            let _ = write!(
                setup,
                "{own} = _cc_find(_cc, {site}, {}, {own}, {address}); ",
                space_name(space)
            );
            tests.push(format!("_cc_copy(_cc, {site}, {}, {own}, {address} - {own}.base, {}, (ulong){stride} * {element}, {element}, {})", space_name(space), names[2], index == 0));
            if index == 0 {
                self.note_write(space, element);
            }
        }
        names[2] = format!("{} ? (size_t){} : 0", tests.join(" & "), names[2]);
        format!("({{ {setup} {}({}); }})", self.word(at), names.join(", ")).into()
    }

    /// A barrier, or a function that is as good as one.
    fn collective(&mut self, id: ExpressionId, arguments: &[ExpressionId]) -> Code {
        let (own, name) = (self.node(id), self.word(self.node(id).at));
        let site = self.site(own.at, Action::Barrier);
        let texts: Vec<_> = arguments
            .iter()
            .map(|argument| format!("({})", self.with_use(false, |own| own.value(*argument)).text))
            .collect();
        // The cells of local memory may be in global memory, so every barrier must order both.
        if let ([flags, rest @ ..], true) = (&texts[..], name.ends_with("barrier")) {
            self.has_global_barriers |= flags.replace(['(', ')', ' '], "") != "CLK_LOCAL_MEM_FENCE";
            let all = [&[format!("{flags} | _CC_FENCES")], rest].concat().join(", ");
            return format!(
                "(_cc_arrive(_cc, {site}), {name}({all}), _cc_pass(_cc, {site}, {flags}))"
            )
            .into();
        }
        self.has_global_barriers = true;
        let (call, pass) = (
            format!("{name}({})", texts.join(", ")),
            format!("barrier(_CC_FENCES); _cc_pass(_cc, {site}, _CC_FENCES);"),
        );
        let result = self.temporary();
        match own.ty {
            Type::Void => format!("({{ _cc_arrive(_cc, {site}); {call}; {pass} }})"),
            _ => format!(
                "({{ _cc_arrive(_cc, {site}); __auto_type {result} = {call}; {pass} {result}; }})"
            ),
        }
        .into()
    }
}

/// A load or store of `width` halves that touches `pointer` only as `ushort`s.
fn through_aligned_copy(name: &str, data: &str, pointer: &str, space: Space, width: u64) -> String {
    let space = space.spelling();
    let (bits, copy) = (format!("({space} ushort *)({pointer})"), "(private half *)&_cc_halves");
    if name.starts_with("vload") {
        format!("({{ ushort{width} _cc_halves = vload{width}(0, {bits}); {name}(0, {copy}); }})")
    } else {
        format!(
            "({{ ushort{width} _cc_halves; {name}({data}, 0, {copy}); vstore{width}(_cc_halves, 0, {bits}); }})"
        )
    }
}
