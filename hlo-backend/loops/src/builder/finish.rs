//! Dead code removal.

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::Builder;
use super::guard::guard;
use crate::ir::{Block, Merge, Op, Program, Repeat, Statement, Value};

impl Builder {
    /// The program without dead code, and with a guard on each access that the checker cannot prove.
    pub fn finish(mut self) -> Program {
        let mut body = self.close();
        let uses = count_uses(&self.program, &body);
        sweep(&mut body, &uses);
        guard(Program { body, ..self.program })
    }
}

/// Finds the values that stores and calls depend on. Control statements are numbered after the values.
struct Liveness {
    /// What a variable or a control statement needs.
    needs: FxHashMap<usize, SmallVec<[usize; 3]>>,
    items: usize,
    roots: Vec<usize>,
}

impl Liveness {
    fn collect(&mut self, block: &Block, parent: Option<usize>) {
        for statement in block {
            let control = self.items;
            let mut merge_all = |merges: &[Merge]| {
                for Merge { variable, first, second } in merges {
                    self.needs.insert(
                        variable.index(),
                        smallvec![control, first.index(), second.index()],
                    );
                }
            };
            let operands = match statement {
                Statement::Define(_) | Statement::Poll(_) | Statement::Probe(_) => continue,
                Statement::Call(_) => {
                    self.roots.extend(parent);
                    continue;
                }
                Statement::Store(store) => {
                    store.access.for_each_operand(|operand| self.roots.push(operand.index()));
                    self.roots.extend([store.value.index()].into_iter().chain(parent));
                    continue;
                }
                Statement::Loop(it) => {
                    merge_all(&it.carried);
                    match it.repeat {
                        Repeat::For { start, end, .. } => vec![start, end],
                        Repeat::While { condition, .. } => vec![condition],
                    }
                }
                Statement::If(it) => {
                    merge_all(&it.results);
                    vec![it.condition]
                }
                Statement::Lanes(it) => {
                    for reduction in &it.reductions {
                        self.needs.insert(
                            reduction.result.index(),
                            smallvec![control, reduction.value.index()],
                        );
                    }
                    vec![it.count]
                }
            };
            self.needs
                .insert(control, operands.into_iter().map(Value::index).chain(parent).collect());
            self.items += 1;
            statement.for_each_block(|inner| self.collect(inner, Some(control)));
        }
    }
}

/// How often each value is used by live code.
fn count_uses(program: &Program, body: &Block) -> Vec<u32> {
    let mut liveness =
        Liveness { needs: FxHashMap::default(), items: program.nodes.len(), roots: Vec::new() };
    liveness.collect(body, None);
    let Liveness { needs, items, roots: mut pending } = liveness;
    let mut uses = vec![0; items];
    while let Some(item) = pending.pop() {
        uses[item] += 1;
        if uses[item] == 1 {
            match program.nodes.get(item).map(|node| &node.op) {
                None | Some(Op::Variable) => pending.extend(needs.get(&item).into_iter().flatten()),
                Some(op) => op.for_each_operand(|operand| pending.push(operand.index())),
            }
        }
    }
    uses
}

fn sweep(block: &mut Block, uses: &[u32]) {
    let is_live = |value: Value| uses[value.index()] > 0;
    block.retain_mut(|statement| {
        // Whatever is left inside a control statement serves a store, a call or one of its results.
        let has_results = match statement {
            Statement::Define(value) => return is_live(*value),
            Statement::Store(_) | Statement::Call(_) | Statement::Poll(_) | Statement::Probe(_) => {
                return true;
            }
            Statement::Loop(it) => {
                if let Repeat::While { head, .. } = &mut it.repeat {
                    sweep(head, uses);
                }
                sweep(&mut it.body, uses);
                it.carried.retain(|merge| is_live(merge.variable));
                !it.carried.is_empty()
            }
            Statement::If(it) => {
                it.branches.iter_mut().for_each(|branch| sweep(branch, uses));
                it.results.retain(|merge| is_live(merge.variable));
                !it.results.is_empty()
            }
            Statement::Lanes(it) => {
                sweep(&mut it.prologue, uses);
                sweep(&mut it.body, uses);
                it.reductions.retain(|reduction| is_live(reduction.result));
                !it.reductions.is_empty()
            }
        };
        let mut has_statements = false;
        let does_work = |it: &Statement| !matches!(it, Statement::Poll(_) | Statement::Probe(_));
        statement.for_each_block(|inner| has_statements |= inner.iter().any(does_work));
        has_results || has_statements
    });
}
