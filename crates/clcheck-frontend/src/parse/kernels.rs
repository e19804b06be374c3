//! What each kernel uses, together with the functions that it calls.

use clcheck_program::Code;

use super::declarator::Parameter;
use super::observations::Demand;
use super::specifiers::Access;
use super::{Parsed, Parser, Trigger};
use crate::library::Syntax;
use crate::limit::Limit;
use crate::types::{Scalar, Space, Type};

#[derive(Clone, Copy)]
pub(super) struct Variable {
    pub(super) name: usize,
    pub(super) ty: Type,
}

#[derive(Default)]
pub(super) struct Function {
    pub(super) name: usize,
    pub(super) signature: u32,
    /// The previous function of the same name.
    pub(super) overloads: Option<usize>,
    /// How many functions of the same name precede it.
    pub(super) overload_count: usize,
    pub(super) is_overloaded: bool,
    pub(super) is_kernel: bool,
    /// It is a kernel, or has a word before it that may stand for `kernel`.
    pub(super) may_be_kernel: bool,
    pub(super) is_defined: bool,
    /// False for a C99 inline definition, of which the compiler need not keep a copy.
    pub(super) is_emitted: bool,
    pub(super) inline_at: Option<usize>,
    pub(super) called_at: Option<usize>,
    pub(super) work_group: Option<(usize, [u32; 3])>,
    pub(super) sub_group: Option<(usize, u32)>,
    /// Each callee, with the token of the call.
    pub(super) calls: Vec<(usize, usize)>,
    pub(super) locals: Vec<Variable>,
    /// The variables in `constant` memory that it names.
    pub(super) constants: Vec<u32>,
}

impl Parser<'_> {
    fn demand(&mut self, limit: Limit, amount: u64, kernel: usize, at: usize) {
        if amount > 0 {
            self.seen.demands.push(Demand { limit, amount, addresses: 0, kernel, at });
        }
    }

    pub(super) fn kernel_parameters(&mut self, kernel: usize, parameters: &[Parameter]) {
        self.seen.kernels.push(kernel);
        let (mut bytes, mut addresses, mut largest) = (0u64, 0, (0, kernel));
        let mut counts: Vec<Limit> = Vec::new();
        for parameter in parameters {
            let (ty, at) = (parameter.qualified.ty, parameter.name.unwrap_or(parameter.type_at));
            self.check_kernel_parameter(ty, at, parameter.type_at);
            counts.extend(match (ty, parameter.qualified.access) {
                (Type::Pointer(_, Space::Constant), _) => Some(Limit::ConstantArgs),
                (Type::Image(_), Access::Read) => Some(Limit::ReadImageArgs),
                (Type::Image(_), Access::Write) => Some(Limit::WriteImageArgs),
                (Type::Image(_), Access::ReadWrite) => Some(Limit::ReadWriteImageArgs),
                (Type::Sampler, _) => Some(Limit::Samplers),
                _ => None,
            });
            match self.types.layout(ty).filter(|_| !matches!(ty, Type::Pointer(..))) {
                Some(layout) => {
                    bytes = bytes.saturating_add(layout.size);
                    largest = largest.max((layout.size, at));
                }
                None => addresses += 1,
            }
        }
        for limit in Limit::ALL {
            self.demand(
                limit,
                counts.iter().filter(|counted| **counted == limit).count() as u64,
                kernel,
                kernel,
            );
        }
        let at = if largest.0 > bytes / 2 && largest.0 > 128 { largest.1 } else { kernel };
        self.seen.demands.push(Demand {
            limit: Limit::ParameterBytes,
            amount: bytes,
            addresses,
            kernel,
            at,
        });
    }

    fn check_kernel_parameter(&mut self, ty: Type, at: usize, type_at: usize) {
        match ty {
            Type::Pointer(_, Space::Unqualified | Space::Private | Space::Generic) => {
                let help = "qualify it with `global`, `constant` or `local`";
                let message = || "a kernel's pointer argument needs a named address space".into();
                self.seen.hazard(Code::AddressSpace, Trigger::Always, at, help, message);
            }
            Type::Number(Scalar::Bool | Scalar::Size | Scalar::PtrDiff, _) => {
                let what = "kernel arguments of type `bool`, `size_t`, `ptrdiff_t`, `intptr_t` or `uintptr_t`";
                self.seen.forbidden(
                    type_at,
                    what,
                    "pass an integer of fixed width, such as `uint` or `ulong`",
                );
            }
            Type::Record(_) if self.types.holds_pointer(ty) => {
                self.seen.syntax(Syntax::PointerToPointerArgument, at)
            }
            Type::Pointer(..) if matches!(self.types.target(ty), Some(Type::Pointer(..))) => {
                self.seen.syntax(Syntax::PointerToPointerArgument, at);
            }
            _ => {}
        }
    }

    /// Looks at the functions as a whole, once all are read.
    pub(super) fn summarise_functions(&mut self) {
        let uses_memory = self.walk_calls();
        let mut visited = vec![usize::MAX; self.functions.len()];
        // Every kernel goes through these lists, so they keep only what it needs.
        for function in &mut self.functions {
            function.calls.retain(|(callee, _)| uses_memory[*callee]);
            function.calls.sort_unstable();
            function.calls.dedup_by_key(|(callee, _)| *callee);
            function.constants.sort_unstable();
            function.constants.dedup();
        }
        for index in 0..self.functions.len() {
            let function = &self.functions[index];
            match (function.called_at, function.inline_at) {
                (Some(at), _) if !function.is_defined && self.text(at) != "printf" => {
                    self.seen.gap(at, format!("`{}` is declared but never defined", self.text(at)));
                }
                (Some(_), Some(at)) if !function.is_emitted && !function.is_kernel => {
                    self.seen.hazard(Code::PlainInline, Trigger::Sometimes, at, "write `static inline`", || {
                        "plain `inline` emits no function, so a call that is not inlined fails to link".into()
                    });
                }
                _ => {}
            }
            if function.is_kernel && function.is_defined {
                self.kernel_shape(index);
                if self.kernel_memory(index, &mut visited).is_err() {
                    return;
                }
            }
        }
    }

    /// Notes recursion. Returns, for each function, whether it may reach local or constant data.
    fn walk_calls(&mut self) -> Vec<bool> {
        #[derive(Clone, Copy, PartialEq)]
        enum Visit {
            Pending,
            Open,
            Done,
        }
        let functions = &self.functions;
        let mut visits = vec![Visit::Pending; functions.len()];
        let mut reaches: Vec<bool> =
            functions.iter().map(|f| !f.locals.is_empty() || !f.constants.is_empty()).collect();
        let mut path: Vec<(usize, usize)> = Vec::new();
        for root in 0..functions.len() {
            path.extend((visits[root] == Visit::Pending).then_some((root, 0)));
            while let Some((caller, next)) = path.pop() {
                let Some(&(callee, at)) = functions[caller].calls.get(next) else {
                    visits[caller] = Visit::Done;
                    continue;
                };
                visits[caller] = Visit::Open;
                match visits[callee] {
                    Visit::Pending => path.extend([(caller, next), (callee, 0)]),
                    visit => {
                        if visit == Visit::Open {
                            self.seen.hazard(Code::ForbiddenConstruct, Trigger::Sometimes, at, "rewrite it as a loop", || {
                                "OpenCL C does not allow recursion, although some drivers build it".into()
                            });
                        }
                        reaches[caller] |= reaches[callee] || visit == Visit::Open;
                        path.push((caller, next + 1));
                    }
                }
            }
        }
        reaches
    }

    fn kernel_shape(&mut self, index: usize) {
        let Function { name, work_group, sub_group, .. } = self.functions[index];
        if let Some((at, sizes)) = work_group {
            let total =
                sizes.iter().fold(1u64, |total, size| total.saturating_mul(u64::from(*size)));
            self.demand(Limit::WorkGroupSize, total, name, at);
            for (limit, size) in
                [Limit::WorkItemsX, Limit::WorkItemsY, Limit::WorkItemsZ].into_iter().zip(sizes)
            {
                self.demand(limit, size.into(), name, at);
            }
        }
        if let Some((at, size)) = sub_group {
            self.demand(Limit::SubGroupSize, size.into(), name, at);
        }
    }

    fn kernel_memory(&mut self, kernel: usize, visited: &mut [usize]) -> Parsed {
        let name = self.functions[kernel].name;
        let (mut locals, mut constants) = (Vec::new(), Vec::new());
        let (mut pending, mut calls) = (vec![kernel], 0);
        while let Some(index) = pending.pop() {
            calls += 1;
            if std::mem::replace(&mut visited[index], kernel) != kernel {
                let function = &self.functions[index];
                locals.extend(&function.locals);
                constants.extend(&function.constants);
                pending.extend(function.calls.iter().map(|(callee, _)| *callee));
            }
        }
        self.spend(name, 2 * (calls + locals.len() + constants.len()))?;
        constants.sort_unstable();
        constants.dedup();
        let constants: Vec<Variable> =
            constants.into_iter().map(|index: u32| self.constants[index as usize]).collect();
        self.total(Limit::LocalMemory, &locals, name);
        self.total(Limit::ConstantData, &constants, name);
        Ok(())
    }

    /// Adds up variables without padding, so that the total is never too high.
    fn total(&mut self, limit: Limit, variables: &[Variable], kernel: usize) {
        let (mut total, mut largest) = (0u64, (0, kernel));
        for &Variable { name, ty } in variables {
            let Some(layout) = self.types.layout(ty) else {
                self.seen.gap(name, format!("cannot tell the size of `{}`", self.text(name)));
                continue;
            };
            self.seen.reads_address_width |= layout.holds_address;
            total = total.saturating_add(layout.size);
            if layout.size > largest.0 {
                largest = (layout.size, name);
            }
        }
        self.demand(limit, total, kernel, largest.1);
    }
}
