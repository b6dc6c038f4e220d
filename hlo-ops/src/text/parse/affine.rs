//! Affine maps. They are kept as text, with the names and the spacing that MLIR prints.

use std::fmt;

use super::{Parser, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Operator {
    Add,
    Subtract,
    Multiply,
    FloorDivide,
    CeilDivide,
    Modulo,
}

const SUMS: &[Operator] = &[Operator::Add, Operator::Subtract];
const PRODUCTS: &[Operator] =
    &[Operator::Multiply, Operator::FloorDivide, Operator::CeilDivide, Operator::Modulo];

impl Operator {
    fn spelling(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Subtract => "-",
            Self::Multiply => "*",
            Self::FloorDivide => "floordiv",
            Self::CeilDivide => "ceildiv",
            Self::Modulo => "mod",
        }
    }
}

/// A step of an expression in postfix order.
#[derive(Clone, Copy)]
pub(crate) enum Step {
    /// The dimensions are numbered first, then the symbols.
    Variable(usize),
    Number(i64),
    Negate,
    Apply(Operator),
}

pub(crate) struct AffineMap {
    pub dimensions: usize,
    pub symbols: usize,
    pub results: Vec<Vec<Step>>,
}

impl<'t> Parser<'t> {
    /// Reads what follows `affine_map`.
    pub(crate) fn affine_map(&mut self) -> Result<AffineMap> {
        self.expect("<")?;
        let name = |parser: &mut Self| parser.identifier("a name");
        let mut names = self.list("(", ")", name)?;
        let dimensions = names.len();
        if self.is_at("[") {
            names.extend(self.list("[", "]", name)?);
        }
        self.expect("->")?;
        let results = self.list("(", ")", |parser| {
            let mut steps = Vec::new();
            parser.affine_chain(SUMS, &names, &mut steps).map(|()| steps)
        })?;
        self.expect(">")?;
        Ok(AffineMap { dimensions, symbols: names.len() - dimensions, results })
    }

    fn affine_chain(
        &mut self,
        of: &[Operator],
        names: &[&str],
        steps: &mut Vec<Step>,
    ) -> Result<()> {
        let mut pending = None;
        loop {
            match of == SUMS {
                true => self.affine_chain(PRODUCTS, names, steps)?,
                false => self.affine_operand(names, steps)?,
            }
            steps.extend(pending);
            let Some(&operator) = of.iter().find(|it| self.eat(it.spelling())) else {
                return Ok(());
            };
            pending = Some(Step::Apply(operator));
        }
    }

    fn affine_operand(&mut self, names: &[&str], steps: &mut Vec<Step>) -> Result<()> {
        let start = self.offset();
        if self.eat("(") {
            self.nested(|parser| parser.affine_chain(SUMS, names, steps))?;
            return self.expect(")");
        }
        let step = if self.eat("-") {
            self.nested(|parser| parser.affine_operand(names, steps))?;
            Step::Negate
        } else if self.peek().is_some_and(|byte| byte.is_ascii_digit()) {
            Step::Number(self.integer()?)
        } else {
            let name = self.identifier("a dimension, a symbol or a number")?;
            let unknown = || self.error_at(start, format!("the map does not declare `{name}`"));
            Step::Variable(names.iter().position(|&known| known == name).ok_or_else(unknown)?)
        };
        steps.push(step);
        Ok(())
    }
}

impl AffineMap {
    fn name(&self, variable: usize) -> String {
        match variable.checked_sub(self.dimensions) {
            Some(symbol) => format!("s{symbol}"),
            None => format!("d{variable}"),
        }
    }

    fn infix(&self, steps: &[Step]) -> String {
        const ATOM: u8 = 2;
        // Each operand's text, and how tightly that binds.
        let mut stack: Vec<(String, u8)> = Vec::new();
        for &step in steps {
            let mut operand = |needed| match stack.pop().unwrap_or_default() {
                (text, binding) if binding < needed => format!("({text})"),
                (text, _) => text,
            };
            let item = match step {
                Step::Variable(variable) => (self.name(variable), ATOM),
                Step::Number(number) => (number.to_string(), ATOM),
                Step::Negate => (format!("-{}", operand(ATOM)), ATOM),
                Step::Apply(operator) => {
                    let binding = u8::from(PRODUCTS.contains(&operator));
                    let right = operand(binding + 1);
                    (operand(binding) + " " + operator.spelling() + " " + &right, binding)
                }
            };
            stack.push(item);
        }
        stack.pop().unwrap_or_default().0
    }
}

impl fmt::Display for AffineMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = Vec::from_iter((0..self.dimensions + self.symbols).map(|it| self.name(it)));
        let (dimensions, symbols) = names.split_at(self.dimensions);
        write!(f, "affine_map<({})", dimensions.join(", "))?;
        if !symbols.is_empty() {
            write!(f, "[{}]", symbols.join(", "))?;
        }
        let results = Vec::from_iter(self.results.iter().map(|steps| self.infix(steps)));
        write!(f, " -> ({})>", results.join(", "))
    }
}
