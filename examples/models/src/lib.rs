//! Finds the files of a model, in a folder or on the Hugging Face Hub.

#![forbid(unsafe_code)]

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use hf_hub::api::sync::{ApiBuilder, ApiRepo};
use hlo_backend::Weights;
use tokenizers::Tokenizer;

/// Where a model's `config.json`, `tokenizer.json` and `model.safetensors` are.
pub enum Model {
    Folder(PathBuf),
    /// Files are downloaded once, with a progress bar, into the cache under `HF_HOME`.
    Hub {
        name: String,
        files: Box<ApiRepo>,
    },
}

impl Model {
    /// The folder of that name if there is one, and otherwise the Hub's model.
    pub fn find(name: &str) -> Result<Self> {
        if Path::new(name).is_dir() {
            return Ok(Self::Folder(name.into()));
        }
        let is_word = |part: &str| part.starts_with(|c: char| c.is_ascii_alphanumeric());
        ensure!(
            name.split('/').count() <= 2 && name.split('/').all(is_word),
            "`{name}` is neither a folder nor a name like distilbert/distilgpt2"
        );
        let hub = ApiBuilder::from_env().with_progress(true).build()?;
        Ok(Self::Hub { name: name.to_owned(), files: Box::new(hub.model(name.to_owned())) })
    }

    pub fn config(&self) -> Result<serde_json::Value> {
        self.read("config.json", |path| Ok(serde_json::from_slice(&std::fs::read(path)?)?))
    }

    pub fn tokenizer(&self) -> Result<Tokenizer> {
        self.read("tokenizer.json", |path| Tokenizer::from_file(path).map_err(|e| anyhow!(e)))
    }

    pub fn weights(&self) -> Result<Weights> {
        self.read("model.safetensors", |path| Ok(Weights::open(path)?))
    }

    fn read<T>(&self, file: &str, read: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
        let path = match self {
            Self::Folder(folder) => folder.join(file),
            Self::Hub { name, files } => files.get(file).map_err(|error| {
                anyhow!(
                    "cannot download {file} of {name}: {error}\n\
                     Python's client fills the same cache: \
                     hf download {name} config.json tokenizer.json model.safetensors"
                )
            })?,
        };
        read(&path).with_context(|| format!("cannot read {}", path.display()))
    }
}
