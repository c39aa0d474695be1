//! Stream capture, and graphs as wholes.

use crate::caller::{Out, offer, put};
use crate::code::*;
use crate::runtime::{Handle, Runtime, call, hints};
use crate::work::{Stream, Work};
use std::sync::Arc;

hints!(hipGraphUpload);

const RELAXED: i32 = 2;

#[derive(Clone)]
pub(crate) struct Node {
    pub(crate) handle: Handle,
    pub(crate) after: Vec<Handle>,
    pub(crate) work: Work,
}

#[derive(Clone, Default)]
pub(crate) struct Graph {
    pub(crate) nodes: Vec<Node>,
    /// For an executable graph, the nodes' work in an order that they allow.
    steps: Option<Arc<[Work]>>,
}

impl Graph {
    /// Fails if the nodes form a cycle.
    pub(crate) fn order(&self) -> Outcome<Arc<[Work]>> {
        let (mut done, mut steps) = (std::collections::HashSet::new(), Vec::new());
        while steps.len() < self.nodes.len() {
            let before = steps.len();
            for node in &self.nodes {
                if node.after.iter().all(|it| done.contains(it)) && done.insert(node.handle) {
                    steps.push(node.work.clone());
                }
            }
            require(steps.len() > before, INVALID_VALUE)?;
        }
        Ok(steps.into())
    }

    /// Makes an executable graph follow a change to its nodes.
    pub(crate) fn refresh(&mut self) -> Outcome {
        self.steps = self.steps.as_ref().map(|_| self.order()).transpose()?;
        Ok(())
    }
}

impl Runtime {
    pub(crate) fn graph(&mut self, handle: Handle) -> Outcome<&mut Graph> {
        self.graphs.get_mut(&handle).ok_or(INVALID_VALUE)
    }

    fn add_graph(&mut self, out: Out<'_, Handle>, graph: Graph) -> Outcome {
        let handle = self.new_handle();
        put(out, handle).map(|()| _ = self.graphs.insert(handle, graph))
    }
}

/// The stricter modes only forbid calls on other threads. The stand-in refuses them.
#[unsafe(no_mangle)]
extern "C" fn hipStreamBeginCapture(stream: Handle, mode: i32) -> Code {
    call("hipStreamBeginCapture", |hip| {
        require(mode == RELAXED || !hip.is_stand_in, NOT_SUPPORTED)?;
        require(stream != 0, CAPTURE_UNSUPPORTED)?;
        require(hip.stream(stream)?.capture.is_none(), ILLEGAL_STATE)?;
        let capture = hip.new_handle();
        hip.captures.insert(capture, Vec::new());
        hip.stream(stream).map(|stream| stream.capture = Some(capture))
    })
}

/// The order in which work was captured is one that its streams and events allow.
#[unsafe(no_mangle)]
extern "C" fn hipStreamEndCapture(stream: Handle, out: Out<'_, Handle>) -> Code {
    call("hipStreamEndCapture", |hip| {
        let capture = hip.stream(stream)?.capture.ok_or(ILLEGAL_STATE)?;
        let leave = |stream: &mut Stream| _ = stream.capture.take_if(|it| *it == capture);
        hip.streams.values_mut().for_each(leave);
        let mut nodes: Vec<Node> = Vec::new();
        for work in hip.captures.remove(&capture).ok_or(ILLEGAL_STATE)? {
            let after = Vec::from_iter(nodes.last().map(|node| node.handle));
            nodes.push(Node { handle: hip.new_handle(), after, work });
        }
        hip.add_graph(out, Graph { nodes, steps: None })
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipStreamIsCapturing(stream: Handle, status: Out<'_, u32>) -> Code {
    hipStreamGetCaptureInfo(stream, status, None)
}

#[unsafe(no_mangle)]
extern "C" fn hipStreamGetCaptureInfo(
    stream: Handle,
    status: Out<'_, u32>,
    id: Out<'_, Handle>,
) -> Code {
    call("hipStreamGetCaptureInfo", |hip| {
        let capture = hip.stream(stream)?.capture;
        offer(id, capture.unwrap_or(0));
        put(status, capture.is_some().into())
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphCreate(out: Out<'_, Handle>) -> Code {
    call("hipGraphCreate", |hip| hip.add_graph(out, Graph::default()))
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphClone(out: Out<'_, Handle>, graph: Handle) -> Code {
    call("hipGraphClone", |hip| hip.graph(graph).cloned().and_then(|copy| hip.add_graph(out, copy)))
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphInstantiate(out: Out<'_, Handle>, graph: Handle) -> Code {
    call("hipGraphInstantiate", |hip| {
        let mut copy = hip.graph(graph)?.clone();
        if hip.is_stand_in && std::env::var_os("HIP_STAND_IN_BROKEN_GRAPHS").is_some() {
            copy.nodes.pop();
        }
        hip.add_graph(out, Graph { steps: Some(copy.order()?), ..copy })
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphInstantiateWithFlags(out: Out<'_, Handle>, graph: Handle) -> Code {
    hipGraphInstantiate(out, graph)
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphExecUpdate(
    executable: Handle,
    graph: Handle,
    _node: Handle,
    result: Out<'_, u32>,
) -> Code {
    call("hipGraphExecUpdate", |hip| {
        hip.graph(executable)?.nodes = hip.graph(graph)?.nodes.clone();
        hip.graph(executable)?.refresh().and(put(result, 0))
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphLaunch(executable: Handle, stream: Handle) -> Code {
    call("hipGraphLaunch", |hip| {
        let steps = hip.graph(executable)?.steps.clone().ok_or(INVALID_VALUE)?;
        hip.queue(stream, Work::Graph(steps))
    })
}

fn destroy(hip: &mut Runtime, graph: Handle) -> Outcome {
    let graph = hip.graphs.remove(&graph);
    let graph = graph.ok_or_else(|| hip.misuse(INVALID_VALUE, "a graph is destroyed twice"))?;
    if hip.is_stand_in && graph.steps.is_some_and(|steps| Arc::strong_count(&steps) > 1) {
        hip.misuse(INVALID_VALUE, "a graph is destroyed while it is queued");
    }
    Ok(())
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphDestroy(graph: Handle) -> Code {
    call("hipGraphDestroy", |hip| destroy(hip, graph))
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphExecDestroy(executable: Handle) -> Code {
    call("hipGraphExecDestroy", |hip| destroy(hip, executable))
}
