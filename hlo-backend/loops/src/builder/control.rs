//! Structured control flow.
//!
//! Inside a lane loop, carried values are varying. A value made in a closure may be used after it
//! only while [`Builder::is_visible`] says so.

use super::range::Range;
use super::{Builder, Runs};
use crate::ir::{
    Binary, Buffer, If, Lanes, Loop, Merge, Node, Op, Reduction, Repeat, Statement, Type, Value,
};

impl Builder {
    /// Runs `body` on each index in `start..end` as a lane, several at once. No lane may read what
    /// another one writes, and lane loops do not nest.
    pub fn lanes(&mut self, start: Value, end: Value, body: impl FnOnce(&mut Self, Value)) {
        self.reduce_lanes(start, end, &[], |b, index| {
            body(b, index);
            Vec::new()
        });
    }

    /// A lane loop whose body's results are each combined over all lanes, in any order, by one of
    /// `ops`: `Add`, `Mul`, a minimum, a maximum or a bitwise operation. No lanes give its identity.
    /// A term `fma(a, b, -0)` of a sum may be added without being rounded first.
    pub fn reduce_lanes(
        &mut self,
        start: Value,
        end: Value,
        ops: &[Binary],
        body: impl FnOnce(&mut Self, Value) -> Vec<Value>,
    ) -> Vec<Value> {
        let (count, index) = self.open_lanes(start, end);
        let values = body(self, index);
        self.close_lanes(count, ops, &values)
    }

    fn open_lanes(&mut self, start: Value, end: Value) -> (Value, Value) {
        assert!(!self.in_lanes(), "lane loops do not nest");
        let count = self.distance(start, end);
        let count = self.binary_int(Binary::Max, count, 0);
        let counts = self.range(count);
        self.lane_depth = Some(self.scopes.len());
        self.open(Runs::AtLeastOnce);
        self.open(if counts.low > 0 { Runs::AtLeastOnce } else { Runs::AnyNumber });
        let lane = self.lane(Type::I64);
        self.refine(lane, 0, counts.high - 1);
        (count, self.add(start, lane))
    }

    fn close_lanes(&mut self, count: Value, ops: &[Binary], values: &[Value]) -> Vec<Value> {
        assert_eq!(ops.len(), values.len());
        let values: Vec<_> = values.iter().map(|&value| self.as_operand(value, true)).collect();
        let (body, prologue) = (self.close(), self.close());
        self.lane_depth = None;
        let reduction = |(&op, value): (&Binary, Value)| {
            let ty = self.ty(value);
            assert!(op.accepts(ty) && op.identity(ty).is_some(), "{op:?} cannot reduce {ty:?}");
            Reduction { op, value, result: self.variable(ty, false) }
        };
        let reductions: Vec<_> = ops.iter().zip(values).map(reduction).collect();
        let results = reductions.iter().map(|reduction| reduction.result).collect();
        self.append(Statement::Lanes(Box::new(Lanes { count, prologue, body, reductions })));
        results
    }

    /// Runs `body` on the uniform `start`, `start + step`, ... below `end`, in order, taking the
    /// carried values from one step to the next. Returns their last values.
    pub fn for_loop(
        &mut self,
        start: Value,
        end: Value,
        step: i32,
        initial: &[Value],
        body: impl FnOnce(&mut Self, Value, &[Value]) -> Vec<Value>,
    ) -> Vec<Value> {
        assert!(step > 0);
        let distance = self.distance(start, end);
        let distances = self.range(distance);
        if distances.high <= 0 {
            return initial.to_vec();
        }
        let (index, initial, carried) = match distances.within(1, step.into()) {
            true => (start, None, initial.to_vec()),
            false => {
                let (initial, carried) = self.open_loop(initial, distances.low > 0);
                (self.loop_index(start, end, step), Some(initial), carried)
            }
        };
        let next = body(self, index, &carried);
        let Some(initial) = initial else { return next };
        let carried = self.merges(&carried, &initial, &next);
        let body = self.close();
        self.append_loop(Loop { repeat: Repeat::For { index, start, end, step }, carried, body })
    }

    fn loop_index(&mut self, start: Value, end: Value, step: i32) -> Value {
        let (starts, mut last) = (self.range(start), self.range(end).high.saturating_sub(1));
        if let Some(first) = starts.single() {
            last -= last.checked_sub(first).map_or(0, |span| span % i64::from(step));
        }
        let index = self.variable(Type::I64, false);
        self.facts[index.index()].range = Range::new(starts.low, last);
        index
    }

    /// Runs `body` while `condition` of the carried values holds, and returns their last values.
    /// Both closures are handed `context`. If the condition is varying, lanes that have finished
    /// keep their values, but their loads and stores go on until all have.
    pub fn while_loop<C: ?Sized>(
        &mut self,
        context: &mut C,
        initial: &[Value],
        condition: impl FnOnce(&mut Self, &mut C, &[Value]) -> Value,
        body: impl FnOnce(&mut Self, &mut C, &[Value]) -> Vec<Value>,
    ) -> Vec<Value> {
        let (initial, carried) = self.open_loop(initial, true);
        let condition = condition(self, context, &carried);
        assert!(self.ty(condition) == Type::Bool && self.is_visible(condition));
        // Nothing is hoisted from the body into the head, which runs once more.
        let head_depth = self.scopes.len() - 1;
        let head = std::mem::take(&mut self.scopes[head_depth].block);
        self.scopes[head_depth].optional_depth = head_depth;
        let mut next = body(self, context, &carried);
        if self.is_varying(condition) {
            next = self.select_each(condition, &next, &carried);
        }
        let carried = self.merges(&carried, &initial, &next);
        let body = self.close();
        self.append_loop(Loop { repeat: Repeat::While { head, condition }, carried, body })
    }

    /// Runs one of the closures, by a uniform condition, and returns its results.
    pub fn if_else(
        &mut self,
        condition: Value,
        then: impl FnOnce(&mut Self) -> Vec<Value>,
        otherwise: impl FnOnce(&mut Self) -> Vec<Value>,
    ) -> Vec<Value> {
        let (mut then, mut otherwise) = (Some(then), Some(otherwise));
        self.branch(condition, &mut |b, taken| match taken {
            true => then.take().map_or(Vec::new(), |then| then(b)),
            false => otherwise.take().map_or(Vec::new(), |otherwise| otherwise(b)),
        })
    }

    /// As [`Self::if_else`], with one closure that is told which branch to build.
    pub fn branch(
        &mut self,
        condition: Value,
        build: &mut dyn FnMut(&mut Self, bool) -> Vec<Value>,
    ) -> Vec<Value> {
        assert!(!self.is_varying(condition), "a branch on varying {condition}");
        self.branch_on_any(condition, false, build)
    }

    /// The results of `rare` in the lanes where `condition` holds and `usual` in the others.
    /// `rare` is skipped while no lane needs it.
    pub fn if_any(
        &mut self,
        condition: Value,
        usual: &[Value],
        rare: impl FnOnce(&mut Self) -> Vec<Value>,
    ) -> Vec<Value> {
        let mut rare = Some(rare);
        self.branch_on_any(condition, true, &mut |b, taken| match rare.take_if(|_| taken) {
            Some(rare) if b.is_varying(condition) => {
                let values = rare(b);
                b.select_each(condition, &values, usual)
            }
            Some(rare) => rare(b),
            None => usual.to_vec(),
        })
    }

    /// Runs `body` if the uniform `condition` holds, which it nearly always does.
    pub fn if_usual(&mut self, condition: Value, body: impl FnOnce(&mut Self)) {
        assert!(!self.is_varying(condition), "a branch on varying {condition}");
        let (fails, mut body) = (self.not(condition), Some(body));
        self.branch_on_any(fails, true, &mut |b, has_failed| {
            body.take_if(|_| !has_failed).into_iter().for_each(|body| body(b));
            Vec::new()
        });
    }

    fn branch_on_any(
        &mut self,
        condition: Value,
        is_rare: bool,
        build: &mut dyn FnMut(&mut Self, bool) -> Vec<Value>,
    ) -> Vec<Value> {
        assert!(self.ty(condition) == Type::Bool && self.is_visible(condition));
        if let Some(constant) = self.as_constant(condition) {
            return build(self, constant != 0);
        }
        let [(first_scope, mut first), (second_scope, mut second)] = [true, false].map(|taken| {
            // What the usual branch computes may as well leave the loops around it.
            self.open(if is_rare && !taken { Runs::AnyNumber } else { Runs::AtMostOnce });
            let values = build(self, taken);
            self.forget_loads();
            (self.scopes.pop().expect("the branch's block"), values)
        });
        assert_eq!(first.len(), second.len());
        let is_varying = |(&a, &b)| [condition, a, b].iter().any(|&it| self.is_varying(it));
        let varying: Vec<bool> = first.iter().zip(&second).map(is_varying).collect();
        let branches = [(first_scope, &mut first), (second_scope, &mut second)];
        let branches = branches.map(|(scope, values)| {
            self.scopes.push(scope);
            for (value, &varying) in values.iter_mut().zip(&varying) {
                *value = self.as_operand(*value, varying);
            }
            self.close()
        });
        let merge = |(first, second)| {
            assert_eq!(self.ty(first), self.ty(second));
            Merge { variable: self.variable(self.ty(first), self.is_varying(first)), first, second }
        };
        let results: Vec<_> = first.into_iter().zip(second).map(merge).collect();
        let variables = results.iter().map(|merge| merge.variable).collect();
        self.append(Statement::If(Box::new(If { condition, is_rare, branches, results })));
        variables
    }

    /// Leaves the program if the first byte of `flag` is not zero, which another thread may make it.
    pub fn poll(&mut self, flag: Buffer) {
        self.append(Statement::Poll(flag));
    }

    /// Marks a place that a profile wants to hear of: see [`Program::probed`](crate::Program::probed).
    pub fn probe(&mut self, number: usize) {
        assert!(!self.in_lanes(), "a probe in a lane loop");
        self.append(Statement::Probe(number as u32));
    }

    /// `end - start`, with common terms cancelled.
    fn distance(&mut self, start: Value, end: Value) -> Value {
        let is_bound = |it| self.ty(it) == Type::I64 && !self.is_varying(it) && self.is_visible(it);
        assert!(is_bound(start) && is_bound(end), "loop bounds are uniform I64 values");
        let distance = self.sub(end, start);
        let linear = self.linear(distance);
        if linear.terms.is_empty() { self.index(linear.constant) } else { distance }
    }

    /// Opens a loop's block and returns the initial values with the variables that they start.
    fn open_loop(&mut self, initial: &[Value], runs_once: bool) -> (Vec<Value>, Vec<Value>) {
        let varying = self.in_lanes();
        let initial: Vec<_> = initial.iter().map(|&it| self.as_operand(it, varying)).collect();
        self.open(if runs_once { Runs::AtLeastOnce } else { Runs::AnyNumber });
        let carried = initial.iter().map(|&it| self.variable(self.ty(it), varying)).collect();
        (initial, carried)
    }

    fn merges(&mut self, variables: &[Value], initial: &[Value], next: &[Value]) -> Vec<Merge> {
        assert_eq!(variables.len(), next.len());
        let merge = |((&variable, &first), &next)| {
            assert_eq!(self.ty(variable), self.ty(next), "the type of carried {next}");
            Merge { variable, first, second: self.as_operand(next, self.is_varying(variable)) }
        };
        variables.iter().zip(initial).zip(next).map(merge).collect()
    }

    /// Appends a loop, and makes its carried variables visible after it.
    fn append_loop(&mut self, it: Loop) -> Vec<Value> {
        let (depth, scope) = (self.scopes.len() as u32 - 1, self.scope().id);
        let results: Vec<_> = it.carried.iter().map(|merge| merge.variable).collect();
        for result in &results {
            let facts = &mut self.facts[result.index()];
            (facts.depth, facts.scope) = (depth, scope);
        }
        self.append(Statement::Loop(Box::new(it)));
        results
    }

    fn select_each(&mut self, condition: Value, a: &[Value], b: &[Value]) -> Vec<Value> {
        assert_eq!(a.len(), b.len());
        a.iter().zip(b).map(|(&a, &b)| self.select(condition, a, b)).collect()
    }

    fn variable(&mut self, ty: Type, varying: bool) -> Value {
        self.allocate(Node { op: Op::Variable, ty, varying }, self.scopes.len() - 1)
    }

    /// `value` as the operand of a statement.
    pub(super) fn as_operand(&mut self, value: Value, varying: bool) -> Value {
        assert!(self.is_visible(value), "{value} is used outside the block that defines it");
        if varying { self.splat(value) } else { value }
    }
}
