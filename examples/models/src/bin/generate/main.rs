//! Continues a prompt with distilgpt2, always taking the likeliest token.

#![forbid(unsafe_code)]

mod network;

use std::io::Write;
use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use clap::Parser;
use hlo_backend::{Executable, Options, Tensor, TensorView, Weights};
use hlo_models::Model;
use hlo_ops::ir::ElementType;

use network::Config;

/// Continue a prompt with a GPT-2 model
#[derive(Parser)]
struct Command {
    prompt: String,
    /// A folder, or NAME or NAME@REVISION on the Hugging Face Hub
    #[arg(long, default_value = "distilbert/distilgpt2")]
    model: String,
    /// The most tokens to add
    #[arg(long, default_value = "64")]
    tokens: NonZeroUsize,
    /// Print the tokens and the times as JSON instead of the text
    #[arg(long)]
    json: bool,
    /// Also show where the time of one token goes
    #[arg(long)]
    profile: bool,
}

/// The logits of the next token, and then the caches, which each call updates in place.
struct State {
    results: Vec<Tensor>,
    position: i32,
}

impl State {
    fn new(network: &Executable) -> Result<Self> {
        let shapes = network.results().iter().filter_map(|port| port.shape());
        let results = shapes.map(|shape| Tensor::zeros(ElementType::F32, shape));
        Ok(Self { results: results.collect::<Result<_, _>>()?, position: 0 })
    }

    /// Reads `tokens`, and gives the likeliest one after them.
    fn read(&mut self, network: &Executable, tokens: &[i32]) -> Result<i32> {
        let position = [self.position];
        let arguments =
            [TensorView::new(&[tokens.len()], tokens)?, TensorView::new(&[], &position)?];
        network.call_in_place(&arguments, &mut self.results)?;
        self.position += tokens.len() as i32;
        let logits = (0..).zip(self.results[0].as_slice::<f32>()?);
        let best = logits.reduce(|best, next| if next.1 > best.1 { next } else { best });
        Ok(best.context("the vocabulary is empty")?.0)
    }
}

fn compile(config: Config, weights: &Weights, length: usize) -> Result<Executable> {
    let donate = |options: Options, (name, result)| options.donate(name, result);
    let options = config.cache_names().zip(1..).fold(Options::new().bind(weights), donate);
    Ok(Executable::compile(&network::build(config, weights, length)?, &options)?)
}

fn main() -> Result<()> {
    let command = Command::parse();
    let model = Model::find(&command.model)?;
    let settings = model.config()?;
    ensure!(settings["model_type"] == "gpt2", "{} is not a GPT-2 model", command.model);
    let count = |key: &str| {
        let count = settings[key].as_u64().filter(|&count| count > 0);
        count.map(|count| count as usize).with_context(|| format!("config.json has no `{key}`"))
    };
    let tokenizer = model.tokenizer()?;
    let prompt = tokenizer.encode(command.prompt.as_str(), false).map_err(|e| anyhow!(e))?;
    let prompt: Vec<i32> = prompt.get_ids().iter().map(|&id| id as i32).collect();
    ensure!(!prompt.is_empty(), "the prompt is empty");
    let (capacity, context) =
        (prompt.len().saturating_add(command.tokens.get()), count("n_positions")?);
    ensure!(capacity <= context, "{capacity} tokens do not fit the model's context of {context}");
    let config = Config {
        layers: count("n_layer")?,
        heads: count("n_head")?,
        width: count("n_embd")?,
        epsilon: settings["layer_norm_epsilon"].as_f64().unwrap_or(1e-5) as f32,
        capacity,
    };
    let weights = model.weights()?;
    let weights = weights.renamed(|name| Some(name.trim_start_matches("transformer.").to_owned()));

    let start = Instant::now();
    let (prefill, decode) =
        (compile(config, &weights, prompt.len())?, compile(config, &weights, 1)?);
    let compile_time = start.elapsed();

    let mut text = tokenizer.decode_stream(true);
    let show = |piece: &str| match command.json {
        true => Ok(()),
        false => write!(std::io::stdout(), "{piece}").and_then(|()| std::io::stdout().flush()),
    };
    show(&command.prompt)?;
    let (mut state, mut tokens, mut times) = (State::new(&decode)?, Vec::new(), Vec::new());
    while tokens.len() < command.tokens.get() {
        let start = Instant::now();
        let token = match tokens.last() {
            None => state.read(&prefill, &prompt)?,
            Some(&last) => state.read(&decode, &[last])?,
        };
        times.push(start.elapsed());
        tokens.push(token);
        if settings["eos_token_id"] == token {
            break;
        }
        show(&text.step(token as u32).map_err(|e| anyhow!(e))?.unwrap_or_default())?;
    }
    show("\n")?;

    let milliseconds = |time: &Duration| time.as_secs_f64() * 1e3;
    let (compile_ms, prompt_ms) = (milliseconds(&compile_time), milliseconds(&times[0]));
    let token_ms: Vec<f64> = times[1..].iter().map(milliseconds).collect();
    if command.json {
        let report = serde_json::json!({
            "prompt": prompt, "tokens": tokens,
            "compile_ms": compile_ms, "prompt_ms": prompt_ms, "token_ms": token_ms,
        });
        println!("{report}");
    } else {
        eprint!(
            "compiled in {compile_ms:.0} ms, read {} tokens in {prompt_ms:.0} ms",
            prompt.len()
        );
        if !token_ms.is_empty() {
            let rate = 1e3 * token_ms.len() as f64 / token_ms.iter().sum::<f64>();
            eprint!(", wrote {} at {rate:.1} tokens a second", tokens.len());
        }
        eprintln!();
    }
    if command.profile {
        let first = [TensorView::new(&[1], &[0])?, TensorView::new(&[], &[0])?];
        let caches = state.results[1..].iter().map(Tensor::view);
        eprintln!("{}", decode.profile(&Vec::from_iter(first.into_iter().chain(caches)))?);
    }
    Ok(())
}
