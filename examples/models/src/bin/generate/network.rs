//! GPT-2, built with the typed op API.

use hlo_backend::Weights;
use hlo_ops::Diagnostic;
use hlo_ops::dialects::stablehlo::{
    ComparisonDirection, DotDimensionNumbers, GatherDimensionNumbers, typed as hlo,
};
use hlo_ops::ir::Module;
use hlo_ops::typed::{self, Arguments, F32, Graph, I32, Result};

type Tensor<'g> = typed::Tensor<'g, F32>;

#[derive(Clone, Copy)]
pub struct Config {
    pub layers: usize,
    pub heads: usize,
    pub width: usize,
    pub epsilon: f32,
    /// How many tokens the caches have room for.
    pub capacity: usize,
}

impl Config {
    /// The shape of one layer's cache of keys, and of its cache of values.
    pub fn cache_shape(&self) -> [usize; 3] {
        [self.heads, self.capacity, self.width / self.heads]
    }

    /// The names of the caches, in the order of the results that follow the logits.
    pub fn cache_names(&self) -> impl Iterator<Item = String> {
        (0..self.layers).flat_map(|layer| [format!("keys.{layer}"), format!("values.{layer}")])
    }
}

/// The function that reads `length` more tokens.
///
/// It takes them, the position of the first, the caches and the weights. It gives the logits of
/// the token after them, and the caches with their keys and values added.
pub fn build(config: Config, weights: &Weights, length: usize) -> Result<Module> {
    let graph = Graph::new();
    graph.function("main", |arguments| {
        let tokens = arguments.named("tokens").tensor::<I32>(&[length]);
        let position = arguments.named("position").tensor::<I32>(&[]);
        let cache = |name: String| arguments.named(&name).tensor(&config.cache_shape());
        let mut caches: Vec<Tensor> = config.cache_names().map(cache).collect();
        let network = Network { graph: &graph, arguments, config, weights, length, position };
        Ok((network.logits(tokens, &mut caches)?, caches))
    })?;
    Ok(graph.into_module())
}

struct Network<'a, 'g> {
    graph: &'g Graph,
    arguments: &'a Arguments<'g>,
    config: Config,
    weights: &'a Weights,
    length: usize,
    position: typed::Tensor<'g, I32>,
}

impl<'g> Network<'_, 'g> {
    fn logits(
        &self,
        tokens: typed::Tensor<'g, I32>,
        caches: &mut [Tensor<'g>],
    ) -> Result<Tensor<'g>> {
        let (length, width) = (self.length as i64, self.config.width as i64);
        let vocabulary = self.weight("wte.weight")?;
        let rows = GatherDimensionNumbers::new()
            .with_offset_dims(&[1])
            .with_collapsed_slice_dims(&[0])
            .with_start_index_map(&[0])
            .with_index_vector_dim(1);
        let start = [self.position, self.graph.scalar(0)?];
        let places = hlo::dynamic_slice(self.weight("wpe.weight")?, start, &[length, width]);
        let mut x = (hlo::gather(vocabulary, tokens, rows, &[1, width])? + places)?;

        for (layer, caches) in caches.as_chunks_mut().0.iter_mut().enumerate() {
            let name = |part: &str| format!("h.{layer}.{part}");
            let mixed = self.dense(self.norm(x, &name("ln_1"))?, &name("attn.c_attn"))?;
            x = (x + self.dense(self.attend(mixed, caches)?, &name("attn.c_proj")))?;
            let hidden = self.dense(self.norm(x, &name("ln_2"))?, &name("mlp.c_fc"))?;
            x = (x + self.dense(gelu(hidden)?, &name("mlp.c_proj")))?;
        }
        let last = hlo::slice(x, &[length - 1, 0], &[length, width], &[1, 1])?;
        product(self.norm(last, "ln_f")?, vocabulary, &[], [1, 1])
    }

    /// Adds the keys and values in `mixed` to the caches, and lets its queries attend to those.
    fn attend(&self, mixed: Tensor<'g>, caches: &mut [Tensor<'g>; 2]) -> Result<Tensor<'g>> {
        let [heads, capacity, depth] = self.config.cache_shape();
        let (length, width) = (self.length as i64, self.config.width as i64);
        let by_head = |third: i64| {
            let part =
                hlo::slice(mixed, &[0, third * width], &[length, (third + 1) * width], &[1, 1]);
            hlo::transpose(hlo::reshape(part?, &[self.length, heads, depth])?, &[1, 0, 2])
        };
        let zero = self.graph.scalar(0)?;
        for (cache, third) in caches.iter_mut().zip(1..) {
            *cache =
                hlo::dynamic_update_slice(*cache, by_head(third)?, [zero, self.position, zero])?;
        }
        let [keys, values] = *caches;
        let scores = (product(by_head(0)?, keys, &[0], [2, 2])? / (depth as f64).sqrt())?;

        let shape = [heads, self.length, capacity];
        let index = |dimension| hlo::iota::<I32>(self.graph, dimension, &shape);
        let query = (index(1)? + hlo::broadcast_in_dim(self.position, &[], &shape))?;
        let is_visible = hlo::compare(index(2)?, query, ComparisonDirection::Le)?;
        let lowest = self.graph.scalar(f32::NEG_INFINITY)?;
        let scores = hlo::select(is_visible, scores, hlo::broadcast_in_dim(lowest, &[], &shape)?)?;

        let powers = hlo::exponential((scores - along_rows(scores, lowest, hlo::maximum))?)?;
        let shares = (powers / self.row_sums(powers))?;
        let attended = hlo::transpose(product(shares, values, &[0], [2, 1])?, &[1, 0, 2])?;
        hlo::reshape(attended, &[self.length, self.config.width])
    }

    fn norm(&self, x: Tensor<'g>, name: &str) -> Result<Tensor<'g>> {
        let mean = |x| self.row_sums(x)? / self.config.width as f64;
        let centred = (x - mean(x))?;
        let variance = (mean((centred * centred)?)? + f64::from(self.config.epsilon))?;
        let scaled =
            (centred * hlo::rsqrt(variance))? * self.each_row(x, &format!("{name}.weight"));
        scaled? + self.each_row(x, &format!("{name}.bias"))
    }

    fn dense(&self, x: Tensor<'g>, name: &str) -> Result<Tensor<'g>> {
        let y = product(x, self.weight(&format!("{name}.weight"))?, &[], [1, 0])?;
        y + self.each_row(y, &format!("{name}.bias"))
    }

    fn row_sums(&self, x: Tensor<'g>) -> Result<Tensor<'g>> {
        along_rows(x, self.graph.scalar(0.0)?, hlo::add)
    }

    /// The vector called `name`, repeated for each row of `like`.
    fn each_row(&self, like: Tensor<'g>, name: &str) -> Result<Tensor<'g>> {
        hlo::broadcast_in_dim(self.weight(name)?, &[1], &shape_of(like))
    }

    /// A new argument with the name and the shape of a weight, by which that is bound to it.
    fn weight(&self, name: &str) -> Result<Tensor<'g>> {
        let missing = || Diagnostic::unlocated(format!("the model has no `{name}`"));
        let weight = self.weights.get(name).ok_or_else(missing)?;
        Ok(self.arguments.named(name).tensor(weight.shape()))
    }
}

fn shape_of(x: Tensor<'_>) -> Vec<usize> {
    x.static_shape().expect("every shape here is static")
}

/// Sums over one dimension of each side, for each index of the dimensions in `batch`.
fn product<'g>(
    left: Tensor<'g>,
    right: Tensor<'g>,
    batch: &[i64],
    summed: [i64; 2],
) -> Result<Tensor<'g>> {
    let numbers = DotDimensionNumbers::new()
        .with_lhs_batching_dimensions(batch)
        .with_rhs_batching_dimensions(batch)
        .with_lhs_contracting_dimensions(&summed[..1])
        .with_rhs_contracting_dimensions(&summed[1..]);
    hlo::dot_general(left, right, numbers)
}

/// Reduces the last dimension, and repeats the outcome along it.
fn along_rows<'g>(
    x: Tensor<'g>,
    initial: Tensor<'g>,
    combine: fn(Tensor<'g>, Tensor<'g>) -> Result<Tensor<'g>>,
) -> Result<Tensor<'g>> {
    let shape = shape_of(x);
    let last = shape.len() as i64 - 1;
    hlo::broadcast_in_dim(x.reduce(initial, &[last], combine)?, &Vec::from_iter(0..last), &shape)
}

/// The approximation with `tanh` that GPT-2 was trained with.
fn gelu(x: Tensor<'_>) -> Result<Tensor<'_>> {
    let cubic = (x + 0.044715 * x * x * x)?;
    let gate = hlo::tanh((cubic * (2.0 / std::f64::consts::PI).sqrt())?)?;
    0.5 * x * (1.0 + gate)?
}
