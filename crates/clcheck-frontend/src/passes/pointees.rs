//! What a program may do with the memory behind each pointer or image.
//!
//! Uses flow backwards, from an access to the pointer that it goes through, and from there to
//! whatever that pointer may have been given. The order of statements does not count.

use crate::lex::sym;
use crate::tokens::Tokens;
use crate::tree::{
    Callee, Category, ExpressionId, ExpressionKind as Kind, StatementKind, Tree, VariableId,
};
use crate::types::{Access, Type};

const READ: u8 = 1;
const WRITE: u8 = 2;
/// The pointer goes where it cannot be followed.
const ESCAPE: u8 = 4;

/// A node for each expression, then each variable, then each function's result.
pub(crate) struct Pointees<'a> {
    tree: &'a Tree,
    uses: Vec<u8>,
    /// A node, and one that has all of its uses.
    edges: Vec<(usize, usize)>,
}

impl<'a> Pointees<'a> {
    pub(crate) fn of(tree: &'a Tree, tokens: Tokens<'_>) -> Self {
        let nodes = tree.expressions.len() + tree.variables.len() + tree.functions.len();
        let mut own = Self { tree, uses: vec![0; nodes], edges: Vec::new() };
        let mut is_loaded = vec![true; tree.expressions.len()];
        // An expression comes after its operands, so this meets its consumer first.
        for index in
            (0..tree.expressions.len()).rev().filter(|index| tree.expressions[*index].is_evaluated)
        {
            own.visit(ExpressionId(index as u32), &mut is_loaded, tokens);
        }
        for (index, variable) in tree.variables.iter().enumerate() {
            if let Some(initializer) = variable.initializer {
                own.flow(own.variable(VariableId(index as u32)), initializer);
            }
        }
        let mut bodies: Vec<_> = tree
            .functions
            .iter()
            .enumerate()
            .filter(|(_, own)| !own.expressions.is_empty())
            .collect();
        bodies.sort_by_key(|(_, function)| function.expressions.start);
        for statement in &tree.statements {
            match statement.kind {
                StatementKind::Return(Some(value)) => {
                    let after = bodies.partition_point(|(_, own)| own.expressions.start <= value.0);
                    if let Some((function, _)) = after.checked_sub(1).map(|index| bodies[index]) {
                        own.flow(own.result(function), value);
                    }
                }
                StatementKind::Assembly | StatementKind::Error => own.uses.fill(ESCAPE),
                _ => {}
            }
        }
        own.propagate();
        own
    }

    /// Whether the memory behind a variable may be read, and whether it may be written.
    pub(crate) fn of_variable(&self, id: VariableId) -> (bool, bool) {
        let uses = self.uses[self.variable(id)];
        let is_read_only = match self.tree.variable(id).ty.ty {
            Type::Pointer(_, qualifiers) => qualifiers.is_read_only(),
            Type::Image(_, access) => access == Access::ReadOnly,
            _ => true,
        };
        (uses & (READ | ESCAPE) != 0, uses & WRITE != 0 || (uses & ESCAPE != 0 && !is_read_only))
    }

    fn variable(&self, id: VariableId) -> usize {
        self.tree.expressions.len() + id.0 as usize
    }

    fn result(&self, function: usize) -> usize {
        self.tree.expressions.len() + self.tree.variables.len() + function
    }

    fn is_pointer(&self, id: ExpressionId) -> bool {
        matches!(self.tree.expression(id).ty, Type::Pointer(..) | Type::Image(..) | Type::Array(_))
    }

    /// Whether it is a pointer that is kept in memory. Its own node stands for that memory.
    fn is_stored_pointer(&self, id: ExpressionId) -> bool {
        let own = self.tree.expression(id);
        matches!(own.ty, Type::Pointer(..))
            && own.category == Category::Object
            && !matches!(own.kind, Kind::Variable(_))
    }

    /// Gives a pointer all the uses of a node.
    fn flow(&mut self, from: usize, pointer: ExpressionId) {
        if self.is_pointer(pointer) && !self.is_stored_pointer(pointer) {
            self.edges.push((from, pointer.0 as usize));
        }
    }

    fn mark(&mut self, pointer: ExpressionId, uses: u8) {
        if self.is_pointer(pointer) && !self.is_stored_pointer(pointer) {
            self.uses[pointer.0 as usize] |= uses;
        }
    }

    fn visit(&mut self, id: ExpressionId, is_loaded: &mut [bool], tokens: Tokens<'_>) {
        let (tree, node) = (self.tree, id.0 as usize);
        let own = tree.expression(id);
        let is_object = own.category != Category::Value && !matches!(own.kind, Kind::Variable(_));
        if is_object && is_loaded[node] && !matches!(own.ty, Type::Array(_)) {
            self.uses[node] |= READ;
        }
        match own.kind {
            Kind::Variable(variable) if self.is_pointer(id) => {
                self.edges.push((node, self.variable(variable)))
            }
            Kind::Dereference(base) | Kind::Index(base, _) if self.is_pointer(base) => {
                self.flow(node, base)
            }
            Kind::Address(part) if matches!(tree.expression(part).kind, Kind::Variable(_)) => {
                self.mark(part, ESCAPE)
            }
            Kind::Address(part)
            | Kind::Member(part)
            | Kind::Swizzle(part)
            | Kind::Index(part, _) => {
                is_loaded[part.0 as usize] = false;
                self.edges.push((node, part.0 as usize));
            }
            Kind::Assign(operator, target, value) => {
                self.store(target, operator != sym::ASSIGN, is_loaded);
                match tree.expression(target).kind {
                    Kind::Variable(variable) => self.flow(self.variable(variable), value),
                    _ => self.mark(value, ESCAPE),
                }
                self.flow(node, target);
            }
            Kind::Step(target) => {
                self.store(target, true, is_loaded);
                self.flow(node, target);
            }
            Kind::Call(Callee::Function(callee), list) if tree.function(callee).body.is_some() => {
                for (parameter, argument) in
                    tree.function(callee).parameters.iter().zip(tree.expression_list(list))
                {
                    self.flow(self.variable(*parameter), *argument);
                }
                self.edges.push((node, self.result(callee.0 as usize)));
            }
            Kind::Call(Callee::Builtin(_) | Callee::Special(_), list) => {
                for &argument in tree.expression_list(list) {
                    self.mark(
                        argument,
                        builtin_use(tokens.text(own.at), tree.expression(argument).ty),
                    );
                    self.flow(node, argument);
                }
            }
            Kind::Statements(_, Some(value)) => self.flow(node, value),
            Kind::Call(..) | Kind::Parts(_) | Kind::Error(_) => {
                tree.for_each_operand(id, |operand| self.mark(operand, ESCAPE))
            }
            Kind::Cast(operand) | Kind::Reinterpret(operand)
                if !self.is_pointer(id) && own.ty != Type::Void =>
            {
                self.mark(operand, ESCAPE)
            }
            _ if self.is_pointer(id) => {
                tree.for_each_operand(id, |operand| self.flow(node, operand))
            }
            _ => {}
        }
    }

    fn store(&mut self, target: ExpressionId, also_loads: bool, is_loaded: &mut [bool]) {
        if !matches!(self.tree.expression(target).kind, Kind::Variable(_)) {
            is_loaded[target.0 as usize] = also_loads;
            self.uses[target.0 as usize] |= WRITE;
        }
    }

    fn propagate(&mut self) {
        self.edges.sort_unstable();
        let mut pending: Vec<usize> =
            (0..self.uses.len()).filter(|node| self.uses[*node] != 0).collect();
        while let Some(node) = pending.pop() {
            let first = self.edges.partition_point(|(from, _)| *from < node);
            for &(_, to) in self.edges[first..].iter().take_while(|(from, _)| *from == node) {
                if self.uses[node] & !self.uses[to] != 0 {
                    self.uses[to] |= self.uses[node];
                    pending.push(to);
                }
            }
        }
    }
}

/// What a built-in function does with an argument that has been converted to its parameter's type.
fn builtin_use(name: &str, argument: Type) -> u8 {
    match argument {
        _ if name.starts_with("get_")
            || name.starts_with("to_")
            || matches!(name, "prefetch" | "printf") =>
        {
            0
        }
        Type::Pointer(_, qualifiers) if qualifiers.is_read_only() => READ,
        _ if name.contains("read") || name.contains("load") => READ,
        _ if name.contains("store") || name.ends_with("_init") => WRITE,
        _ if name.starts_with("atom") => READ | WRITE,
        _ => WRITE,
    }
}
