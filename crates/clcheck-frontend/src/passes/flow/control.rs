//! Where the branches of each test join again: the tree of post-dominators.
//!
//! A test decides whether a node runs if the node is on the tree's path from one of the test's
//! branches up to the test's join.

use super::edges::{Edges, for_each_component};
use super::graph::{ENTRY, EXIT, Graph};

/// A live node's place in the tree, whose root is the exit.
#[derive(Clone, Copy)]
pub(super) struct Link {
    /// The nearest node that lies on all its paths to the exit.
    pub(super) join: usize,
    /// An ancestor: the join, or else where two skips from the join lead. Any ancestor is a
    /// logarithmic number of joins and skips away (Myers's skew-binary jump pointers).
    pub(super) skip: usize,
    pub(super) depth: usize,
}

pub(super) struct Control {
    /// The edges from the live nodes. A loop without an end has one more, from its head to the
    /// exit, so that its nodes have a place in the tree.
    pub(super) ways: Edges,
    /// By node.
    pub(super) links: Vec<Link>,
}

impl Control {
    pub(super) fn of(graph: &Graph) -> Self {
        let count = graph.nodes.len();
        let (mut pairs, mut exits) = (Vec::new(), vec![false; count]);
        exits[EXIT] = true;
        let next = |node: usize| graph.nodes[node].next.as_slice();
        for_each_component(count, [ENTRY], next, |component| {
            let start = pairs.len();
            for &node in component {
                pairs.extend(next(node).iter().map(|&way| (node, way)));
            }
            if component != [EXIT] && !pairs[start..].iter().any(|&(_, way)| exits[way]) {
                pairs.push((component[0], EXIT));
            }
            component.iter().for_each(|&node| exits[node] = true);
        });
        let ways = Edges::of(count, pairs.iter().copied());
        let previous = Edges::of(count, pairs.iter().map(|&(node, way)| (way, node)));
        Self { links: links(&ways, &previous), ways }
    }
}

/// The semi-NCA method of Georgiadis, on the graph reversed.
fn links(ways: &Edges, previous: &Edges) -> Vec<Link> {
    let Preorder { nodes, ranks, parents } = Preorder::from_exit(previous);
    let bounds = semidominators(ways, &nodes, &ranks, parents.clone());
    let mut links = vec![Link { join: EXIT, skip: EXIT, depth: 0 }; ways.vertex_count()];
    for rank in 1..nodes.len() {
        let mut join = nodes[parents[rank]];
        while ranks[join] > bounds[rank] {
            let link = links[join];
            join = if ranks[link.skip] > bounds[rank] { link.skip } else { link.join };
        }
        let (near, far) = (links[join], links[links[join].skip]);
        let is_even = near.depth - far.depth == far.depth - links[far.skip].depth;
        let skip = if is_even { far.skip } else { join };
        links[nodes[rank]] = Link { join, skip, depth: near.depth + 1 };
    }
    links
}

/// By rank, the rank of each node's semidominator.
fn semidominators(
    ways: &Edges,
    nodes: &[usize],
    ranks: &[usize],
    mut ancestors: Vec<usize>,
) -> Vec<usize> {
    let mut bounds = ancestors.clone();
    // By rank, the least bound on the path up to its ancestor.
    let mut least: Vec<usize> = (0..nodes.len()).collect();
    let mut path = Vec::new();
    for rank in (1..nodes.len()).rev() {
        for &way in ways.targets(nodes[rank]) {
            let mut top = ranks[way];
            while ancestors[top] > rank {
                path.push(top);
                top = ancestors[top];
            }
            while let Some(below) = path.pop() {
                least[below] = least[below].min(least[ancestors[below]]);
                ancestors[below] = ancestors[top];
            }
            bounds[rank] = bounds[rank].min(least[ranks[way]]);
        }
        least[rank] = bounds[rank];
    }
    bounds
}

/// The order in which a depth-first walk backwards from the exit meets the nodes.
struct Preorder {
    /// By rank.
    nodes: Vec<usize>,
    /// By node.
    ranks: Vec<usize>,
    /// By rank, the rank from which the walk came.
    parents: Vec<usize>,
}

impl Preorder {
    fn from_exit(previous: &Edges) -> Self {
        let mut ranks = vec![usize::MAX; previous.vertex_count()];
        let (mut nodes, mut parents, mut pending) = (Vec::new(), Vec::new(), vec![(EXIT, 0)]);
        while let Some((node, parent)) = pending.pop() {
            if ranks[node] == usize::MAX {
                ranks[node] = nodes.len();
                pending.extend(previous.targets(node).iter().map(|&from| (from, nodes.len())));
                nodes.push(node);
                parents.push(parent);
            }
        }
        Self { nodes, ranks, parents }
    }
}
