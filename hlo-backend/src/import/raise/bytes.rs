//! Ops that treat a buffer as bytes or as one long number.

use hlo_ops::dialects::stablehlo::{
    Add, BitcastConvert, ComparisonDirection, Complex, Concatenate, Imag, Or, Real,
};
use hlo_ops::ir::{ElementType, IntegerType, Signedness, ValueId};

use super::memory::View;
use super::{Raiser, Result};
use crate::edit::Replacer;

/// Generators have counters of two words, and each word takes a few ops.
const MAX_COUNTER_WORDS: usize = 64;

/// The type of the numbers that an element is stored as, and how many of them it takes.
fn words(element: &ElementType) -> (ElementType, usize) {
    match *element {
        ElementType::Complex(format) => (ElementType::Float(format), 2),
        ElementType::I1 => (ElementType::Integer(IntegerType::new(8, Signedness::Unsigned)), 1),
        _ => (element.clone(), 1),
    }
}

fn bits(view: &View) -> u128 {
    let (word, count) = words(&view.element);
    view.layout.len() as u128 * count as u128 * u128::from(word.bit_width())
}

/// The vector of the words in a vector of elements.
fn to_words(emit: &mut Replacer<'_>, elements: ValueId) -> Result<ValueId> {
    let (length, (word, count)) = (emit.shape(elements)?[0], words(&emit.element(elements)));
    if count == 1 {
        return emit.convert(elements, &word);
    }
    let column = emit.reshape(elements, &[length, 1])?;
    let parts = [emit.apply(Real::def(), [column])?, emit.apply(Imag::def(), [column])?];
    let pairs = emit.value(Concatenate::build(&parts, 1))?;
    emit.reshape(pairs, &[2 * length])
}

/// The elements whose words are in a tensor of any shape.
fn from_words(emit: &mut Replacer<'_>, all: ValueId, view: &View) -> Result<ValueId> {
    let elements = if words(&view.element).1 == 1 {
        emit.convert(all, &view.element)?
    } else {
        let pairs = emit.reshape(all, &[view.layout.len(), 2])?;
        let parts = [emit.narrow(pairs, 1, 0..1)?, emit.narrow(pairs, 1, 1..2)?];
        emit.apply(Complex::def(), parts)?
    };
    emit.reshape(elements, &view.layout.sizes)
}

/// The bits of a vector as words of another type.
fn recut(emit: &mut Replacer<'_>, vector: ValueId, word: ElementType) -> Result<ValueId> {
    let [from, to] = [emit.element(vector).bit_width(), word.bit_width()].map(|bits| bits as usize);
    let length = emit.shape(vector)?[0];
    let (given, due) = match from.cmp(&to) {
        std::cmp::Ordering::Equal => return emit.bitcast(vector, &word),
        std::cmp::Ordering::Greater => (vec![length], vec![length, from / to]),
        std::cmp::Ordering::Less => {
            (vec![length / (to / from), to / from], vec![length / (to / from)])
        }
    };
    let given = emit.reshape(vector, &given)?;
    emit.typed(BitcastConvert::build(given), &due, word)
}

impl Raiser<'_> {
    pub(super) fn raise_bitcast(&mut self, input: ValueId, output: ValueId) -> Result<()> {
        let [input, output] = [self.view(input)?, self.view(output)?]
            .map(|view| View { layout: view.layout.in_memory_order(), ..view });
        let (given, due) = (bits(&input), bits(&output));
        if given != due {
            return self.refuse(format_args!("its input has {given} bits and its output {due}"));
        } else if given == 0 {
            return Ok(());
        }
        let elements = self.read_view(&input)?;
        let emit = &mut self.emitter();
        let vector = emit.reshape(elements, &[input.layout.len()])?;
        let result = to_words(emit, vector)
            .and_then(|vector| recut(emit, vector, words(&output.element).0))
            .and_then(|all| from_words(emit, all, &output));
        self.write_view(&output, result.map_err(|error| self.blame(error))?)
    }

    pub(super) fn raise_counter(&mut self, state: ValueId, delta: i64) -> Result<()> {
        let view = self.view(state)?;
        if !(1..=MAX_COUNTER_WORDS).contains(&view.layout.len()) {
            return self.refuse(format_args!("its state must have 1 to {MAX_COUNTER_WORDS} words"));
        }
        let (old, emit) = (self.read_view(&view)?, &mut self.emitter());
        let (old, mut new) = (emit.reshape(old, &[view.layout.len()])?, Vec::new());
        let mut carry = emit.integer(view.element.clone(), &[1], 0)?;
        for position in 0..view.layout.len() {
            // A negative `delta` has ones in all its higher words.
            let addend = if position == 0 { delta } else { delta >> 63 };
            let word = emit.narrow(old, 0, position..position + 1)?;
            let partial = emit.with_integer(Add::def(), word, addend.into())?;
            let sum = emit.apply(Add::def(), [partial, carry])?;
            let wraps = [
                emit.compare(partial, ComparisonDirection::Lt, word)?,
                emit.compare(sum, ComparisonDirection::Lt, partial)?,
            ];
            let wrapped = emit.apply(Or::def(), wraps)?;
            carry = emit.convert(wrapped, &view.element)?;
            new.push(sum);
        }
        let new = emit.value(Concatenate::build(&new, 0))?;
        let new = emit.reshape(new, &view.layout.sizes)?;
        self.write_view(&view, new)
    }
}
