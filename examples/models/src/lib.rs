//! Finds the files of a model, in a folder or on the Hugging Face Hub.

#![forbid(unsafe_code)]

mod hub;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use hlo_backend::Weights;
use tokenizers::Tokenizer;

use hub::Repository;

/// Where a model's `config.json`, `tokenizer.json` and `model.safetensors` are.
pub enum Model {
    Folder(PathBuf),
    Hub(Repository),
}

impl Model {
    /// The folder of that name if there is one, and otherwise the Hub's `NAME` or `NAME@REVISION`.
    pub fn find(name: &str) -> Result<Self> {
        match Path::new(name).is_dir() {
            true => Ok(Self::Folder(name.into())),
            false => Repository::new(name).map(Self::Hub),
        }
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
            Self::Hub(repository) => repository.get(file)?,
        };
        read(&path).with_context(|| format!("cannot read {}", path.display()))
    }
}
