//! Which tests decide whether each node of a graph runs.

use super::graph::{EXIT, Graph};
use super::spend;
use crate::passes::Walk;

pub(super) struct Control {
    /// By node, the live nodes that lead straight to it.
    pub(super) previous: Vec<Vec<usize>>,
    /// By node, the tests with one way that must lead to it and another that need not.
    pub(super) deciders: Vec<Vec<usize>>,
}

impl Control {
    pub(super) fn of(walk: &mut Walk<'_>, graph: &Graph, is_live: &[bool]) -> Option<Self> {
        let count = graph.nodes.len();
        let mut previous = vec![Vec::new(); count];
        for node in (0..count).filter(|&node| is_live[node]) {
            for &next in &graph.nodes[node].next {
                previous[next].push(node);
            }
        }
        let joins = joins(walk, graph, &previous)?;
        let mut deciders = vec![Vec::new(); count];
        for (test, node) in graph.nodes.iter().enumerate().filter(|(_, node)| node.next.len() > 1) {
            for &way in &node.next {
                let mut node = way;
                while Some(node) != joins[test] && deciders[node].last() != Some(&test) {
                    let (Some(join), Some(_)) = (joins[node], joins[test]) else { break };
                    spend(walk, 1)?;
                    deciders[node].push(test);
                    node = join;
                }
            }
        }
        Some(Self { previous, deciders })
    }
}

/// By node, the nearest one that lies on all its paths to the exit (its immediate post-dominator),
/// by the method of Cooper, Harvey and Kennedy. A dead node, or one that never exits, has none.
fn joins(
    walk: &mut Walk<'_>,
    graph: &Graph,
    previous: &[Vec<usize>],
) -> Option<Vec<Option<usize>>> {
    let order = order_from_exit(previous);
    let mut ranks = vec![0; previous.len()];
    for (rank, &node) in order.iter().enumerate() {
        ranks[node] = rank;
    }
    let mut joins = vec![None; previous.len()];
    joins[EXIT] = Some(EXIT);
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &node in &order[1..] {
            spend(walk, graph.nodes[node].next.len())?;
            let mut ways = graph.nodes[node].next.iter().filter(|&&way| joins[way].is_some());
            let mut join = *ways.next()?;
            for &way in ways {
                let mut other = way;
                while join != other {
                    spend(walk, 1)?;
                    let further = if ranks[join] > ranks[other] { &mut join } else { &mut other };
                    *further = joins[*further]?;
                }
            }
            has_changed |= joins[node].replace(join) != Some(join);
        }
    }
    Some(joins)
}

/// The reverse postorder of a walk backwards from the exit.
fn order_from_exit(previous: &[Vec<usize>]) -> Vec<usize> {
    let (mut order, mut is_seen) = (Vec::new(), vec![false; previous.len()]);
    let mut path = vec![(EXIT, 0)];
    while let Some((node, index)) = path.pop() {
        let Some(&earlier) = previous[node].get(index) else {
            order.push(node);
            continue;
        };
        path.push((node, index + 1));
        if !std::mem::replace(&mut is_seen[earlier], true) {
            path.push((earlier, 0));
        }
    }
    order.reverse();
    order
}
