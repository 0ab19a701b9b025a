//! Walks of a call graph whose functions are numbered.

/// The functions that can be reached from `starts`, each after those that it calls unless they recurse.
pub(super) fn sort_callees_first<I: Iterator<Item = usize>>(
    function_count: usize,
    starts: impl IntoIterator<Item = usize>,
    list_callees: impl Fn(usize) -> I,
) -> Vec<usize> {
    let mut order = Vec::new();
    let mut is_seen = vec![false; function_count];
    let mut path = Vec::new();
    for start in starts {
        if !std::mem::replace(&mut is_seen[start], true) {
            path.push((start, list_callees(start)));
        }
        while let Some((function, callees)) = path.last_mut() {
            if let Some(callee) = callees.find(|&callee| !is_seen[callee]) {
                is_seen[callee] = true;
                path.push((callee, list_callees(callee)));
            } else {
                order.push(*function);
                path.pop();
            }
        }
    }
    order
}

/// The outermost function from which `target` is reached: the last of those in `callees_first`, which lists
/// all functions.
pub(super) fn find_entry<I: Iterator<Item = usize>>(
    callees_first: &[usize],
    target: usize,
    list_callees: impl Fn(usize) -> I,
) -> usize {
    let mut reaches_target = vec![false; callees_first.len()];
    let mut entry = target;
    for &function in callees_first {
        if function == target || list_callees(function).any(|callee| reaches_target[callee]) {
            reaches_target[function] = true;
            entry = function;
        }
    }
    entry
}
