//! A directed graph in two flat arrays, and the walks that the flow lints share.

/// For each vertex, the vertices that its edges lead to. Vertices are numbered from 0.
#[derive(Default)]
pub(super) struct Edges {
    /// By vertex, where its targets end.
    ends: Vec<usize>,
    targets: Vec<usize>,
}

impl Edges {
    /// The graph of `count` vertices with these edges, each from its first vertex to its second.
    pub(super) fn of(count: usize, pairs: impl Iterator<Item = (usize, usize)> + Clone) -> Self {
        let (mut ends, mut total) = (vec![0; count], 0);
        pairs.clone().for_each(|(from, _)| ends[from] += 1);
        for end in &mut ends {
            total += std::mem::replace(end, total);
        }
        let mut targets = vec![0; total];
        for (from, to) in pairs {
            targets[ends[from]] = to;
            ends[from] += 1;
        }
        Self { ends, targets }
    }

    /// Adds a vertex with edges to these targets, and returns it.
    pub(super) fn push(&mut self, targets: &[usize]) -> usize {
        self.targets.extend_from_slice(targets);
        self.ends.push(self.targets.len());
        self.ends.len() - 1
    }

    pub(super) fn vertex_count(&self) -> usize {
        self.ends.len()
    }

    pub(super) fn size(&self) -> usize {
        self.ends.len() + self.targets.len()
    }

    #[inline(always)]
    pub(super) fn targets(&self, vertex: usize) -> &[usize] {
        let ends = self.ends.as_slice();
        &self.targets[if vertex == 0 { 0 } else { ends[vertex - 1] }..ends[vertex]]
    }

    /// By vertex, whether a path from one of the roots gets there.
    pub(super) fn reached(&self, roots: Vec<usize>) -> Vec<bool> {
        reached(self.vertex_count(), roots, |vertex| self.targets(vertex))
    }
}

/// By vertex, whether a path from one of the `pending` vertices gets there.
pub(super) fn reached<'a>(
    count: usize,
    mut pending: Vec<usize>,
    targets: impl Fn(usize) -> &'a [usize],
) -> Vec<bool> {
    let mut is_reached = vec![false; count];
    while let Some(vertex) = pending.pop() {
        if !std::mem::replace(&mut is_reached[vertex], true) {
            pending.extend_from_slice(targets(vertex));
        }
    }
    is_reached
}

/// Visits each strongly connected component that the roots reach, after all those that it leads
/// to (Tarjan's method). A component starts with the vertex at which the walk entered it.
pub(super) fn for_each_component<'a>(
    count: usize,
    roots: impl IntoIterator<Item = usize>,
    targets: impl Fn(usize) -> &'a [usize],
    mut visit: impl FnMut(&[usize]),
) {
    const UNSEEN: usize = 0;
    const VISITED: usize = usize::MAX;
    // By vertex, the lowest height on the stack that it is known to reach.
    let mut lowest = vec![UNSEEN; count];
    // The path has each open vertex, with its own height and the edges that are left.
    let (mut stack, mut path) = (Vec::new(), Vec::new());
    for root in roots {
        let mut entered = (lowest[root] == UNSEEN).then_some(root);
        loop {
            if let Some(vertex) = entered.take() {
                stack.push(vertex);
                lowest[vertex] = stack.len();
                path.push((vertex, stack.len(), targets(vertex)));
            }
            let Some(&mut (vertex, height, ref mut left)) = path.last_mut() else { break };
            match **left {
                [to, ..] if lowest[to] == UNSEEN => entered = Some(to),
                [to, ref rest @ ..] => {
                    lowest[vertex] = lowest[vertex].min(lowest[to]);
                    *left = rest;
                }
                [] => {
                    path.pop();
                    if lowest[vertex] == height {
                        visit(&stack[height - 1..]);
                        stack.drain(height - 1..).for_each(|member| lowest[member] = VISITED);
                    }
                }
            }
        }
    }
}
