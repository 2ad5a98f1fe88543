//! Derives the flow functions: one for each point of control that the processes can reach.

use std::collections::{BTreeMap, BTreeSet};
use std::{mem, ptr};

use safety_syntax::{Diagnostic, Span};

use crate::ast::{File, Process};
use crate::flow::{Flow, Graph, Id, Node, Tree};
use crate::network::{ENDLESS, Interruption, Network, Run};
use crate::parser::ATOMS;
use crate::values::Values;

const MOST_FLOWS: usize = 20_000;
const MOST_VARIABLES: usize = 64;
/// The most tests in a row within one step.
const MOST_TESTS: usize = 64;

/// The first flow starts the mission. Its two variables are the start, and it takes no time.
pub fn flows<'a>(
    values: &mut Values<'a>,
    mission: &'a Process<'a>,
) -> Result<Vec<Flow>, Diagnostic> {
    check_names(values.file, mission.span)?;
    let has_arrived = values.file.calls().iter().all(|(call, _)| call.name != "Arrive");
    let first = Network { run: Run::Ready(mission, Vec::new()), position: vec![0, 1], has_arrived };
    let points = vec![Point { network: first, variables: 2, randoms: 0 }];
    let mut deriver = Deriver { values, points, known: BTreeMap::new(), span: mission.span };
    let mut flows = Vec::new();
    while let Some(Point { network, variables, randoms }) = deriver.points.get(flows.len()).cloned()
    {
        deriver.values.graph = Graph::default();
        deriver.values.graph.randoms = randoms;
        for index in 0..variables {
            deriver.values.graph.add(Node::Variable(index), mission.span);
        }
        let tree = deriver.tree(&network, &[])?;
        let (graph, position) = (mem::take(&mut deriver.values.graph), &network.position);
        flows.push(Flow {
            graph,
            tree,
            position: [position[0], position[1]],
            counts: network.has_arrived,
        });
    }
    Ok(flows)
}

/// A misspelt port would only make its process wait for ever.
fn check_names(file: &File<'_>, mission: Span) -> Result<(), Diagnostic> {
    let calls = file.calls();
    let used: BTreeSet<_> = calls.iter().map(|(call, _)| (call.name, call.port)).collect();
    let known = || ATOMS.iter().map(|atom| atom.0).chain(file.processes.keys().copied());
    for &(call, span) in &calls {
        if !file.processes.contains_key(call.name) && ATOMS.iter().all(|atom| atom.0 != call.name) {
            return Err(Diagnostic::unknown(span, "process", call.name, known()));
        }
        let other = if call.name == "In" { "Out" } else { "In" };
        if !call.port.is_empty() && !used.contains(&(other, call.port)) {
            return Err(Diagnostic::new(
                span,
                format!("the port `{}` has no `{other}`", call.port),
            ));
        }
    }
    let message = "no process says where the robot is, with `At<position>`";
    if used.contains(&("At", "")) { Ok(()) } else { Err(Diagnostic::new(mission, message)) }
}

/// A point of control. Its network's values are the numbers of its variables.
#[derive(Clone)]
struct Point<'a> {
    network: Network<'a>,
    variables: usize,
    randoms: usize,
}

struct Deriver<'a, 'b> {
    values: &'b mut Values<'a>,
    points: Vec<Point<'a>>,
    /// Each point's place, by its shape.
    known: BTreeMap<Vec<usize>, usize>,
    span: Span,
}

impl<'a> Deriver<'a, '_> {
    fn tree(&mut self, network: &Network<'a>, outcomes: &[(Id, bool)]) -> Result<Tree, Diagnostic> {
        match network.step(self.values, outcomes) {
            Ok(next) => self.leaf(next),
            Err(Interruption::Mistake(mistake)) => Err(mistake),
            Err(Interruption::Test(_, span)) if outcomes.len() == MOST_TESTS => {
                Err(Diagnostic::new(span, ENDLESS))
            }
            Err(Interruption::Test(test, _)) => {
                let mut given =
                    |outcome| self.tree(network, &[outcomes, &[(test, outcome)]].concat());
                let sides = Box::new([given(true)?, given(false)?]);
                Ok(Tree::Branch(self.values.graph.program(vec![test]), sides))
            }
        }
    }

    /// Makes a variable of each distinct value that the network still holds, the random ones first.
    fn leaf(&mut self, mut network: Network<'a>) -> Result<Tree, Diagnostic> {
        let mut shape = vec![usize::from(network.has_arrived)];
        let mut places: Vec<&mut Id> = network.position.iter_mut().collect();
        describe(&mut network.run, &mut shape, &mut places);
        let (graph, mut results) = (&self.values.graph, Vec::new());
        for place in &places {
            if !results.contains(&**place) {
                results.push(**place);
            }
            if results.len() > MOST_VARIABLES {
                let message =
                    format!("the processes hold more than {MOST_VARIABLES} numbers at once");
                return Err(Diagnostic::new(self.span, message));
            }
        }
        results.sort_by_key(|&id| !graph.is_random[id]);
        let randoms = results.partition_point(|&id| graph.is_random[id]);
        for place in places {
            *place = results.iter().take_while(|&&id| id != *place).count();
            shape.push(*place);
        }
        shape.push(randoms);
        let next = *self.known.entry(shape).or_insert_with(|| {
            self.points.push(Point { network, variables: results.len(), randoms });
            self.points.len() - 1
        });
        if self.points.len() > MOST_FLOWS {
            let message = format!("the processes can wait in more than {MOST_FLOWS} ways");
            return Err(Diagnostic::new(self.span, message));
        }
        Ok(Tree::Leaf(graph.program(results), next))
    }
}

/// Lists what tells this point of control from others, and where it holds values that it will use.
fn describe<'r>(run: &'r mut Run<'_>, shape: &mut Vec<usize>, places: &mut Vec<&'r mut Id>) {
    match run {
        Run::Then(head, rest, scope) => {
            scope.retain(|(name, _)| rest.iter().any(|part| part.mentions(name)));
            shape.extend([0, rest.as_ptr().addr(), scope.len()]);
            for (_, value) in scope {
                shape.push(value.len());
                places.extend(value);
            }
            describe(head, shape, places);
        }
        Run::All(parts, has_succeeded) => {
            shape.extend([1, parts.len(), usize::from(*has_succeeded)]);
            parts.iter_mut().for_each(|part| describe(part, shape, places));
        }
        Run::First(parts) => {
            shape.extend([2, parts.len()]);
            parts.iter_mut().for_each(|part| describe(part, shape, places));
        }
        Run::In(call) => shape.extend([3, ptr::from_ref(*call).addr()]),
        Run::Out(call, value, _) => {
            shape.extend([4, ptr::from_ref(*call).addr(), value.len()]);
            places.extend(value);
        }
        Run::Delay(steps) => shape.extend([5, *steps]),
        Run::Ready(..) | Run::Forever | Run::Bound(..) | Run::Ended(_) => shape.push(6),
    }
}
