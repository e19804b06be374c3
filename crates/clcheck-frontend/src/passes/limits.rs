//! How much of each limit a kernel uses, together with the functions that it calls.

use clcheck_text::limits::{SEARCH_STEPS, SEARCH_STEPS_PER_TOKEN};

use super::Walk;
use super::calls::CallGraph;
use crate::diagnostic::Cause;
use crate::limit::Limit;
use crate::target::Question;
use crate::tree::{Function, Storage, TokenId, VariableId};
use crate::types::{Access, Qualified, Space, Type};

/// How much of something a kernel uses.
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
    // For each function, the latest kernel that reached it.
    let mut visitors = vec![usize::MAX; tree.functions.len()];
    for (index, function) in tree.functions.iter().enumerate() {
        if !function.is_kernel || function.body.is_none() {
            continue;
        }
        measure.kernel = function.at;
        measure.parameters(function);
        measure.shape(function);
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
    }
    measure.amounts
}

impl Measure<'_, '_> {
    fn add(&mut self, limit: Limit, amount: u64, at: TokenId) {
        if amount > 0 {
            self.push(limit, amount, None, at);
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
        if most > 0 {
            self.push(Limit::ConstantArgs, least, Some((least, most)), self.kernel);
        }
    }

    fn parameters(&mut self, kernel: &Function) {
        let tree = self.walk.tree;
        let (mut bytes, mut addresses, mut largest) = (0u64, 0, (0, self.kernel));
        let mut counted = Vec::new();
        for parameter in kernel.parameters.iter().map(|id| tree.variable(*id)) {
            let ty = parameter.ty.ty;
            counted.extend(match ty {
                Type::Image(_, Access::ReadOnly) => Some(Limit::ReadImageArgs),
                Type::Image(_, Access::WriteOnly) => Some(Limit::WriteImageArgs),
                Type::Image(_, Access::ReadWrite) => Some(Limit::ReadWriteImageArgs),
                Type::SAMPLER => Some(Limit::Samplers),
                _ => None,
            });
            match (ty, tree.types.layout(ty)) {
                (Type::Pointer(..), _) | (_, None) => addresses += 1,
                (_, Some(layout)) => {
                    bytes = bytes.saturating_add(layout.size);
                    largest = largest.max((layout.size, parameter.at));
                }
            }
        }
        for limit in Limit::ALL {
            self.add(
                limit,
                counted.iter().filter(|own| **own == limit).count() as u64,
                self.kernel,
            );
        }
        // One large parameter is the place to point at; many small ones are the kernel's fault.
        let at = if largest.0 > bytes / 2 && largest.0 > 128 { largest.1 } else { self.kernel };
        self.amounts.push(Amount {
            limit: Limit::ParameterBytes,
            amount: bytes,
            addresses,
            range: None,
            kernel: self.kernel,
            at,
        });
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
        }
        if let Some((at, size)) = kernel.sub_group {
            self.add(Limit::SubGroupSize, size.into(), at);
        }
    }

    /// Adds up the variables in one space without padding, so that the total is never too high.
    fn memory(&mut self, limit: Limit, space: Space, variables: &[VariableId]) {
        let tree = self.walk.tree;
        let (mut total, mut largest) = (0u64, (0, self.kernel));
        for variable in variables.iter().map(|id| tree.variable(*id)) {
            let ty = variable.ty;
            if ty.qualifiers.space != space
                || ty.ty == Type::SAMPLER
                || variable.storage == Storage::External
            {
                continue;
            }
            let Some(layout) = tree.types.layout(ty.ty) else {
                self.walk.report(Cause::UnknownSize, variable.at);
                continue;
            };
            if layout.holds_address {
                self.walk.answers.ask(Question::WideAddresses);
            }
            total = total.saturating_add(layout.size);
            if layout.size > largest.0 {
                largest = (layout.size, variable.at);
            }
        }
        // The limit on constant data is for one allocation, and a driver may make several.
        let range = (space == Space::Constant).then_some((largest.0, total));
        if total > 0 {
            self.push(limit, total, range, largest.1);
        }
    }
}
