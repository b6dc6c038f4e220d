//! Random programs over integers, whose results do not depend on the order of any sum.

use super::{Random, check, function, join};

const SIZES: [usize; 14] = [1, 1, 2, 2, 3, 3, 4, 5, 6, 8, 12, 17, 33, 70];
const MAX_LEN: usize = 1500;

#[derive(Clone)]
struct Tensor {
    name: String,
    shape: Vec<usize>,
}

struct Generator {
    random: Random,
    element: &'static str,
    arguments: Vec<String>,
    body: String,
    names: usize,
    /// The tensors that later ops may use.
    visible: Vec<Tensor>,
}

fn array(name: &str, items: impl IntoIterator<Item = impl ToString>) -> String {
    let items = join(items);
    format!("{name} = array<i64{}{items}>", if items.is_empty() { "" } else { ": " })
}

impl Generator {
    fn ty(&self, shape: &[usize]) -> String {
        shape.iter().map(|size| format!("{size}x")).collect::<String>() + self.element
    }

    fn types(&self, tensors: &[Tensor]) -> String {
        join(tensors.iter().map(|it| format!("tensor<{}>", self.ty(&it.shape))))
    }

    fn fresh(&mut self, shape: &[usize]) -> Tensor {
        self.names += 1;
        Tensor { name: format!("%v{}", self.names), shape: shape.to_vec() }
    }

    fn op(&mut self, name: &str, operands: &[Tensor], rest: &str, shape: &[usize]) -> Tensor {
        let (result, names) = (self.fresh(shape), join(operands.iter().map(|it| &it.name)));
        let (from, to) = (self.types(operands), self.ty(shape));
        self.body += &format!(
            "{} = \"stablehlo.{name}\"({names}) {rest} : ({from}) -> tensor<{to}>\n",
            result.name
        );
        result
    }

    fn constant(&mut self, number: usize) -> Tensor {
        self.op(
            "constant",
            &[],
            &format!("{{value = dense<{number}> : tensor<{}>}}", self.element),
            &[],
        )
    }

    fn combiner(&mut self, op: &str) -> String {
        let ([x, y, z], ty) =
            ([(); 3].map(|()| self.fresh(&[]).name), format!("tensor<{}>", self.element));
        format!(
            "({{ ^bb0({x}: {ty}, {y}: {ty}): {z} = stablehlo.{op} {x}, {y} : {ty}\n stablehlo.return {z} : {ty} }})"
        )
    }

    /// A tensor that exists, or else a new argument.
    fn shaped(&mut self, shape: &[usize]) -> Tensor {
        let fitting: Vec<Tensor> =
            self.visible.iter().filter(|it| it.shape == shape).cloned().collect();
        if !fitting.is_empty() && self.random.below(5) > 0 {
            return self.random.pick(&fitting);
        }
        self.arguments.push(self.ty(shape));
        Tensor { name: format!("%a{}", self.arguments.len() - 1), shape: shape.to_vec() }
    }

    fn shape(&mut self) -> Vec<usize> {
        loop {
            let shape: Vec<usize> =
                (0..1 + self.random.below(3)).map(|_| self.random.pick(&SIZES)).collect();
            if shape.iter().product::<usize>() <= MAX_LEN {
                return shape;
            }
        }
    }

    fn each<T>(
        &mut self,
        shape: &[usize],
        mut choose: impl FnMut(&mut Random, usize) -> T,
    ) -> Vec<T> {
        shape.iter().map(|&size| choose(&mut self.random, size)).collect()
    }

    /// Adds `count` ops or so, and returns the last result.
    fn grow(&mut self, count: usize, has_roots: bool) -> Tensor {
        for _ in 0..count {
            let recent = self.visible.len().saturating_sub(3);
            let x = self.random.pick(&self.visible[recent..]);
            let result = match self.random.below(if has_roots { 15 } else { 12 }) {
                _ if x.shape.is_empty() => self.broadcast(x),
                0 | 1 => self.mix(x),
                2 => self.broadcast(x),
                3 => self.permute(x),
                4 => self.reshape(x),
                5 => self.slice(x),
                6 => self.pad(x),
                7 => self.concatenate(x),
                8 => self.reduce(x),
                9 => self.dot(x),
                10 => self.gather(x),
                11 => self.window(x),
                _ => self.root(x),
            };
            if result.shape.iter().product::<usize>() <= MAX_LEN && result.shape.len() < 6 {
                self.visible.push(result);
            }
        }
        self.visible[self.visible.len() - 1].clone()
    }

    fn mix(&mut self, x: Tensor) -> Tensor {
        let other = match self.random.below(4) {
            0 if !x.shape.is_empty() => {
                let dim = self.random.below(x.shape.len());
                self.op("iota", &[], &format!("{{iota_dimension = {dim}}}"), &x.shape)
            }
            _ => self.shaped(&x.shape),
        };
        let op = self.random.pick(&["add", "subtract", "multiply", "xor", "remainder"]);
        self.op(op, &[x.clone(), other], "", &x.shape)
    }

    fn broadcast(&mut self, x: Tensor) -> Tensor {
        let (at, mut shape) = (self.random.below(x.shape.len() + 1), x.shape.clone());
        shape.insert(at, self.random.pick(&SIZES));
        self.stretch(x, at, &shape)
    }

    fn stretch(&mut self, x: Tensor, at: usize, shape: &[usize]) -> Tensor {
        let dims = array("broadcast_dimensions", (0..shape.len()).filter(|&dim| dim != at));
        self.op("broadcast_in_dim", &[x], &format!("{{{dims}}}"), shape)
    }

    fn permute(&mut self, x: Tensor) -> Tensor {
        let mut order: Vec<usize> = (0..x.shape.len()).collect();
        (0..order.len()).for_each(|k| order.swap(k, self.random.below(k + 1)));
        if self.random.below(3) == 0 {
            let dims = array("dimensions", &order[self.random.below(order.len())..]);
            return self.op("reverse", std::slice::from_ref(&x), &format!("{{{dims}}}"), &x.shape);
        }
        let shape: Vec<usize> = order.iter().map(|&dim| x.shape[dim]).collect();
        self.op("transpose", &[x], &format!("{{{}}}", array("permutation", order)), &shape)
    }

    fn reshape(&mut self, x: Tensor) -> Tensor {
        let (mut rest, mut shape) = (x.shape.iter().product::<usize>(), Vec::new());
        for _ in 0..self.random.below(3) {
            let factors: Vec<usize> =
                (1..=rest.max(1)).filter(|factor| rest % factor == 0).collect();
            shape.push(self.random.pick(&factors));
            rest /= shape[shape.len() - 1];
        }
        shape.push(rest);
        self.op("reshape", &[x], "", &shape)
    }

    /// Usually most of a dimension, and now and then none of it.
    fn part(&mut self, shape: &[usize]) -> Vec<usize> {
        self.each(shape, |random, size| match random.below(40) {
            0 => 0,
            1..20 => size,
            _ => size - random.below(size.max(1)),
        })
    }

    fn starts(&mut self, rank: usize) -> Vec<Tensor> {
        (0..rank).map(|_| self.shaped(&[])).collect()
    }

    fn slice(&mut self, x: Tensor) -> Tensor {
        let sizes = self.part(&x.shape);
        if self.random.below(3) == 0 {
            let operands = [vec![x], self.starts(sizes.len())].concat();
            return self.op(
                "dynamic_slice",
                &operands,
                &format!("{{{}}}", array("slice_sizes", &sizes)),
                &sizes,
            );
        }
        let starts: Vec<usize> =
            (0..sizes.len()).map(|k| self.random.below(x.shape[k] - sizes[k] + 1)).collect();
        let strides = self.each(&sizes, |random, _| random.pick(&[1, 1, 1, 2, 3]));
        let limits =
            array("limit_indices", starts.iter().zip(&sizes).map(|(start, size)| start + size));
        let shape: Vec<usize> =
            sizes.iter().zip(&strides).map(|(size, &stride)| size.div_ceil(stride)).collect();
        let attributes = format!(
            "{{{}, {limits}, {}}}",
            array("start_indices", starts),
            array("strides", strides)
        );
        self.op("slice", &[x], &attributes, &shape)
    }

    fn pad(&mut self, x: Tensor) -> Tensor {
        let edge =
            |random: &mut Random, size: usize| random.pick(&[0, 0, 0, 1, 3, -i64::from(size > 2)]);
        let (low, high) = (self.each(&x.shape, edge), self.each(&x.shape, edge));
        let interior = self.each(&x.shape, |random, _| random.pick(&[0, 0, 0, 1, 2]));
        let size = |k: usize| {
            (x.shape[k] + x.shape[k].saturating_sub(1) * interior[k]) as i64 + low[k] + high[k]
        };
        let shape: Vec<usize> = (0..low.len()).map(|k| size(k) as usize).collect();
        let attributes = [
            array("edge_padding_low", low),
            array("edge_padding_high", high),
            array("interior_padding", interior),
        ];
        let padding = self.shaped(&[]);
        self.op("pad", &[x, padding], &format!("{{{}}}", join(attributes)), &shape)
    }

    fn concatenate(&mut self, x: Tensor) -> Tensor {
        let (dim, mut shape, mut inputs) =
            (self.random.below(x.shape.len()), x.shape.clone(), vec![x]);
        for _ in 0..1 + self.random.below(3) {
            let mut own = inputs[0].shape.clone();
            own[dim] = self.random.pick(&[own[dim], own[dim], 0, 1, 9]);
            shape[dim] += own[dim];
            let input = self.shaped(&own);
            inputs.insert(self.random.below(inputs.len()), input);
        }
        self.op("concatenate", &inputs, &format!("{{dimension = {dim}}}"), &shape)
    }

    /// Half of those over one dimension are broadcast back, as in a normalisation.
    fn reduce(&mut self, x: Tensor) -> Tensor {
        let dims: Vec<usize> = (0..x.shape.len()).filter(|_| self.random.below(2) == 0).collect();
        let shape: Vec<usize> =
            (0..x.shape.len()).filter(|dim| !dims.contains(dim)).map(|dim| x.shape[dim]).collect();
        let op = self.random.pick(&["add", "maximum", "xor"]);
        let (init, rest) =
            (self.constant(0), format!("{} {{{}}}", self.combiner(op), array("dimensions", &dims)));
        let reduced = self.op("reduce", &[x.clone(), init], &rest, &shape);
        if dims.len() != 1 || self.random.below(2) == 0 {
            return reduced;
        }
        let stretched = self.stretch(reduced, dims[0], &x.shape);
        self.op("subtract", &[x.clone(), stretched], "", &x.shape)
    }

    fn dot(&mut self, x: Tensor) -> Tensor {
        let (dim, columns, mut shape) =
            (self.random.below(x.shape.len()), self.random.pick(&SIZES[..12]), x.shape.clone());
        let other = self.shaped(&[shape.remove(dim), columns]);
        shape.push(columns);
        let numbers =
            format!("lhs_contracting_dimensions = [{dim}], rhs_contracting_dimensions = [0]");
        self.op(
            "dot_general",
            &[x, other],
            &format!("{{dot_dimension_numbers = #stablehlo.dot<{numbers}>}}"),
            &shape,
        )
    }

    /// Indices along one dimension of `x`, and the shape of a list of windows that start at them.
    fn windows(&mut self, x: &Tensor) -> (usize, Tensor, Vec<usize>) {
        let (dim, count) = (self.random.below(x.shape.len()), self.random.pick(&SIZES[..12]));
        (dim, self.shaped(&[count]), [vec![count], self.part(&x.shape)].concat())
    }

    fn gather(&mut self, x: Tensor) -> Tensor {
        let (dim, indices, shape) = self.windows(&x);
        let numbers = format!(
            "offset_dims = [{}], start_index_map = [{dim}], index_vector_dim = 1",
            join(1..shape.len())
        );
        let attributes = format!(
            "{{dimension_numbers = #stablehlo.gather<{numbers}>, {}}}",
            array("slice_sizes", &shape[1..])
        );
        self.op("gather", &[x, indices], &attributes, &shape)
    }

    fn window(&mut self, x: Tensor) -> Tensor {
        let sizes = self.each(&x.shape, |random, _| random.pick(&[1, 1, 2, 3]));
        let strides = self.each(&x.shape, |random, _| random.pick(&[1, 1, 2]));
        let pads = self.each(&x.shape, |random, _| random.pick(&[0, 0, 1]));
        let count = |k: usize| {
            (x.shape[k] + 2 * pads[k] + strides[k]).saturating_sub(sizes[k]) / strides[k]
        };
        let shape: Vec<usize> = (0..sizes.len()).map(count).collect();
        self.reduce_window(x, &sizes, &strides, pads.iter().map(|&pad| [pad; 2]).collect(), &shape)
    }

    fn reduce_window(
        &mut self,
        x: Tensor,
        sizes: &[usize],
        strides: &[usize],
        pads: Vec<[usize; 2]>,
        shape: &[usize],
    ) -> Tensor {
        let padding = format!("padding = dense<{pads:?}> : tensor<{}x2xi64>", pads.len());
        let attributes =
            join([array("window_dimensions", sizes), array("window_strides", strides), padding]);
        let (init, combiner) = (self.constant(0), self.combiner("add"));
        self.op("reduce_window", &[x, init], &format!("{combiner} {{{attributes}}}"), shape)
    }

    /// An op that updates its result in place.
    fn root(&mut self, x: Tensor) -> Tensor {
        let (shape, rank) = (x.shape.clone(), x.shape.len());
        match self.random.below(4) {
            0 if !shape.contains(&0) && rank > 0 => {
                let (dim, mut sizes, mut pads) =
                    (self.random.below(rank), vec![1; rank], vec![[0; 2]; rank]);
                sizes[dim] = shape[dim];
                pads[dim][self.random.below(2)] = shape[dim] - 1;
                self.reduce_window(x, &sizes, &vec![1; rank], pads, &shape)
            }
            1 if rank > 0 => {
                let (dim, indices, updates) = self.windows(&x);
                let (updates, window) = (self.shaped(&updates), join(1..=rank));
                let numbers = format!(
                    "update_window_dims = [{window}], scatter_dims_to_operand_dims = [{dim}], index_vector_dim = 1"
                );
                let rest = format!(
                    "{} {{scatter_dimension_numbers = #stablehlo.scatter<{numbers}>}}",
                    self.combiner("add")
                );
                self.op("scatter", &[x, indices, updates], &rest, &shape)
            }
            _ => {
                let sizes = self.part(&shape);
                let operands = [vec![x, self.shaped(&sizes)], self.starts(rank)].concat();
                self.op("dynamic_update_slice", &operands, "", &shape)
            }
        }
    }

    /// Writes a block that computes successors of `old`, and returns them.
    fn successors(&mut self, old: &[Tensor], depth: usize) -> Vec<Tensor> {
        let outer = self.visible.len();
        self.visible.extend_from_slice(old);
        let mut new = Vec::new();
        for x in old {
            let count = self.random.below(3);
            self.grow(count, true);
            new.push(match self.random.below(7) {
                0 => x.clone(),
                1 => self.shaped(&x.shape),
                2 | 3 => self.root(x.clone()),
                4 if depth > 0 => self.control(std::slice::from_ref(x), depth - 1).remove(0),
                _ => self.mix(x.clone()),
            });
            self.visible.push(new[new.len() - 1].clone());
        }
        self.visible.truncate(outer);
        new
    }

    fn finish_region(&mut self, results: &[Tensor]) {
        self.body += &format!(
            "stablehlo.return {} : {}\n}}",
            join(results.iter().map(|it| &it.name)),
            self.types(results)
        );
    }

    /// A loop of three steps or a conditional, whose results are shaped like `operands`.
    fn control(&mut self, operands: &[Tensor], depth: usize) -> Vec<Tensor> {
        let ([zero, one, three], element) =
            ([0, 1, 3].map(|number| self.constant(number)), self.element);
        let [tuple, test, counter] = [(); 3].map(|()| self.fresh(&[]));
        let below_three = |x: &Tensor| {
            format!(
                "{} = stablehlo.compare LT, {}, {} : (tensor<{element}>, tensor<{element}>) -> tensor<i1>\n",
                test.name, x.name, three.name
            )
        };
        if self.random.below(4) == 0 {
            let selector = self.shaped(&[]);
            self.body += &format!(
                "{}{}:{} = \"stablehlo.if\"({}) (",
                below_three(&selector),
                tuple.name,
                operands.len(),
                test.name
            );
            for separator in ["{\n", ", {\n"] {
                self.body += separator;
                let results = self.successors(operands, depth);
                self.finish_region(&results);
            }
            self.body += &format!(") : (tensor<i1>) -> ({})\n", self.types(operands));
        } else {
            let carried: Vec<Tensor> = operands.iter().map(|it| self.fresh(&it.shape)).collect();
            let pairs = carried.iter().zip(operands).chain([(&counter, &zero)]);
            let pairs =
                join(pairs.map(|(inner, outer)| format!("{} = {}", inner.name, outer.name)));
            let types = format!("{}, tensor<{element}>", self.types(operands));
            self.body += &format!(
                "{}:{} = stablehlo.while({pairs}) : {types}\n",
                tuple.name,
                operands.len() + 1
            );
            self.body += &format!(
                "cond {{ {}stablehlo.return {} : tensor<i1> }} do {{\n",
                below_three(&counter),
                test.name
            );
            self.visible.push(counter.clone());
            let mut results = self.successors(&carried, depth);
            self.visible.pop();
            results.push(self.op("add", &[counter, one], "", &[]));
            self.finish_region(&results);
            self.body += "\n";
        }
        let result = |(k, it): (usize, &Tensor)| Tensor {
            name: format!("{}#{k}", tuple.name),
            shape: it.shape.clone(),
        };
        operands.iter().enumerate().map(result).collect()
    }
}

/// Checks the programs that `build` writes for each seed. `HLO_TEST_SEEDS` asks for more of them.
fn check_programs(build: fn(&mut Generator, Tensor) -> Vec<Tensor>) {
    for seed in 0..std::env::var("HLO_TEST_SEEDS").map_or(60, |count| count.parse().unwrap()) {
        let mut random = Random::new(seed + 1);
        let element = random.pick(&["i32", "i32", "i64", "i8", "ui16"]);
        let (arguments, body, visible) = Default::default();
        let mut generator = Generator { random, element, arguments, body, names: 0, visible };
        let shape = generator.shape();
        let first = generator.shaped(&shape);
        generator.visible.push(first.clone());
        let results = build(&mut generator, first);
        let results: Vec<_> =
            results.iter().map(|it| (&it.name, generator.ty(&it.shape))).collect();
        check(&function(&generator.arguments, &generator.body, &results));
    }
}

#[test]
fn random_fusions() {
    check_programs(|generator, _| {
        let last = generator.grow(5, false);
        let other = generator.random.pick(&generator.visible);
        vec![last, other]
    });
}

#[test]
fn random_updates() {
    check_programs(|generator, _| {
        let count = generator.random.below(3);
        let operand = generator.grow(count, false);
        vec![generator.root(operand)]
    });
}

#[test]
fn random_loops() {
    check_programs(|generator, first| {
        let operands =
            [generator.grow(1, false), generator.shaped(&first.shape), generator.shaped(&[3])];
        generator.control(&operands, 2)
    });
}
