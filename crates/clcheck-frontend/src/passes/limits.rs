//! How much of each limit a kernel uses, together with the functions that it calls.

use clcheck_program::Version;
use clcheck_text::limits::{SEARCH_STEPS, SEARCH_STEPS_PER_TOKEN};

use super::Walk;
use super::calls::CallGraph;
use crate::diagnostic::Cause;
use crate::limit::Limit;
use crate::target::Question;
use crate::tree::{ExpressionKind, Function, Storage, TokenId, Variable, VariableId};
use crate::types::{Access, Qualified, Space, Type};

/// How much of a limit a kernel uses. It becomes a [`crate::Demand`].
pub(crate) struct Amount {
    pub(crate) limit: Limit,
    pub(crate) amount: u64,
    /// Addresses to add to `amount`, in the target's width.
    pub(crate) addresses: u64,
    /// See [`crate::Demand::range`].
    pub(crate) range: Option<(u64, u64)>,
    pub(crate) kernel: TokenId,
    pub(crate) at: TokenId,
}

struct Measure<'w, 'a> {
    walk: &'w mut Walk<'a>,
    kernel: TokenId,
    amounts: Vec<Amount>,
}

pub(crate) fn amounts(walk: &mut Walk<'_>, graph: &CallGraph) -> Vec<Amount> {
    let tree = walk.tree;
    let mut measure = Measure { walk, kernel: TokenId(0), amounts: Vec::new() };
    // Every kernel goes through these lists, so they keep only the calls that lead to memory.
    let leads_to_memory = |callee: &usize| graph.nodes[*callee].reaches_memory;
    let callees: Vec<Vec<usize>> = graph
        .nodes
        .iter()
        .map(|node| {
            node.calls.iter().map(|(callee, _)| callee.0 as usize).filter(leads_to_memory).collect()
        })
        .collect();
    let stacks = measure.stacks(graph);
    let mut of_all_kernels = Vec::new();
    // For each function, the latest kernel that reached it.
    let mut visitors = vec![usize::MAX; tree.functions.len()];
    for (index, function) in tree.functions.iter().enumerate() {
        if !function.is_kernel || function.body.is_none() {
            continue;
        }
        measure.kernel = function.at;
        measure.parameters(function);
        measure.shape(function);
        if let Some(Bytes { total, largest: Some((_, at)) }) = stacks.get(index) {
            measure.add_if_unusual(Limit::PrivateMemory, *total, *at);
        }
        let (mut variables, mut pending, mut steps) = (Vec::new(), vec![index], 0);
        while let Some(next) = pending.pop() {
            steps += 2;
            if std::mem::replace(&mut visitors[next], index) != index {
                variables.extend_from_slice(&graph.nodes[next].variables);
                pending.extend_from_slice(&callees[next]);
            }
        }
        let Some(left) = measure.walk.steps.checked_sub(steps + 2 * variables.len()) else {
            let limits = || vec![SEARCH_STEPS.to_string(), SEARCH_STEPS_PER_TOKEN.to_string()];
            measure.walk.diagnostics.add(Cause::TooManySteps, function.at, limits);
            break;
        };
        measure.walk.steps = left;
        variables.sort_unstable();
        variables.dedup();
        measure.memory(Limit::LocalMemory, Space::Local, &variables);
        measure.memory(Limit::ConstantData, Space::Constant, &variables);
        measure.constant_arguments(function, &variables);
        measure.samplers(function, &variables);
        of_all_kernels.append(&mut variables);
    }
    of_all_kernels.sort_unstable();
    of_all_kernels.dedup();
    measure.program_constant_data(&of_all_kernels);
    measure.global_variables();
    measure.amounts
}

/// The size of some variables, without padding, so that it is never too high.
#[derive(Clone, Copy, Default)]
struct Bytes {
    total: u64,
    /// The size and the name of the largest variable.
    largest: Option<(u64, TokenId)>,
}

impl Bytes {
    fn add(&mut self, other: Self) {
        self.total = self.total.saturating_add(other.total);
        if other.largest.map(|(size, _)| size) > self.largest.map(|(size, _)| size) {
            self.largest = other.largest;
        }
    }
}

/// What every full-profile device has of a limit.
fn usual(limit: Limit) -> u64 {
    limit.minimum(Version::V3_0, false)
}

fn is_private_aggregate(variable: &Variable) -> bool {
    matches!(variable.ty.ty, Type::Array(_) | Type::Record(_))
        && variable.storage == Storage::Automatic
        && variable.ty.qualifiers.space == Space::Private
}

impl Measure<'_, '_> {
    fn add(&mut self, limit: Limit, amount: u64, at: TokenId) {
        if amount > 0 {
            self.push(limit, amount, None, at);
        }
    }

    /// Adds an amount only above the usual minimum, for limits that nearly every kernel uses.
    fn add_if_unusual(&mut self, limit: Limit, amount: u64, at: TokenId) {
        if amount > usual(limit) {
            self.push(limit, amount, None, at);
        }
    }

    fn add_range(&mut self, limit: Limit, least: u64, most: u64) {
        if most > 0 {
            self.push(limit, least, Some((least, most)), self.kernel);
        }
    }

    fn push(&mut self, limit: Limit, amount: u64, range: Option<(u64, u64)>, at: TokenId) {
        self.amounts.push(Amount { limit, amount, addresses: 0, range, kernel: self.kernel, at });
    }

    /// A driver may spend an argument on each `constant` variable too.
    fn constant_arguments(&mut self, kernel: &Function, variables: &[VariableId]) {
        let type_of = |id: &VariableId| self.walk.tree.variable(*id).ty;
        let is_argument =
            |ty: &Qualified| matches!(ty.ty, Type::Pointer(_, to) if to.space == Space::Constant);
        let is_data =
            |ty: &Qualified| ty.qualifiers.space == Space::Constant && ty.ty != Type::SAMPLER;
        let least = kernel.parameters.iter().map(type_of).filter(is_argument).count() as u64;
        let most = least + variables.iter().map(type_of).filter(is_data).count() as u64;
        self.add_range(Limit::ConstantArgs, least, most);
    }

    /// A driver may count each sampler variable, or share those that are alike.
    fn samplers(&mut self, kernel: &Function, variables: &[VariableId]) {
        let count = |ids: &[VariableId]| {
            ids.iter().filter(|id| self.walk.tree.variable(**id).ty.ty == Type::SAMPLER).count()
        };
        let least = count(&kernel.parameters) as u64;
        let most = least + count(variables) as u64;
        self.add_range(Limit::Samplers, least, most);
    }

    fn parameters(&mut self, kernel: &Function) {
        let tree = self.walk.tree;
        let (mut bytes, mut addresses, mut largest) = (0u64, 0, (0, self.kernel));
        let (mut read, mut written, mut both, mut pipes) = (0, 0, 0, 0);
        for parameter in kernel.parameters.iter().map(|id| tree.variable(*id)) {
            let ty = parameter.ty.ty;
            match ty {
                Type::Image(_, Access::ReadOnly) => read += 1,
                Type::Image(_, Access::WriteOnly) => written += 1,
                Type::Image(_, Access::ReadWrite) => both += 1,
                Type::Pipe(packet, _) => {
                    pipes += 1;
                    let packet = self.size(tree.types.get(packet), parameter.at);
                    self.add(Limit::PipePacket, packet.total, parameter.at);
                }
                _ => {}
            }
            match (ty, tree.types.layout(ty)) {
                (Type::Pointer(..), _) | (_, None) => addresses += 1,
                (_, Some(layout)) => {
                    bytes = bytes.saturating_add(layout.size);
                    largest = largest.max((layout.size, parameter.at));
                }
            }
        }
        self.add(Limit::ReadImageArgs, read, self.kernel);
        self.add(Limit::WriteImageArgs, written, self.kernel);
        self.add(Limit::ReadWriteImageArgs, if both > 0 { both + written } else { 0 }, self.kernel);
        self.add(Limit::PipeArgs, pipes, self.kernel);
        self.add_if_unusual(Limit::Parameters, kernel.parameters.len() as u64, self.kernel);
        // One large parameter is the place to point at; many small ones are the kernel's fault.
        let at = if largest.0 > bytes / 2 && largest.0 > 128 { largest.1 } else { self.kernel };
        let (limit, kernel) = (Limit::ParameterBytes, self.kernel);
        self.amounts.push(Amount { limit, amount: bytes, addresses, range: None, kernel, at });
    }

    fn shape(&mut self, kernel: &Function) {
        if let Some((at, sizes)) = kernel.work_group {
            let total =
                sizes.iter().fold(1u64, |total, size| total.saturating_mul(u64::from(*size)));
            self.add(Limit::WorkGroupSize, total, at);
            for (limit, size) in
                [Limit::WorkItemsX, Limit::WorkItemsY, Limit::WorkItemsZ].into_iter().zip(sizes)
            {
                self.add(limit, size.into(), at);
            }
            if let Some((at, size @ 1..)) = kernel.sub_group {
                self.add(Limit::SubGroups, total.div_ceil(size.into()), at);
            }
        }
        if let Some((at, size)) = kernel.sub_group {
            self.add(Limit::SubGroupSize, size.into(), at);
        }
    }

    /// The size of the variable at `at`, which has this type. An unknown size is reported.
    fn size(&mut self, ty: Type, at: TokenId) -> Bytes {
        let Some(layout) = self.walk.tree.types.layout(ty) else {
            self.walk.report(Cause::UnknownSize, at);
            return Bytes::default();
        };
        if layout.holds_address {
            self.walk.answers.ask(Question::WideAddresses);
        }
        Bytes { total: layout.size, largest: Some((layout.size, at)) }
    }

    /// Adds up the sizes of the variables in one address space.
    fn bytes_in(&mut self, space: Space, variables: &[VariableId]) -> Bytes {
        let tree = self.walk.tree;
        let mut bytes = Bytes::default();
        for variable in variables.iter().map(|id| tree.variable(*id)) {
            if variable.ty.qualifiers.space == space
                && variable.ty.ty != Type::SAMPLER
                && variable.storage != Storage::External
            {
                bytes.add(self.size(variable.ty.ty, variable.at));
            }
        }
        bytes
    }

    fn memory(&mut self, limit: Limit, space: Space, variables: &[VariableId]) {
        if let Bytes { total: total @ 1.., largest: Some((largest, at)) } =
            self.bytes_in(space, variables)
        {
            // The limit on constant data is for one allocation, and a driver may make several.
            self.push(limit, total, (space == Space::Constant).then_some((largest, total)), at);
        }
    }

    /// The constant data of all kernels, if that is more than any one kernel's.
    fn program_constant_data(&mut self, variables: &[VariableId]) {
        let tree = self.walk.tree;
        // A size that is not known has been reported for its kernel.
        let is_sized = |id: &VariableId| tree.types.layout(tree.variable(*id).ty.ty).is_some();
        let variables: Vec<_> = variables.iter().copied().filter(is_sized).collect();
        let Bytes { total, largest: Some((_, at)) } = self.bytes_in(Space::Constant, &variables)
        else {
            return;
        };
        if !self.amounts.iter().any(|own| (own.limit, own.amount) == (Limit::ConstantData, total)) {
            self.kernel = at;
            self.add_if_unusual(Limit::ProgramConstantData, total, at);
        }
    }

    /// The limit is on each variable that the program defines, whether or not a kernel uses it.
    fn global_variables(&mut self) {
        for variable in &self.walk.tree.variables {
            if variable.storage == Storage::Lasting
                && variable.ty.qualifiers.space == Space::Global
                && matches!(variable.ty.ty, Type::Array(_) | Type::Record(_))
                && self.walk.tree.types.is_complete(variable.ty.ty)
            {
                self.kernel = variable.at;
                let bytes = self.size(variable.ty.ty, variable.at);
                self.add(Limit::GlobalVariable, bytes.total, variable.at);
            }
        }
    }

    /// For each function, the private arrays and structs along its costliest chain of calls. The
    /// list is empty if all such variables together would fit any device, which saves a walk of the
    /// tree.
    fn stacks(&mut self, graph: &CallGraph) -> Vec<Bytes> {
        let tree = self.walk.tree;
        let size = |variable: &Variable| match is_private_aggregate(variable) {
            true => tree.types.layout(variable.ty.ty).map_or(0, |layout| layout.size),
            false => 0,
        };
        // Another target that shares this reading may have addresses of twice the width.
        if tree.variables.iter().map(size).fold(0, u64::saturating_add)
            <= usual(Limit::PrivateMemory) / 2
        {
            return Vec::new();
        }
        let mut stacks = vec![Bytes::default(); tree.functions.len()];
        let mut is_counted = vec![false; tree.variables.len()];
        for index in graph.order.iter().map(|id| id.0 as usize) {
            let callees = graph.nodes[index].calls.iter().map(|(id, _)| stacks[id.0 as usize]);
            let mut stack = callees.max_by_key(|stack| stack.total).unwrap_or_default();
            for expression in tree.expressions_of(&tree.functions[index]) {
                if let ExpressionKind::Variable(id) = expression.kind
                    && expression.is_evaluated
                    && size(tree.variable(id)) > 0
                    && !std::mem::replace(&mut is_counted[id.0 as usize], true)
                {
                    stack.add(self.size(tree.variable(id).ty.ty, tree.variable(id).at));
                }
            }
            stacks[index] = stack;
        }
        stacks
    }
}
