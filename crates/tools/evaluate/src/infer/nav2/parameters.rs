//! A ROS 2 parameter file as nodes with flat parameter names, which are crossed off as they are read.

use std::collections::BTreeMap;

use safety_suite::config::Problems;
use serde_json::Value;

const PARAMETERS: &str = "ros__parameters";

/// One node's parameters.
#[derive(Clone, Debug, Default)]
pub(super) struct Node {
    /// Its name with its namespace, without a slash at either end.
    pub name: String,
    /// Those that have not been read, each with its path in the file.
    unread: BTreeMap<String, (String, Value)>,
    path: String,
}

/// Reads a node's parameters, and notes what is wrong with them.
pub(super) struct Reader<'a> {
    pub node: Node,
    pub problems: &'a mut Problems,
}

/// Every node in the file, each with what a wildcard gives to all.
pub(super) fn nodes(file: &Value, problems: &mut Problems) -> Vec<Node> {
    let mut nodes = Vec::new();
    find(file, "", "", &mut nodes, problems);
    let shared = nodes.iter().filter(|node| node.name.ends_with('*'));
    let shared: BTreeMap<_, _> = shared.flat_map(|node| node.unread.clone()).collect();
    for node in &mut nodes {
        node.unread = shared.clone().into_iter().chain(std::mem::take(&mut node.unread)).collect();
    }
    nodes
}

fn join(left: &str, between: char, right: &str) -> String {
    if left.is_empty() { right.into() } else { format!("{left}{between}{right}") }
}

fn find(value: &Value, name: &str, path: &str, nodes: &mut Vec<Node>, problems: &mut Problems) {
    for (key, inner) in value.as_object().into_iter().flatten() {
        let path = join(path, '.', key);
        if key == PARAMETERS && !inner.is_object() {
            problems.add(&path, "it must hold `name: value` pairs");
        } else if key == PARAMETERS {
            let mut node = Node { name: name.into(), path, ..Node::default() };
            node.flatten("", inner);
            nodes.push(node);
        } else {
            find(inner, &join(name, '/', key.trim_matches('/')), &path, nodes, problems);
        }
    }
}

impl Node {
    fn flatten(&mut self, name: &str, value: &Value) {
        match value {
            Value::Object(map) => {
                map.iter().for_each(|(key, inner)| self.flatten(&join(name, '.', key), inner));
            }
            _ => _ = self.unread.insert(name.into(), (join(&self.path, '.', name), value.clone())),
        }
    }

    pub fn has(&self, name: &str) -> bool {
        self.unread.contains_key(name)
    }

    pub fn unread(&self) -> impl Iterator<Item = &str> {
        self.unread.keys().map(String::as_str)
    }

    /// Crosses off all that is below a name.
    pub fn skip(&mut self, section: &str) {
        let below = format!("{section}.");
        self.unread.retain(|name, _| !name.starts_with(&below));
    }
}

impl Reader<'_> {
    pub fn fail(&mut self, name: &str, cause: impl std::fmt::Display) {
        self.problems.add(&join(&self.node.path, '.', name), cause);
    }

    fn read<T>(&mut self, name: &str, what: &str, as_t: impl Fn(&Value) -> Option<T>) -> Option<T> {
        let (path, value) = self.node.unread.remove(name)?;
        self.problems.ok(&path, as_t(&value).ok_or_else(|| format!("it must be {what}")))
    }

    pub fn text(&mut self, name: &str) -> Option<String> {
        self.read(name, "text", |value| Some(value.as_str()?.into()))
    }

    pub fn number(&mut self, name: &str) -> Option<f64> {
        self.read(name, "a number", Value::as_f64)
    }

    pub fn count(&mut self, name: &str) -> Option<u32> {
        self.read(name, "a whole number", |value| value.as_u64()?.try_into().ok())
    }

    pub fn flag(&mut self, name: &str) -> Option<bool> {
        self.read(name, "true or false", Value::as_bool)
    }

    pub fn names(&mut self, name: &str) -> Option<Vec<String>> {
        self.read(name, "a list of names", |value| {
            value.as_array()?.iter().map(|name| Some(name.as_str()?.into())).collect()
        })
    }

    /// Corners as a flat list, as a list of pairs, or as either in a string. An empty list is none.
    pub fn corners(&mut self, name: &str) -> Option<Vec<[f64; 2]>> {
        let corners = self.read(name, "three or more corners, each an x and a y", |value| {
            let numbers: Vec<f64> = match value {
                Value::String(text) => text
                    .split(|c: char| c.is_whitespace() || "[],".contains(c))
                    .filter(|word| !word.is_empty())
                    .map(|word| word.parse().ok().filter(|number: &f64| number.is_finite()))
                    .collect::<Option<_>>()?,
                _ => (value.as_array()?.iter())
                    .flat_map(|item| {
                        item.as_array().map_or(std::slice::from_ref(item), |pair| pair)
                    })
                    .map(Value::as_f64)
                    .collect::<Option<_>>()?,
            };
            let (corners, odd) = numbers.as_chunks();
            (odd.is_empty() && !matches!(corners.len(), 1 | 2)).then(|| corners.to_vec())
        });
        corners.filter(|corners| !corners.is_empty())
    }
}
