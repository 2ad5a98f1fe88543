//! Whether the filter gives a flow function's true distribution: so it does if every random value is
//! a linear function of the draws, and no test cuts a distribution that is used afterwards.

use crate::flow::{Flow, Graph, Id, Node, Operation, Tree};

impl Flow {
    pub fn is_linear(&self) -> bool {
        is_linear(&self.graph, &self.tree, &[])
    }
}

/// `cut` has the draws that the tests above have read.
fn is_linear(graph: &Graph, tree: &Tree, cut: &[Id]) -> bool {
    let (Tree::Branch(program, _) | Tree::Leaf(program, _)) = tree;
    let randoms = || program.order.iter().copied().filter(|&id| graph.is_random[id]);
    let keeps_shape = |id| match graph.nodes[id] {
        Node::Apply(Operation::Add | Operation::Subtract, ..) => true,
        Node::Apply(Operation::Multiply, a, b) => !(graph.is_random[a] && graph.is_random[b]),
        Node::Apply(Operation::Divide, _, b) => !graph.is_random[b],
        Node::Apply(..) => false,
        // It may be correlated with those that are kept.
        Node::Variable(_) => matches!(tree, Tree::Leaf(..)),
        _ => !cut.contains(&id),
    };
    randoms().all(keeps_shape)
        && match tree {
            Tree::Leaf(..) => true,
            Tree::Branch(_, sides) => {
                let draws = randoms().filter(|&id| matches!(graph.nodes[id], Node::Noise(_)));
                let cut: Vec<_> = draws.chain(cut.iter().copied()).collect();
                sides.iter().all(|side| is_linear(graph, side, &cut))
            }
        }
}
