//! Functions and their statements.
//!
//! Every definition is taken out of its place. The checked ones follow the rest of the program
//! under new names, so no prototype has to change.

use std::fmt::Write;

use clcheck_frontend::tree::{
    ExpressionId, Function, FunctionId, StatementId, StatementKind, TokenId, VariableId,
};
use clcheck_frontend::types::Type;
use clcheck_frontend::types::basic::Space;

use super::Emitter;
use crate::plan::inner_statements;

/// The words of a header that a checked function does without.
const DROPPED: [&str; 7] =
    ["kernel", "__kernel", "static", "extern", "inline", "__inline", "__inline__"];

impl Emitter<'_> {
    pub(super) fn name_of(&self, id: FunctionId) -> String {
        format!("clcheck{}_{}", id.0, self.word(self.tree.function(id).at))
    }

    /// The first token of a definition, and the braces of its body.
    fn extent(&self, function: &Function) -> Option<(u32, u32, u32)> {
        let close = self.tree.statement(function.body?).at.0;
        let mut start = function.at.0;
        while start > 0 && !matches!(self.word(TokenId(start - 1)), ";" | "}") {
            start -= 1;
        }
        Some((start, self.spans.partner(close), close))
    }

    /// All of the program but its functions' bodies.
    pub(super) fn declarations(&mut self) -> String {
        let bodies = self.tree.functions.iter().filter_map(|own| self.extent(own));
        self.edits = bodies.map(|(_, open, close)| (open, (close + 1, ";".to_owned()))).collect();
        self.passage(0..self.program.token_count() - 1, |at| self.pragmas_before(at))
    }

    pub(super) fn function(&mut self, id: FunctionId) -> String {
        let (function, is_kernel) = (self.tree.function(id), self.plan.kernels.contains(&id));
        let (Some((start, open, close)), Some(body)) = (self.extent(function), function.body)
        else {
            return String::new();
        };
        let name = function.at.0;
        if self.word(TokenId(name + 1)) != "(" {
            self.give_up(
                function.at,
                format!("the header of `{}` has an unusual form", self.word(function.at)),
            );
        }
        self.edits.clear();
        (self.function, self.hoisted) = (Some(id), String::new());
        let more = if is_kernel {
            self.kernel_parameters(function)
        } else {
            self.helper_parameters(function)
        };
        self.statement(body);
        if let Some(barrier) = self.barrier_in(body) {
            self.barriers.insert(id, barrier);
        }

        self.edits.insert(name, (name + 1, self.name_of(id)));
        let end = self.spans.partner(name + 1);
        let (first, comma) =
            if function.parameters.is_empty() { (name + 2, "") } else { (end, ", ") };
        self.edits.insert(first, (end + 1, format!("{comma}{more})")));
        for at in (start..name).chain(end + 1..open).filter(|_| !is_kernel) {
            let word = self.word(TokenId(at));
            if DROPPED.contains(&word) || word.starts_with("__attribute") {
                let last = if DROPPED.contains(&word) { at } else { self.spans.partner(at + 1) };
                self.edits.insert(at, (last + 1, String::new()));
            }
        }
        // PoCL loses a `local` variable whose address its optimiser has put into another function.
        let takes_local = |id: &VariableId| matches!(self.tree.variable(*id).ty.ty, Type::Pointer(_, to) if matches!(self.space(to.space), Space::Local | Space::Generic));
        let (linkage, leave) = match is_kernel {
            true => ("", "_cc_leave(_cc);"),
            false if function.parameters.iter().any(takes_local) => ("_CC_INLINE ", ""),
            false => ("static ", ""),
        };
        let contraction = self.contraction_at(start);
        // `local` variables must stay in the outermost block, and a pragma must come first in it.
        let added = |at| match at {
            _ if at == close && at == open + 1 => format!("{}{leave}", self.hoisted),
            _ if at == close => leave.to_owned(),
            _ if at == open + 1 => self.pragmas_before(at) + &self.hoisted,
            _ => self.pragmas_before(at),
        };
        format!(
            "\n#pragma {contraction}\n{linkage}{}{}",
            self.tokens(start..open),
            self.passage(open..close + 1, added)
        )
    }

    /// The pragma on contraction that is in force at a token of the file's scope.
    fn contraction_at(&self, start: u32) -> &str {
        let is_in_force = |(at, text): &&(TokenId, String)| {
            at.0 <= start && !text.starts_with("pack") && self.spans.is_outermost(at.0)
        };
        self.program
            .pragmas()
            .iter()
            .rfind(is_in_force)
            .map_or("OPENCL FP_CONTRACT DEFAULT", |(_, text)| text)
    }

    fn helper_parameters(&mut self, function: &Function) -> String {
        let mut more = String::from("private _cc_state *_cc");
        for &id in function
            .parameters
            .iter()
            .filter(|id| matches!(self.tree.variable(**id).ty.ty, Type::Pointer(..)))
        {
            let _ = write!(more, ", _cc_origin _cc_of{}", id.0);
        }
        more
    }

    fn kernel_parameters(&mut self, function: &Function) -> String {
        let mut more = String::from("global uint *_cc_scratch, uint4 _cc_slots");
        self.hoisted += "_cc_state _cc_own;\nprivate _cc_state *_cc = &_cc_own;\n";
        self.hoisted += "#if _CC_LOCAL_SLAB_WORDS\nlocal uint _cc_slab[_CC_LOCAL_SLAB_WORDS];\n_cc->slab = _cc_slab;\n#endif\n";
        self.hoisted += "_cc_enter(_cc, _cc_scratch, _cc_slots);\n";
        self.hoisted += "#if _CC_OBJECTS\nfor (uint _cc_n = 0; _cc_n < _CC_OBJECTS; _cc_n++) _cc->objects[_cc_n].size = 0;\n#endif\n";
        for &id in &function.parameters {
            let (variable, n) = (self.tree.variable(id), id.0);
            let Type::Pointer(_, to) = variable.ty.ty else { continue };
            let base = if variable.has_name {
                self.address(self.word(variable.at), to.space)
            } else {
                "0".into()
            };
            let object = self.object_id(id, to.space);
            let _ = write!(more, ", uint4 _cc_info{n}");
            let origin = if to.space == Space::Local {
                (self.needs_slabs, self.has_local_arguments) = (true, true);
                format!("_cc_local(_cc, {base}, {object}, _cc_info{n}.x, _cc_info{n}.z)")
            } else {
                let _ = write!(more, ", global uchar *_cc_stored{n}");
                format!("_cc_buffer(_cc, {base}, {object}, _cc_info{n}, _cc_stored{n})")
            };
            let offer = self.offer(&format!("_cc_of{n}"));
            let _ = writeln!(self.hoisted, "_cc_origin _cc_of{n} = {origin};{offer}");
        }
        more
    }

    /// The statement that makes an object known to the search by address.
    pub(super) fn offer(&mut self, origin: &str) -> String {
        self.most_objects += 1;
        format!("\n#if _CC_OBJECTS\n_cc->objects[{}] = {origin};\n#endif\n", self.most_objects - 1)
    }

    pub(super) fn replace(&mut self, id: ExpressionId, text: String) {
        let range = self.spans.range(id);
        self.edits.insert(range.start, (range.end, text));
    }

    /// Makes the edits for a statement and all within it.
    pub(super) fn statement(&mut self, first: StatementId) {
        // Each statement, with what is known of the barriers after it, and the token up to which all
        // code runs after it.
        let mut pending = vec![(first, None, 0)];
        while let Some((id, next_barrier, until)) = pending.pop() {
            let mut inner_until = 0;
            match self.tree.statement(id).kind {
                StatementKind::Expression(value) => {
                    self.certain = Some((value, until));
                    self.whole(value, false);
                }
                StatementKind::Sequence(_) => inner_until = until.max(self.tree.statement(id).at.0),
                // A jump to here passes over what came before.
                StatementKind::Case | StatementKind::Default | StatementKind::Label(_) => {
                    self.stored.clear();
                    self.label(id);
                }
                StatementKind::Declare(variable) => self.declare(variable),
                StatementKind::Return(value) => self.leave(id, value),
                StatementKind::Switch { test, .. } => self.whole(test, true),
                StatementKind::If { test, .. } | StatementKind::DoWhile { test, .. } => {
                    self.condition(id, test, next_barrier)
                }
                StatementKind::Loop { test, step, .. } => {
                    test.into_iter().for_each(|test| self.condition(id, test, next_barrier));
                    step.into_iter().for_each(|step| self.whole(step, false));
                }
                _ => {}
            }
            let inner = inner_statements(self.tree, id);
            let after = self.barriers_after(id, &inner);
            pending.extend(
                inner.into_iter().zip(after).rev().map(|(id, after)| (id, after, inner_until)),
            );
        }
    }

    fn whole(&mut self, id: ExpressionId, is_used: bool) {
        let code = self.with_use(is_used, |own| own.value(id));
        self.replace(id, code.text);
    }

    fn leave(&mut self, statement: StatementId, value: Option<ExpressionId>) {
        let at = self.tree.statement(statement).at.0;
        let is_kernel = self.function.is_some_and(|own| self.plan.kernels.contains(&own));
        let Some(value) = value else {
            if is_kernel {
                self.edits.insert(at, (at + 1, "return _cc_leave(_cc)".into()));
            }
            return;
        };
        let code = self.with_use(false, |own| own.value(value));
        let text = match self.node(value).ty {
            _ if is_kernel => format!("({}, _cc_leave(_cc))", code.text),
            Type::Pointer(..) => self.with_origin_in("_cc->result", value, code),
            _ => code.text,
        };
        self.replace(value, text);
    }
}
