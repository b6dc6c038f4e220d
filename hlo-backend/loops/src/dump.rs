//! The text form of a loop program, for people to read.

use std::fmt::{self, Debug, Display, Formatter};

use super::ir::{
    Access, Block, If, Lanes, Lanewise, Loop, Merge, Op, Program, Repeat, Statement, Storage, Type,
    Value,
};
use super::scalar::{Function, Kind};

impl Display for Value {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "v{}", self.index())
    }
}

impl Display for Program {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (number, buffer) in self.buffers.iter().enumerate() {
            let kind = match buffer.storage {
                Storage::Parameter(_) if buffer.writable => "output",
                Storage::Parameter(_) => "input",
                Storage::Scratch(_) => "scratch",
                Storage::Table(_) => "table",
            };
            writeln!(f, "{kind} b{number}: {} bytes", buffer.bytes)?;
        }
        Printer { program: self, out: f, depth: 0 }.block(&self.body)
    }
}

fn lowercase(name: impl Debug) -> String {
    format!("{name:?}").to_lowercase()
}

struct Printer<'a, 'f> {
    program: &'a Program,
    out: &'a mut Formatter<'f>,
    depth: usize,
}

impl Printer<'_, '_> {
    fn line(&mut self, text: impl Display) -> fmt::Result {
        writeln!(self.out, "{:indent$}{text}", "", indent = 2 * self.depth)
    }

    fn block(&mut self, block: &Block) -> fmt::Result {
        block.iter().try_for_each(|statement| match statement {
            Statement::Define(value) => self.line(self.assignment(*value, self.operation(*value))),
            Statement::Store(it) => {
                self.line(format!("store {} <- {}", self.access(&it.access), self.name(it.value)))
            }
            Statement::Loop(it) => self.sequential_loop(it),
            Statement::If(it) => self.conditional(it),
            Statement::Lanes(it) => self.lanes(it),
            Statement::Poll(flag) => self.line(format!("poll b{}", flag.0)),
            Statement::Probe(number) => self.line(format!("probe {number}")),
            Statement::Call(number) => {
                let call = &self.program.calls[*number as usize];
                let [inputs, outputs] = [&call.inputs, &call.outputs].map(|buffers| {
                    Vec::from_iter(buffers.iter().map(|it| format!("b{}", it.0))).join(", ")
                });
                self.line(format!("call {number}({inputs}) -> ({outputs})"))
            }
        })
    }

    /// Prints `header`, then `block` and the lines of `footer` indented.
    fn nested(&mut self, header: impl Display, block: &Block, footer: Vec<String>) -> fmt::Result {
        self.line(header)?;
        self.depth += 1;
        self.block(block)?;
        footer.into_iter().try_for_each(|line| self.line(line))?;
        self.depth -= 1;
        Ok(())
    }

    fn sequential_loop(&mut self, it: &Loop) -> fmt::Result {
        self.merges(&it.carried, |merge| merge.first).iter().try_for_each(|it| self.line(it))?;
        let header = match &it.repeat {
            Repeat::For { index, start, end, step } => {
                format!("for {index} in {}..{} by {step}:", self.name(*start), self.name(*end))
            }
            Repeat::While { head, condition } => {
                self.nested("loop:", head, Vec::new())?;
                format!("while {}:", self.name(*condition))
            }
        };
        self.nested(header, &it.body, self.merges(&it.carried, |merge| merge.second))
    }

    fn conditional(&mut self, it: &If) -> fmt::Result {
        let header = format!("if {}:", self.name(it.condition));
        self.nested(header, &it.branches[0], self.merges(&it.results, |merge| merge.first))?;
        self.nested("else:", &it.branches[1], self.merges(&it.results, |merge| merge.second))
    }

    fn lanes(&mut self, it: &Lanes) -> fmt::Result {
        self.block(&it.prologue)?;
        let reductions = it.reductions.iter().map(|it| {
            self.assignment(
                it.result,
                format!("reduce {} {}", lowercase(it.op), self.name(it.value)),
            )
        });
        self.nested(format!("lanes {}:", self.name(it.count)), &it.body, reductions.collect())
    }

    fn merges(&self, merges: &[Merge], source: fn(&Merge) -> Value) -> Vec<String> {
        merges.iter().map(|it| self.assignment(it.variable, self.name(source(it)))).collect()
    }

    fn assignment(&self, value: Value, source: String) -> String {
        let node = &self.program[value];
        let ty = lowercase(node.ty);
        if node.varying {
            format!("{value}: <{ty}> = {source}")
        } else {
            format!("{value}: {ty} = {source}")
        }
    }

    fn name(&self, value: Value) -> String {
        let ty = self.program[value].ty;
        match (self.program[value].op, ty) {
            (Op::Constant(bits), Type::Bool) => (bits != 0).to_string(),
            (Op::Constant(bits), Type::F32) => format!("{:?}", ty.float(bits) as f32),
            (Op::Constant(bits), Type::F64) => format!("{:?}", ty.float(bits)),
            (Op::Constant(bits), _) => ty.signed(bits).to_string(),
            _ => value.to_string(),
        }
    }

    fn operation(&self, value: Value) -> String {
        let node = &self.program[value];
        let name = match (node.op, Function::of(self.program, node.op, node.ty)) {
            (Op::Argument(number), _) => return format!("argument {number}"),
            (Op::Base(buffer), _) => return format!("base b{}", buffer.0),
            (Op::Load(access), _) => return format!("load {}", self.access(&access)),
            (Op::Splat(_), _) => "splat".into(),
            (op, None) => lowercase(op),
            (_, Some((function, _))) => match function.kind {
                Kind::Unary(op) => lowercase(op),
                Kind::Binary(op) => lowercase(op),
                Kind::Compare(op) => lowercase(op),
                Kind::Cast(cast) => format!("cast.{}", lowercase(cast)),
                Kind::Call(function) => format!("call.{}", lowercase(function)),
                Kind::Select => "select".into(),
                Kind::Fma(negate) => {
                    let product = if negate.product { "fnm" } else { "fm" };
                    format!("{product}{}", if negate.addend { "sub" } else { "add" })
                }
            },
        };
        let mut operands = Vec::new();
        node.op.for_each_operand(|operand| operands.push(self.name(operand)));
        format!("{name} {}", operands.join(", ")).trim_end().into()
    }

    fn access(&self, access: &Access) -> String {
        let Access { buffer, memory, pointer, offset, lanewise, mask } = *access;
        let offset = if offset == 0 { String::new() } else { format!(" {offset:+}") };
        let lanewise = match lanewise {
            Lanewise::Uniform => String::new(),
            Lanewise::Stride(stride) => format!(" stride {stride}"),
            Lanewise::Indexed(index) => format!(" at {index}"),
            Lanewise::Lookup(index, len) => format!(" at {index} of {len}"),
        };
        let mask = mask.map_or(String::new(), |mask| format!(" if {mask}"));
        format!("{} b{}[{pointer}{offset}]{lanewise}{mask}", lowercase(memory), buffer.0)
    }
}
