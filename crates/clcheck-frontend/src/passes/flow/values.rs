//! Which stores may have given a variable the value that each access finds.
//!
//! Following each variable through the whole graph would take variables times nodes. Instead the
//! variables are halved again and again, and for each half the graph is reduced to the states that
//! its stores tell apart (Ramalingam's compact evaluation graph). Each round of halving then takes
//! about as long as one walk of the function.

use super::edges::{Edges, for_each_component};
use super::effects::EffectKind;
use super::graph::{ENTRY, Graph};
use crate::tree::VariableId;

/// The steps for each access, state and edge of a function. Structured code takes about two for
/// each round of halving. Only a web of `goto`s, which does not reduce, can take more than these.
const STEPS_PER_ITEM: usize = 64;
/// Further steps, which are enough for any small function.
const STEPS: usize = 200_000;

/// The values that a function's variables take. A value is what one effect leaves in its variable,
/// and then has that effect's index, or what a variable holds on entry, or a choice among values.
pub(super) struct Values {
    pub(super) count: usize,
    /// By effect, the variable's value before it, if the effect is live and the variable followed.
    pub(super) found: Vec<Option<usize>>,
    /// Each variable's value on entry to the function.
    pub(super) initial: Vec<(VariableId, usize)>,
    /// Pairs of a value and a choice that may have that value.
    pub(super) choices: Vec<(usize, usize)>,
    steps: usize,
}

#[derive(Clone, Copy)]
struct VariableAccess {
    variable: VariableId,
    effect: usize,
    before: usize,
    /// The state after the access, or `None` for a read.
    after: Option<usize>,
}

/// Some variables' accesses, and the states between them. The first state is that on entry.
struct Subgraph {
    /// Sorted by variable.
    accesses: Vec<VariableAccess>,
    /// From each state to those that it directly follows.
    earlier: Edges,
}

impl Values {
    /// `None` if the steps run out.
    pub(super) fn of(graph: &Graph, is_followed: impl Fn(VariableId) -> bool) -> Option<Self> {
        let whole = Subgraph::of(graph, is_followed);
        let count = graph.effects.list.len();
        let steps = STEPS + STEPS_PER_ITEM * (whole.earlier.size() + whole.accesses.len());
        let (initial, choices) = Default::default();
        let mut values = Self { count, found: vec![None; count], initial, choices, steps };
        if !whole.accesses.is_empty() {
            values.divide(&whole.earlier, &whole.accesses)?;
        }
        Some(values)
    }

    /// Halves by the number of accesses, so the depth of the recursion is logarithmic.
    fn divide(&mut self, earlier: &Edges, accesses: &[VariableAccess]) -> Option<()> {
        self.steps = self.steps.checked_sub(earlier.size() + accesses.len())?;
        let Subgraph { earlier, accesses } = Subgraph::reduced(earlier, accesses);
        let (count, middle) = (accesses.len(), accesses[accesses.len() / 2].variable);
        let start = accesses.partition_point(|access| access.variable < middle);
        let end = accesses.partition_point(|access| access.variable <= middle);
        if (start, end) == (0, count) {
            self.add_variable(&earlier, &accesses);
            return Some(());
        }
        let (first, second) = accesses.split_at(if start > count - end { start } else { end });
        self.divide(&earlier, first)?;
        self.divide(&earlier, second)
    }

    /// Makes a value of each state in the reduced graph of one variable.
    fn add_variable(&mut self, earlier: &Edges, accesses: &[VariableAccess]) {
        let first = self.count;
        self.count += earlier.vertex_count();
        self.initial.push((accesses[0].variable, first + ENTRY));
        let mut values: Vec<usize> = (first..self.count).collect();
        for access in accesses {
            if let Some(after) = access.after {
                values[after] = access.effect;
            }
        }
        for access in accesses {
            self.found[access.effect] = Some(values[access.before]);
        }
        for state in (0..values.len()).filter(|&state| values[state] >= first) {
            let options = earlier.targets(state).iter();
            self.choices.extend(options.map(|&option| (values[option], values[state])));
        }
    }
}

impl Subgraph {
    /// Has a state on arrival at each node, and one after each change of a variable.
    fn of(graph: &Graph, is_followed: impl Fn(VariableId) -> bool) -> Self {
        let (mut accesses, mut pairs, mut count) = (Vec::new(), Vec::new(), graph.nodes.len());
        for (index, node) in graph.live_nodes() {
            let mut before = index;
            for effect in node.effects.clone() {
                let kind = graph.effects.list[effect].kind;
                let Some(variable) = kind.variable().filter(|&id| is_followed(id)) else {
                    continue;
                };
                let after = (!matches!(kind, EffectKind::Read(_))).then_some(count);
                accesses.push(VariableAccess { variable, effect, before, after });
                if let Some(after) = after {
                    pairs.push((after, before));
                    (before, count) = (after, count + 1);
                }
            }
            pairs.extend(node.next.iter().map(|&next| (next, before)));
        }
        accesses.sort_by_key(|access| access.variable);
        Self { accesses, earlier: Edges::of(count, pairs.iter().copied()) }
    }

    /// Keeps the states that these accesses make, and the choices among those that they find.
    fn reduced(earlier: &Edges, accesses: &[VariableAccess]) -> Self {
        let count = earlier.vertex_count();
        // By old state, the new one. The stores' states come first, and then the choices.
        let (mut states, mut is_kept) = (vec![None; count], vec![false; count]);
        let mut first_choice = 0;
        for kept in [ENTRY].into_iter().chain(accesses.iter().filter_map(|access| access.after)) {
            (states[kept], is_kept[kept]) = (Some(first_choice), true);
            first_choice += 1;
        }
        let (mut choices, mut options) = (Edges::default(), Vec::<usize>::new());
        let roots = accesses.iter().map(|access| access.before);
        let targets = |state: usize| if is_kept[state] { &[] } else { earlier.targets(state) };
        // The states around a cycle without a store are all the same.
        for_each_component(count, roots, targets, |component| {
            if is_kept[component[0]] {
                return;
            }
            options.clear();
            for &state in component {
                options.extend(earlier.targets(state).iter().filter_map(|&from| states[from]));
            }
            options.sort_unstable();
            options.dedup();
            // A choice between the latest choice and some of its own options is that choice.
            let latest = options.last().and_then(|latest| latest.checked_sub(first_choice));
            let known = latest.map_or(&[][..], |latest| choices.targets(latest));
            let state = match options.split_last() {
                Some((&last, rest)) if rest.iter().all(|o| known.binary_search(o).is_ok()) => last,
                _ => first_choice + choices.push(&options),
            };
            component.iter().for_each(|&member| states[member] = Some(state));
        });

        let renamed = |state: usize| states[state].unwrap_or(ENTRY);
        let rename = |access: &VariableAccess| VariableAccess {
            before: renamed(access.before),
            after: access.after.map(renamed),
            ..*access
        };
        let accesses: Vec<VariableAccess> = accesses.iter().map(rename).collect();
        let mut earlier = Edges::default();
        earlier.push(&[]);
        for access in accesses.iter().filter(|access| access.after.is_some()) {
            earlier.push(&[access.before]);
        }
        for choice in 0..choices.vertex_count() {
            earlier.push(choices.targets(choice));
        }
        Self { accesses, earlier }
    }
}
