//! Bounds a form where the conditions of a mask and of the enclosing branches hold.

use smallvec::SmallVec;

use super::form::{Atom, Form, Interval};
use super::integers::Integers;
use crate::ir::{Binary, Comparison, Op, Type, Value};

/// The most booleans and divisions that are looked at for one access.
const MAX_CONDITIONS: u32 = 128;
/// The most combinations of facts that are tried for one bound.
const MAX_TRIES: u32 = 64;

/// `form`, which has several terms, lies in `range`.
struct Fact {
    form: Form,
    range: Interval,
}

/// What holds at one access. The atoms' intervals are narrowed until this is dropped.
pub(super) struct Conditions<'a, 'p> {
    integers: &'a mut Integers<'p>,
    facts: SmallVec<[Fact; 4]>,
    /// The earlier intervals of the narrowed atoms.
    narrowed: SmallVec<[(Atom, Interval); 8]>,
    budget: u32,
    /// Set where the conditions contradict each other, so that the access never happens.
    is_impossible: bool,
}

impl Drop for Conditions<'_, '_> {
    fn drop(&mut self) {
        self.narrowed.iter().rev().for_each(|&(atom, range)| self.integers.atoms[atom.0] = range);
    }
}

impl<'a, 'p> Conditions<'a, 'p> {
    /// Assumes that each boolean has the value beside it. The first ones count the most.
    pub fn new(
        integers: &'a mut Integers<'p>,
        booleans: impl Iterator<Item = (Value, bool)>,
    ) -> Self {
        let (facts, narrowed) = Default::default();
        let mut this =
            Conditions { integers, facts, narrowed, budget: MAX_CONDITIONS, is_impossible: false };
        // Integers are remembered for other accesses, so all are found before an atom is narrowed.
        let mut found = SmallVec::new();
        for (value, holds) in booleans.take(MAX_CONDITIONS as usize) {
            this.collect(value, holds, &mut found);
        }
        this.budget = MAX_CONDITIONS;
        found.into_iter().for_each(|fact| this.assume(fact.form, fact.range));
        this
    }

    /// Whether `form` certainly lies in `goal`.
    pub fn prove(&mut self, form: &Form, goal: Interval) -> bool {
        self.narrow_quotients(form);
        self.is_impossible || self.range(form, goal).is_within(goal)
    }

    fn spend(&mut self) -> Option<()> {
        self.budget = self.budget.checked_sub(1)?;
        Some(())
    }

    fn collect(&mut self, value: Value, holds: bool, into: &mut SmallVec<[Fact; 4]>) -> Option<()> {
        use Comparison::*;
        self.spend()?;
        let program = self.integers.program;
        match (program[program.unsplat(value)].op, holds) {
            (Op::Constant(bits), _) => self.is_impossible |= (bits != 0) != holds,
            (Op::Binary(Binary::And, a, b), true) | (Op::Binary(Binary::Or, a, b), false) => {
                self.collect(b, holds, into);
                self.collect(a, holds, into);
            }
            (Op::Binary(Binary::Xor, a, b), _) => {
                self.collect(a, holds != (program.constant(b)? != 0), into);
            }
            (Op::Compare(op, a, b), _) if program[a].ty.is_integer() => {
                let (op, a, b) = match (op, holds) {
                    (_, true) => (op, a, b),
                    (Eq, _) => (Ne, a, b),
                    (Ne, _) => (Eq, a, b),
                    (Lt, _) => (Le, b, a),
                    (Le, _) => (Lt, b, a),
                    (LtU, _) => (LeU, b, a),
                    (LeU, _) => (LtU, b, a),
                };
                let (a, b) = (self.integers.number(a), self.integers.number(b));
                let (a, b) = (&self.integers[a], &self.integers[b]);
                let mut range = a.range.plus(b.range, -1);
                match op {
                    Ne => return None,
                    LtU | LeU if b.range.low < 0 => return None,
                    Eq => range = Interval::new(0, 0),
                    Lt | LtU => range.high = -1,
                    Le | LeU => range.high = 0,
                }
                if matches!(op, LtU | LeU) {
                    match b.range.single() {
                        Some(limit) => range.low = (-limit).into(),
                        None => into.push(Fact {
                            form: a.form.clone(),
                            range: Interval::new(0, a.range.high),
                        }),
                    }
                }
                into.push(Fact { form: a.form.plus(&b.form, -1)?, range });
            }
            _ => {}
        }
        Some(())
    }

    /// Takes it that `form` lies in `range`.
    pub fn assume(&mut self, mut form: Form, range: Interval) {
        let range = range.offset(-i128::from(std::mem::take(&mut form.constant)));
        let common = form.terms.iter().fold(0, |common, term| gcd(common, term.1.abs()));
        let common = form.terms.first().map_or(1, |term| common * term.1.signum());
        form.terms.iter_mut().for_each(|term| term.1 /= common);
        let whole = form.range(&self.integers.atoms);
        let mut range = range.cofactors(common).intersection(whole);
        if let Some(at) = self.facts.iter().position(|fact| fact.form == form) {
            range = range.intersection(self.facts.remove(at).range);
        }
        self.is_impossible |= range.is_empty();
        if self.is_impossible || range == whole {
            return;
        }
        // Each term is the sum less the other terms.
        let share = |&(atom, factor): &(Atom, i64)| {
            let own = self.integers.atoms[atom.0].times(factor);
            let others = Interval::new(whole.low - own.low, whole.high - own.high);
            (atom, range.plus(others, -1).cofactors(factor))
        };
        let shares: SmallVec<[_; 4]> = form.terms.iter().map(share).collect();
        // Multiples of a wider range could overflow.
        if form.terms.len() > 1 && range.is_within(Interval::full(Type::I64)) {
            self.facts.push(Fact { form, range });
        }
        for (atom, range) in shares {
            if self.narrow(atom, range) {
                self.bound_dividend(atom);
            }
        }
    }

    /// Returns whether that is news.
    fn narrow(&mut self, atom: Atom, range: Interval) -> bool {
        let old = self.integers.atoms[atom.0];
        let new = old.intersection(range);
        self.is_impossible |= new.is_empty();
        let is_news = new != old && !new.is_empty();
        if is_news {
            self.narrowed.push((atom, old));
            self.integers.atoms[atom.0] = new;
        }
        is_news
    }

    /// Passes the bounds of a quotient or a remainder on to its dividend.
    fn bound_dividend(&mut self, atom: Atom) -> Option<()> {
        self.spend()?;
        let (it, atoms) = (self.integers.division_of(atom)?, &self.integers.atoms);
        let range = atoms[it.remainder.0].plus(atoms[it.quotient.0], it.divisor);
        self.assume(it.dividend.clone(), range);
        Some(())
    }

    /// Passes the bounds of dividends on to the quotients in `form`.
    fn narrow_quotients(&mut self, form: &Form) {
        for &(atom, _) in &form.terms {
            let Some(it) = self.integers.division_of(atom).filter(|it| it.quotient == atom) else {
                continue;
            };
            let (dividend, divisor) = (it.dividend.clone(), it.divisor);
            if self.spend().is_none() {
                return;
            }
            self.narrow_quotients(&dividend);
            let range = self.range(&dividend, Interval::new(0, 0));
            self.narrow(atom, range.quotients(divisor));
            // A fact about `dividend + whole * divisor` is one about `quotient + whole`.
            let divided = |(fact, sign): (&Fact, i64)| {
                let (whole, rest) = Form::default().plus(&fact.form, sign)?.split(divisor);
                let range = fact.range.times(sign).offset(dividend.constant.into());
                let form = whole.plus(&atom.into(), 1).filter(|_| rest.terms == dividend.terms)?;
                Some((form, range.quotients(divisor)))
            };
            let found =
                self.facts.iter().flat_map(|fact| [(fact, 1), (fact, -1)]).find_map(divided);
            if let Some((form, range)) = found {
                self.assume(form, range);
            }
        }
    }

    /// Bounds on `form`, which are improved until they are within `goal`.
    fn range(&self, form: &Form, goal: Interval) -> Interval {
        let mut best = form.range(&self.integers.atoms);
        self.search(form, Interval::new(0, 0), &self.facts, goal, &mut best, &mut { MAX_TRIES });
        best
    }

    /// Improves `best`, the bounds of `form` plus a number in `taken`, by taking out of `form` the
    /// greatest multiple of a fact that it holds.
    fn search(
        &self,
        form: &Form,
        taken: Interval,
        facts: &[Fact],
        goal: Interval,
        best: &mut Interval,
        tries: &mut u32,
    ) {
        for (number, fact) in facts.iter().enumerate() {
            if best.is_within(goal) || *tries == 0 {
                return;
            }
            let multiples = fact.form.terms.iter().map(|&(atom, own)| form.factor(atom) / own);
            let multiple = multiples.min_by_key(|it| it.abs()).filter(|&it| it != 0);
            let Some((multiple, rest)) =
                multiple.and_then(|it| Some((it, form.plus(&fact.form, -it)?)))
            else {
                continue;
            };
            *tries -= 1;
            let taken = taken.plus(fact.range, multiple);
            *best = best.intersection(taken.plus(rest.range(&self.integers.atoms), 1));
            self.search(&rest, taken, &facts[number + 1..], goal, best, tries);
        }
    }
}

fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
