//! The kernels that are one step simpler than a given one.

use crate::program::{Case, Input, Kernel, Line, Output, Source, Value};

/// Falls with every step, so that shrinking ends.
pub(crate) fn size(kernel: &Kernel) -> usize {
    let of_case = |case: &Case| {
        let lines: usize = case.lines().iter().map(|line| 4 + line.operands.len()).sum();
        let input = |n: usize| 1 + usize::from(case.inputs[n].source != Source::Lane);
        2 * lines + case.used_inputs().into_iter().map(input).sum::<usize>()
    };
    kernel.cases.iter().map(of_case).sum()
}

pub(crate) fn simpler(kernel: &Kernel) -> Vec<Kernel> {
    let cases = &kernel.cases;
    let mut all = Vec::new();
    for (c, case) in cases.iter().enumerate() {
        let replaced = |new: &[Case]| kernel.with([&cases[..c], new, &cases[c + 1..]].concat());
        if cases.len() > 1 {
            all.extend([kernel.with(vec![case.clone()]), replaced(&[])]);
        }
        all.extend(simpler_cases(case).into_iter().map(|case| replaced(&[case])));
    }
    all.retain(|it| size(it) < size(kernel));
    all
}

fn simpler_cases(case: &Case) -> Vec<Case> {
    let mut all = Vec::new();
    for (n, line) in case.lines().into_iter().enumerate() {
        let Some(result) = line.result else {
            all.push(edited(case, n, &|rest| drop(rest.remove(0))));
            all.extend(line.declares.iter().map(|name| without_statements_on(case, name)));
            all.push(edited(case, n, &|rest| rest.clear()));
            for block in &line.blocks {
                all.push(edited(case, n, &|rest| drop(rest.splice(..1, block.clone()))));
            }
            continue;
        };
        let ty = result.ty();
        for &operand in line.operands.iter().filter(|it| it.ty() == ty) {
            all.push(substituted(case, result, operand));
        }
        if !ty.is_integer() && !ty.is_float() {
            all.extend([0, 1].map(|truth| substituted(case, result, Value::Constant(ty, truth))));
            continue;
        }
        for source in [Source::Lane, Source::Argument] {
            let mut new = substituted(case, result, Value::Input(ty, case.inputs.len(), None));
            new.inputs.push(Input { ty, len: 1, source });
            all.push(new);
        }
        // The fault may show in this result already.
        let store = Line {
            text: format!("*y{} = $0;", case.outputs.len()),
            operands: vec![result],
            ..Line::default()
        };
        let mut new = edited(case, n, &|rest| drop(rest.splice(1.., [store.clone()])));
        new.outputs.push(Output::own(ty, 1));
        all.push(new);
    }
    // Atomics rely on uniform operands to be independent of order.
    for n in case.used_inputs().into_iter().filter(|_| !case.has_atomics()) {
        let mut new = case.clone();
        new.inputs[n].source = Source::Lane;
        all.push(new);
    }
    all.iter_mut().for_each(Case::prune);
    all.retain(|case| is_in_scope(case, &case.body, &[], &[]));
    all
}

/// Changes the part of a block that starts with the `n`th of [`Case::lines`].
fn edited(case: &Case, n: usize, change: &dyn Fn(&mut Vec<Line>)) -> Case {
    fn walk(block: &mut Vec<Line>, left: &mut usize, change: &dyn Fn(&mut Vec<Line>)) -> bool {
        for at in 0..block.len() {
            if *left == 0 {
                let mut rest = block.split_off(at);
                change(&mut rest);
                block.extend(rest);
                return true;
            }
            *left -= 1;
            if block[at].blocks.iter_mut().any(|inner| walk(inner, left, change)) {
                return true;
            }
        }
        false
    }
    let mut new = case.clone();
    walk(&mut new.body, &mut { n }, change);
    new
}

/// A variable's declaration can only go together with the statements that set or store it.
fn without_statements_on(case: &Case, name: &str) -> Case {
    let is_on_it = |line: &Line| {
        line.result.is_none() && line.blocks.is_empty() && line.names('m').any(|it| it == name)
    };
    let mut case = case.clone();
    case.each_block(|block| block.retain(|line| !is_on_it(line)));
    case
}

fn substituted(case: &Case, old: Value, new: Value) -> Case {
    let mut case = case.clone();
    case.each_block(|block| {
        for line in block.iter_mut().filter(|line| line.operands.contains(&old)) {
            // The old divisor may have been one that is never zero.
            let divides = ["/", "%", "div", "rem"].iter().any(|it| line.text.contains(it));
            if divides && old.ty().is_integer() && line.operands.get(1) == Some(&old) {
                line.text.insert(0, '#');
            }
            line.operands.iter_mut().filter(|it| **it == old).for_each(|it| *it = new);
        }
    });
    case
}

fn is_in_scope(case: &Case, block: &[Line], values: &[Value], names: &[String]) -> bool {
    let (mut values, mut names) = (values.to_vec(), names.to_vec());
    block.iter().all(|line| {
        let outer = names.len();
        names.extend_from_slice(&line.declares);
        let is_known = |it: &Value| !matches!(it, Value::Local(..)) || values.contains(it);
        let has_output = || line.and_inner().iter().any(|it| it.names('y').next().is_some());
        let fine = line.operands.iter().all(is_known)
            && line.names('m').all(|name| names.iter().any(|it| it == name))
            && line.names('g').all(|name| case.definition(name).is_some())
            && !(line.defines.is_some() && has_output())
            && line.blocks.iter().all(|inner| is_in_scope(case, inner, &values, &names));
        if !line.blocks.is_empty() {
            names.truncate(outer);
        }
        values.extend(line.result);
        fine
    })
}
