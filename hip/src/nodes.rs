//! Building a graph node by node.

use crate::caller::{Address, Dim3, Out, put};
use crate::code::*;
use crate::copies::{Box3, PitchedPointer};
use crate::graphs::Node;
use crate::launches::Request;
use crate::runtime::{Handle, Runtime, call};
use crate::work::{HostCall, Work};

/// `hipKernelNodeParams`.
#[repr(C)]
struct KernelNode {
    size: Dim3,
    extra: Address,
    kernel: Address,
    workgroups: Dim3,
    parameters: Address,
    lds_bytes: u32,
}

/// `hipMemsetParams`.
#[repr(C)]
struct FillNode {
    to: Address,
    element_bytes: u32,
    height: u64,
    pitch: u64,
    value: u32,
    width: u64,
}

/// `hipHostNodeParams`.
#[repr(C)]
struct HostNode {
    function: Option<extern "C" fn(Address)>,
    data: Address,
}

impl Runtime {
    fn kernel_work(&mut self, node: Option<&KernelNode>) -> Outcome<Work> {
        let node = node.ok_or(INVALID_VALUE)?;
        let request =
            Request::new(node.workgroups, node.size, node.lds_bytes.into(), node.parameters);
        let function = self.registered_function(node.kernel)?;
        self.prepare(function, Request { extra: Some(node.extra), ..request }).map(Work::Launch)
    }

    fn node(&mut self, graph: Handle, node: Handle) -> Outcome<&mut Node> {
        self.graph(graph)?.nodes.iter_mut().find(|it| it.handle == node).ok_or(INVALID_VALUE)
    }
}

fn fill_work(node: Option<&FillNode>) -> Outcome<Work> {
    let node = node.filter(|node| [1, 2, 4].contains(&node.element_bytes)).ok_or(INVALID_VALUE)?;
    let pattern = &node.value.to_le_bytes()[..node.element_bytes as usize];
    Ok(Work::fill(PitchedPointer::rows(node.to, node.pitch), pattern, [node.width, node.height, 1]))
}

fn host_work(node: Option<&HostNode>) -> Outcome<Work> {
    let call = node.and_then(|node| Some(HostCall::Plain(node.function?, node.data)));
    call.map(Work::Host).ok_or(INVALID_VALUE)
}

fn handles(array: Address, count: usize) -> Outcome<Vec<Handle>> {
    (0..count).map(|index| Ok(array.element(index)?.get() as Handle)).collect()
}

/// Declares the function that adds a kind of node, and the one that changes it in an executable graph.
macro_rules! nodes {
    ($($add:ident $change:ident($($argument:ident: $type:ty),*) |$hip:pat_param| $work:expr;)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $add(out: Out<'_, Handle>, graph: Handle, after: Address, count: usize, $($argument: $type),*) -> Code {
            call(stringify!($add), |hip| {
                let work = { let $hip = &mut *hip; $work };
                add(hip, out, graph, handles(after, count)?, work)
            })
        }

        #[unsafe(no_mangle)]
        extern "C" fn $change(executable: Handle, node: Handle, $($argument: $type),*) -> Code {
            call(stringify!($change), |hip| {
                hip.node(executable, node)?.work = { let $hip = &mut *hip; $work };
                hip.graph(executable)?.refresh()
            })
        }
    )*};
}

nodes! {
    hipGraphAddKernelNode hipGraphExecKernelNodeSetParams(node: Option<&KernelNode>) |hip| hip.kernel_work(node)?;
    hipGraphAddMemsetNode hipGraphExecMemsetNodeSetParams(node: Option<&FillNode>) |_| fill_work(node)?;
    hipGraphAddHostNode hipGraphExecHostNodeSetParams(node: Option<&HostNode>) |_| host_work(node)?;
    hipGraphAddMemcpyNode hipGraphExecMemcpyNodeSetParams(copy: Option<&Box3>) |_| copy.ok_or(INVALID_VALUE)?.work()?;
    hipGraphAddMemcpyNode1D hipGraphExecMemcpyNodeSetParams1D(to: Address, from: Address, bytes: u64)
        |_| Work::copy(to, from, bytes);
    hipGraphAddChildGraphNode hipGraphExecChildGraphNodeSetParams(child: Handle) |hip| Work::Graph(hip.graph(child)?.order()?);
}

fn add(
    hip: &mut Runtime,
    out: Out<'_, Handle>,
    graph: Handle,
    after: Vec<Handle>,
    work: Work,
) -> Outcome {
    let handle = hip.new_handle();
    put(out, handle)?;
    hip.graph(graph).map(|graph| graph.nodes.push(Node { handle, after, work }))
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphAddEmptyNode(
    out: Out<'_, Handle>,
    graph: Handle,
    after: Address,
    count: usize,
) -> Code {
    call("hipGraphAddEmptyNode", |hip| {
        add(hip, out, graph, handles(after, count)?, Work::Graph([].into()))
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphAddDependencies(
    graph: Handle,
    from: Address,
    to: Address,
    count: usize,
) -> Code {
    call("hipGraphAddDependencies", |hip| {
        let mut edges = handles(from, count)?.into_iter().zip(handles(to, count)?);
        edges.try_for_each(|(from, to)| hip.node(graph, to).map(|node| node.after.push(from)))
    })
}

#[unsafe(no_mangle)]
extern "C" fn hipGraphGetNodes(graph: Handle, out: Address, count: Out<'_, usize>) -> Code {
    call("hipGraphGetNodes", |hip| {
        let (nodes, count) = (&hip.graph(graph)?.nodes, count.ok_or(INVALID_VALUE)?);
        if out.non_null().is_err() {
            return put(Some(count), nodes.len());
        }
        let out = out.bytes_mut(8 * *count as u64)?;
        out.fill(0);
        out.as_chunks_mut()
            .0
            .iter_mut()
            .zip(nodes)
            .for_each(|(out, node)| *out = node.handle.to_ne_bytes());
        *count = nodes.len().min(*count);
        Ok(())
    })
}
