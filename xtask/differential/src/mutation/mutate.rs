//! Small changes to a program that the verifier accepts.

use fastrand::Rng;
use hlo_ops::dialect::{OpDef, Registry};
use hlo_ops::dialects::stablehlo;
use hlo_ops::ir::{
    Attribute, Dictionary, Dim, ElementType, InsertPoint, Op, OpId, OpState, TensorType, Type,
    ValueId,
};
use hlo_ops::{text, traits};

use crate::generate;
use crate::program::{Fidelity, Program};

/// How often one kind of change is tried before another is chosen.
const ATTEMPTS: usize = 100;

/// Changes an op, or gives up.
type Mutation = fn(&mut Rng, &mut Program, OpId) -> Option<()>;

const MUTATIONS: [Mutation; 7] =
    [result_type, operand_type, attribute, attribute, operand, name, terminator];

/// A small program with one to three changes. If the verifier panics on one, that is the last.
pub fn mutant(seed: u64) -> Program {
    let mut random = Rng::with_seed(seed);
    let mut programs = std::iter::repeat_with(|| generate::program(random.u64(..)));
    let is_small = |it: &Program| it.largest_tensor() <= 600 && it.module.walk().count() <= 100;
    let mut program = programs.find(is_small).expect("there is no end to them");
    let mut changes = random.usize(1..4);
    while changes > 0 {
        let mutation = MUTATIONS[random.usize(..MUTATIONS.len())];
        let functions = program.module.body().ops();
        let ops = Vec::from_iter(functions.flat_map(|it| it.walk().skip(1)).map(Op::id));
        for _ in 0..ATTEMPTS {
            let (mut mutant, op) = (program.clone(), ops[random.usize(..ops.len())]);
            if mutation(&mut random, &mut mutant, op).is_none() {
                continue;
            }
            // A signature that no longer fits is the verifier's to refuse.
            if mutant.arguments.len() > program.arguments.len() || random.usize(..3) > 0 {
                mutant.update_signature();
            }
            match super::verifies(&mutant) {
                Ok(true) => (program, changes) = (mutant, changes - 1),
                Ok(false) => continue,
                Err(_) => return mutant,
            }
            break;
        }
    }
    program
}

/// The parts of an op that a mutation changes.
struct Parts {
    def: &'static OpDef,
    operands: Vec<ValueId>,
    attributes: Dictionary,
}

impl Parts {
    fn of(op: Op<'_>) -> Option<Self> {
        let (operands, attributes) = (op.operands().ids().to_vec(), op.attributes().clone());
        Some(Self { def: op.def()?, operands, attributes })
    }

    /// Takes the place of `old`, with its result types or with those that are inferred.
    fn replace(self, random: &mut Rng, program: &mut Program, old: OpId) -> Option<()> {
        let module = &mut program.module;
        let regions = Vec::from_iter(module.op(old).regions().map(|region| region.id()));
        let mut state = (OpState::new(self.def).operands(self.operands))
            .attributes(self.attributes)
            .regions(regions.into_iter().map(|region| module.take_region(region)));
        if random.bool() {
            state = state.result_types(module.op(old).results().types().cloned());
        }
        let new = module.create_op(state).ok()?;
        let results = module.op(new).results().ids().to_vec();
        (results.len() == module.op(old).results().len()).then_some(())?;
        module.move_op(new, InsertPoint::Before(old));
        module.replace_op(old, &results);
        program.fidelity.extend(results.into_iter().map(|value| (value, Fidelity::Rounded)));
        Some(())
    }
}

/// Changes the type of a result, or of an argument of a region.
fn result_type(random: &mut Rng, program: &mut Program, op: OpId) -> Option<()> {
    let op = program.module.op(op);
    let arguments = op.regions().flat_map(|region| region.arguments().iter());
    let value = random.choice(Vec::from_iter(op.results().iter().chain(arguments)))?;
    let (id, mut ty) = (value.id(), other_type(random, value.ty())?);
    if random.usize(..4) == 0 {
        let dims =
            value.ty().dims()?.iter().map(|&dim| if random.bool() { dim } else { Dim::Dynamic });
        ty = TensorType::ranked(dims, value.ty().element()?.clone());
    }
    let is_new = value.ty().as_tensor() != Some(&ty);
    is_new.then(|| program.module.set_type(id, ty.into()))
}

/// Gives an op a new argument of another type, for one operand or for all of that type.
fn operand_type(random: &mut Rng, program: &mut Program, op: OpId) -> Option<()> {
    let mut parts = Parts::of(program.module.op(op))?;
    let chosen = random.choice(0..parts.operands.len())?;
    let old = program.module.value(parts.operands[chosen]).ty().clone();
    let (new, changes_all) = (other_type(random, &old)?, random.bool());
    for (at, operand) in parts.operands.iter_mut().enumerate() {
        if at == chosen || changes_all && *program.module.value(*operand).ty() == old {
            let (elements, _) = generate::constant(random, new.clone(), false);
            *operand = program.add_argument(elements, Fidelity::Bits);
        }
    }
    parts.replace(random, program, op)
}

fn other_type(random: &mut Rng, ty: &Type) -> Option<TensorType> {
    let (mut shape, mut element) = (ty.static_shape()?.to_vec(), ty.element()?.clone());
    let at = random.usize(..=shape.len());
    match random.usize(..6) {
        0 => shape.insert(at, random.usize(..3)),
        1 if at < shape.len() => drop(shape.remove(at)),
        2 | 3 if at < shape.len() => {
            shape[at] = random.choice([0, 1, shape[at] + 1, 9 * shape[at]])?
        }
        4 => element = random.choice([ElementType::I1, ElementType::C64, ElementType::F64])?,
        _ => element = generate::element(random),
    }
    Some(TensorType::new(&shape, element)).filter(|new| ty.as_tensor() != Some(new))
}

/// Drops an attribute, or changes one word of its text.
fn attribute(random: &mut Rng, program: &mut Program, op: OpId) -> Option<()> {
    let old = program.module.op(op);
    let mut parts = Parts::of(old).filter(|_| !old.is::<stablehlo::Constant>())?;
    let (name, value) = random.choice(old.attributes().iter())?;
    match random.usize(..8) {
        0 => parts.attributes.remove(name),
        _ => parts.attributes.insert(name, other_attribute(random, value)?),
    };
    parts.replace(random, program, op)
}

fn other_attribute(random: &mut Rng, value: &Attribute) -> Option<Attribute> {
    let is_separator = |c: char| !c.is_alphanumeric() && !"-_".contains(c);
    let mut pieces =
        Vec::from_iter(value.to_string().split_inclusive(is_separator).map(String::from));
    let changes = pieces.iter().enumerate().filter_map(|(at, piece)| {
        let word = piece.trim_end_matches(is_separator);
        Some((at, piece.replacen(word, &other_word(random, word)?, 1)))
    });
    let changes: Vec<_> = changes.collect();
    let (at, piece) = random.choice(changes)?;
    pieces[at] = piece;
    let holder = format!("func.func private @f() attributes {{a = {}}}", pieces.concat());
    let holder = text::parse("attribute", &holder).ok()?;
    holder.body().first()?.attribute("a").filter(|&new| new != value).cloned()
}

fn other_word(random: &mut Rng, word: &str) -> Option<String> {
    if let Ok(number) = word.parse::<i64>() {
        let [less, more] = [-1, 1].map(|step| number.wrapping_add(step));
        let extreme = random.choice([i32::MAX.into(), 1 << 32, i64::MAX, i64::MIN])?;
        return Some(random.choice([less, more, more, 0, -1, 7, extreme])?.to_string());
    }
    let enums = stablehlo::DIALECT.enums.iter().map(|def| def.cases);
    let cases = enums.chain([&["true", "false"][..]]).find(|cases| cases.contains(&word))?;
    Some(random.choice(cases)?.to_string())
}

fn operand(random: &mut Rng, program: &mut Program, op: OpId) -> Option<()> {
    let mut parts = Parts::of(program.module.op(op))?;
    change_operands(random, program.module.op(op), &mut parts.operands)?;
    parts.replace(random, program, op)
}

/// Drops, adds or replaces one of the operands of `op`.
fn change_operands(random: &mut Rng, op: Op<'_>, operands: &mut Vec<ValueId>) -> Option<()> {
    let mut visible = Vec::new();
    for user in [op].into_iter().chain(op.ancestors()) {
        let Some(block) = user.block() else { break };
        let earlier = block.ops().take_while(|it| it.id() != user.id());
        visible.extend(earlier.flat_map(|it| it.results().ids()).chain(block.arguments().ids()));
    }
    let (at, other) = (random.choice(0..operands.len())?, random.choice(visible)?);
    match random.usize(..6) {
        0 => drop(operands.remove(at)),
        1 => operands.insert(at, other),
        _ if operands[at] == other => return None,
        _ => operands[at] = other,
    }
    Some(())
}

/// Any other op of any dialect, which is a terminator if `def` is one.
fn other_def(random: &mut Rng, def: &OpDef) -> Option<&'static OpDef> {
    let registry = Registry::standard();
    let all = registry.dialects().iter().flat_map(|dialect| dialect.ops()).copied();
    let is_like = |other: &&OpDef| {
        *other != def
            && other.has_trait(traits::TERMINATOR) == def.has_trait(traits::TERMINATOR)
            && other.regions.len() == def.regions.len()
    };
    random.choice(Vec::from_iter(all.filter(is_like)))
}

fn name(random: &mut Rng, program: &mut Program, op: OpId) -> Option<()> {
    let mut parts = Parts::of(program.module.op(op))?;
    (!parts.def.has_trait(traits::TERMINATOR)).then_some(())?;
    parts.def = other_def(random, parts.def)?;
    parts.replace(random, program, op)
}

/// Ends the block of `op` with another terminator, with other operands, or both.
fn terminator(random: &mut Rng, program: &mut Program, op: OpId) -> Option<()> {
    let end = program.module.op(op).block()?.last()?;
    let (mut parts, form) = (Parts::of(end)?, random.usize(..4));
    if form > 0 {
        parts.def = other_def(random, parts.def)?;
    }
    if form < 3 {
        change_operands(random, end, &mut parts.operands)?;
    }
    let end = end.id();
    parts.replace(random, program, end)
}

#[test]
fn every_kind_of_change_gives_mutants_that_verify() {
    let mut random = Rng::with_seed(0);
    for mutation in MUTATIONS {
        let has_mutant = |original: Program| {
            original.function().walk().skip(1).any(|op| {
                let mut mutant = original.clone();
                mutation(&mut random, &mut mutant, op.id()).is_some_and(|()| {
                    mutant.update_signature();
                    mutant.module.verify().is_ok() && mutant.standalone() != original.standalone()
                })
            })
        };
        assert!((0..100).map(generate::program).any(has_mutant));
    }
}
