//! Ranks sentences by their likeness to a query, with the export that `minilm.py` writes.

#![forbid(unsafe_code)]

use std::num::NonZeroUsize;
use std::time::Instant;

use anyhow::{Result, anyhow};
use clap::Parser;
use hlo_backend::{Executable, Options, TensorView};
use hlo_models::Model;
use tokenizers::{Encoding, PaddingParams, TruncationParams};

const EXPORT: &str = include_str!("../../minilm.mlir");
/// The model was not meant for longer texts, so they are cut.
const MAX_TOKENS: usize = 256;

/// Rank sentences by their likeness to a query
#[derive(Parser)]
struct Command {
    query: String,
    #[arg(required = true)]
    sentences: Vec<String>,
    /// A folder, or NAME or NAME@REVISION on the Hugging Face Hub
    #[arg(long, default_value = "sentence-transformers/all-MiniLM-L6-v2")]
    model: String,
    /// Print the tokens, the embeddings and the times as JSON instead of the ranking
    #[arg(long)]
    json: bool,
    /// How often to run the model, for timing
    #[arg(long, default_value = "1")]
    calls: NonZeroUsize,
    /// Also show where the time of one call goes
    #[arg(long)]
    profile: bool,
}

fn main() -> Result<()> {
    let command = Command::parse();
    let model = Model::find(&command.model)?;
    let mut tokenizer = model.tokenizer()?;
    let truncation = TruncationParams { max_length: MAX_TOKENS, ..Default::default() };
    tokenizer.with_padding(Some(PaddingParams::default()));
    tokenizer.with_truncation(Some(truncation)).map_err(|e| anyhow!(e))?;
    let texts = [&command.query].into_iter().chain(&command.sentences).map(String::as_str);
    let batch = tokenizer.encode_batch(texts.collect(), true).map_err(|e| anyhow!(e))?;
    let shape = [batch.len(), batch[0].len()];
    let matrix = |row: fn(&Encoding) -> &[u32]| -> Vec<i32> {
        batch.iter().flat_map(row).map(|&number| number as i32).collect()
    };
    let (tokens, mask) = (matrix(Encoding::get_ids), matrix(Encoding::get_attention_mask));
    let arguments = [TensorView::new(&shape, &tokens)?, TensorView::new(&shape, &mask)?];
    let weights = model.weights()?;

    let start = Instant::now();
    let module = hlo_ops::text::parse("minilm.mlir", EXPORT)?;
    let embed = Executable::compile(&module, &Options::new().bind(&weights))?;
    // A call would do this by itself; here it is done apart so as to be timed apart.
    let embed = embed.specialize(&[&shape, &shape])?;
    let compile_ms = start.elapsed().as_secs_f64() * 1e3;

    let (mut results, mut call_ms) = (Vec::new(), Vec::new());
    for _ in 0..command.calls.get() {
        let start = Instant::now();
        results = embed.call(&arguments)?;
        call_ms.push(start.elapsed().as_secs_f64() * 1e3);
    }
    let embeddings: Vec<&[f32]> = results[0].as_slice()?.chunks(results[0].shape()[1]).collect();
    if command.profile {
        eprintln!("{}", embed.profile(&arguments)?);
    }
    if command.json {
        let report = serde_json::json!({
            "shape": shape, "tokens": tokens, "mask": mask, "embeddings": embeddings,
            "compile_ms": compile_ms, "call_ms": call_ms,
        });
        println!("{report}");
        return Ok(());
    }

    // The embeddings have length one, so their products are cosines.
    let likeness = |other: &&[f32]| embeddings[0].iter().zip(*other).map(|(a, b)| a * b).sum();
    let mut ranking: Vec<(f32, &String)> =
        embeddings[1..].iter().map(likeness).zip(&command.sentences).collect();
    ranking.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (likeness, sentence) in ranking {
        println!("{likeness:6.3}  {sentence}");
    }
    Ok(())
}
