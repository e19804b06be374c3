//! What a kernel reaches, and the facts about all of that which decide how it is checked.

use std::collections::HashSet;

use clcheck_frontend::Typed;
use clcheck_frontend::builtins::Special;
use clcheck_frontend::tree::{
    Callee, ExpressionId, ExpressionKind as Kind, FunctionId, StatementId, StatementKind, Storage,
    TokenId, Tree, VariableId,
};
use clcheck_frontend::types::Type;
use clcheck_frontend::types::basic::Space;

use crate::{Unsupported, unsupported};

/// The generator recurses, so it refuses a longer chain of operators, or of calls.
const MOST_DEPTH: u32 = 4000;

#[derive(Default)]
pub(crate) struct Plan {
    /// The wanted kernel, and then any others that share variables with it.
    pub(crate) kernels: Vec<FunctionId>,
    /// The functions that those call, and themselves. Each comes after all that it calls.
    pub(crate) functions: Vec<FunctionId>,
    pub(crate) called: HashSet<FunctionId>,
    /// The variables that are used other than by their name alone.
    pub(crate) addressed: HashSet<VariableId>,
    /// The variables that are given a value which is only loaded from somewhere.
    pub(crate) copied_into: HashSet<VariableId>,
    /// Whether a pointer to private memory may get where its origin is lost.
    pub(crate) loses_private_pointers: bool,
    /// Whether a pointer changes its type, so that it may be misaligned.
    pub(crate) casts_pointers: bool,
    /// Whether a pointer to shared memory loses its space. A compiler that takes this has generic
    /// pointers, whether or not it says so.
    pub(crate) mixes_spaces: bool,
    builtins: HashSet<String>,
    pub(crate) uses_program_variables: bool,
}

impl Plan {
    pub(crate) fn of(program: &Typed, kernel: &str) -> Result<Self, Box<Unsupported>> {
        let functions = (0..).map(FunctionId).zip(&program.tree.functions);
        let mut kernels: Vec<_> =
            functions.filter(|(_, own)| own.is_kernel && own.body.is_some()).collect();
        kernels.sort_by_key(|(_, own)| program.text(own.at) != kernel);
        if kernels.first().is_none_or(|(_, own)| program.text(own.at) != kernel) {
            return Err(Box::new(Unsupported {
                reason: "clcheck does not see its definition".into(),
                site: Default::default(),
            }));
        }
        let kernels: Vec<_> = kernels.into_iter().map(|(id, _)| id).collect();
        let plan = Self::reaching(program, &kernels[..1])?;
        // A twin has its own copy of the program's variables, so it must stand for every kernel.
        if plan.uses_program_variables { Self::reaching(program, &kernels) } else { Ok(plan) }
    }

    fn reaching(program: &Typed, kernels: &[FunctionId]) -> Result<Self, Box<Unsupported>> {
        let mut plan = Self { kernels: kernels.to_vec(), ..Self::default() };
        let mut ordered = kernels.to_vec();
        ordered.sort();
        for kernel in ordered {
            plan.add(program, kernel, &mut Vec::new())?;
        }
        match kernels.iter().find(|own| plan.called.contains(own)) {
            Some(&own) => Err(unsupported(
                program,
                program.tree.function(own).at,
                "kernels call each other and share variables",
            )),
            None => Ok(plan),
        }
    }

    /// Whether a built-in function is called whose name has this in it.
    pub(crate) fn calls(&self, part: &str) -> bool {
        self.builtins.iter().any(|name| name.contains(part))
    }

    pub(crate) fn has_collectives(&self) -> bool {
        self.calls("barrier") || self.calls("work_group")
    }

    fn add(
        &mut self,
        program: &Typed,
        id: FunctionId,
        callers: &mut Vec<FunctionId>,
    ) -> Result<(), Box<Unsupported>> {
        let (tree, function) = (program.tree, program.tree.function(id));
        let name = program.text(function.at);
        let Some(body) = function.body else {
            return Err(unsupported(
                program,
                function.at,
                format!("`{name}` is defined elsewhere"),
            ));
        };
        if callers.contains(&id) || callers.len() > MOST_DEPTH as usize {
            return Err(unsupported(program, function.at, format!("`{name}` calls itself")));
        }
        if self.functions.contains(&id) {
            return Ok(());
        }
        callers.push(id);
        let mut statements = vec![body];
        let mut depths = vec![0; function.expressions.len()];
        for index in function.expressions.clone() {
            let (own, start) = (tree.expression(ExpressionId(index)), function.expressions.start);
            let mut depth = 0;
            tree.for_each_operand(ExpressionId(index), |operand| {
                depth =
                    depth.max(1 + depths.get(operand.0.wrapping_sub(start) as usize).unwrap_or(&0))
            });
            depths[(index - start) as usize] = depth;
            match own.kind {
                _ if !own.is_evaluated => {}
                _ if depth > MOST_DEPTH => {
                    return Err(unsupported(program, own.at, "an expression is too long"));
                }
                Kind::Statements(inner, _) => statements.push(inner),
                Kind::Call(Callee::Function(callee), _) => {
                    self.called.insert(callee);
                    self.add(program, callee, callers)?;
                }
                _ => self.note(program, ExpressionId(index))?,
            }
        }
        while let Some(id) = statements.pop() {
            match tree.statement(id).kind {
                StatementKind::Error => return Err(not_understood(program, tree.statement(id).at)),
                StatementKind::Assembly => {
                    return Err(unsupported(
                        program,
                        tree.statement(id).at,
                        "it has inline assembly",
                    ));
                }
                StatementKind::Declare(variable) => {
                    self.note_copy(tree, variable, tree.variable(variable).initializer)
                }
                _ => statements.extend(inner_statements(tree, id)),
            }
        }
        callers.pop();
        self.functions.push(id);
        Ok(())
    }

    fn note(&mut self, program: &Typed, id: ExpressionId) -> Result<(), Box<Unsupported>> {
        let (tree, own) = (program.tree, program.tree.expression(id));
        let is_private_pointer =
            |id| matches!(tree.expression(id).ty, Type::Pointer(_, to) if !to.space.is_shared());
        match own.kind {
            Kind::Error(_) => return Err(not_understood(program, own.at)),
            _ if own.ty == Type::Unknown => return Err(not_understood(program, own.at)),
            Kind::Block(_)
            | Kind::Call(Callee::Block | Callee::Special(Special::EnqueueKernel), _) => {
                return Err(unsupported(program, own.at, "it uses blocks"));
            }
            Kind::Call(..) => {
                self.builtins.insert(program.text(own.at).to_owned());
            }
            Kind::Variable(variable) => {
                let own = tree.variable(variable);
                self.uses_program_variables |= own.storage == Storage::Lasting
                    && own.ty.qualifiers.space == Space::Global
                    && !own.ty.qualifiers.is_const;
            }
            Kind::Address(object) => {
                self.addressed.extend(root(tree, object));
                self.loses_private_pointers |= is_private_pointer(object);
            }
            // A component that is chosen at run time has no lane of its own.
            Kind::Index(vector, _) if matches!(tree.expression(vector).ty, Type::Number(..)) => {
                self.addressed.extend(root(tree, vector))
            }
            Kind::Convert(operand) if matches!(tree.expression(operand).ty, Type::Array(_)) => {
                self.addressed.extend(root(tree, operand))
            }
            Kind::Cast(operand) | Kind::Convert(operand) | Kind::Reinterpret(operand) => {
                match (tree.expression(operand).ty, own.ty) {
                    (Type::Pointer(from, before), Type::Pointer(to, after)) => {
                        self.casts_pointers |= from != to;
                        self.mixes_spaces |=
                            before.space.is_shared() && after.space == Space::Unqualified;
                    }
                    (_, Type::Pointer(..)) => self.casts_pointers = true,
                    _ => {
                        self.loses_private_pointers |=
                            is_private_pointer(operand) && !matches!(own.kind, Kind::Convert(_))
                    }
                }
            }
            Kind::Assign(_, target, value) => {
                self.loses_private_pointers |= is_private_pointer(target)
                    && !matches!(tree.expression(target).kind, Kind::Variable(_));
                root(tree, target)
                    .into_iter()
                    .for_each(|variable| self.note_copy(tree, variable, Some(value)));
            }
            Kind::Parts(list) => {
                self.loses_private_pointers |=
                    tree.expression_list(list).iter().copied().any(is_private_pointer)
            }
            _ => {}
        }
        Ok(())
    }

    fn note_copy(&mut self, tree: &Tree, variable: VariableId, value: Option<ExpressionId>) {
        if value.is_some_and(|own| is_place(tree, tree.unconverted(own))) {
            self.copied_into.insert(variable);
        }
    }
}

fn not_understood(program: &Typed, at: TokenId) -> Box<Unsupported> {
    unsupported(program, at, "clcheck does not understand this code")
}

/// Whether an expression names an object, or some components of one.
pub(crate) fn is_place(tree: &Tree, id: ExpressionId) -> bool {
    match tree.expression(id).kind {
        Kind::Variable(_) | Kind::Dereference(_) => true,
        Kind::Index(base, _) if matches!(tree.expression(base).ty, Type::Pointer(..)) => true,
        Kind::Index(whole, _) | Kind::Member(whole) | Kind::Swizzle(whole) => is_place(tree, whole),
        _ => false,
    }
}

/// The variable that an object is a part of, unless a pointer leads to it.
pub(crate) fn root(tree: &Tree, id: ExpressionId) -> Option<VariableId> {
    match tree.expression(id).kind {
        Kind::Variable(variable) => Some(variable),
        Kind::Index(base, _) if matches!(tree.expression(base).ty, Type::Pointer(..)) => None,
        Kind::Index(whole, _) | Kind::Member(whole) | Kind::Swizzle(whole) => root(tree, whole),
        _ => None,
    }
}

/// The statements directly within one.
pub(crate) fn inner_statements(tree: &Tree, id: StatementId) -> Vec<StatementId> {
    match tree.statement(id).kind {
        StatementKind::Sequence(list) => tree.statement_list(list).to_vec(),
        StatementKind::If { then, otherwise, .. } => [then].into_iter().chain(otherwise).collect(),
        StatementKind::Loop { body, .. }
        | StatementKind::DoWhile { body, .. }
        | StatementKind::Switch { body, .. } => vec![body],
        _ => Vec::new(),
    }
}
