//! Downloads from the Hugging Face Hub, into the cache that Python's client uses too.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use hf_hub::progress::{DownloadEvent, ProgressEvent, ProgressHandler};
use hf_hub::{HFClient, HFClientSync, HFError};
use indicatif::{ProgressBar, ProgressStyle};

/// The commits that the examples were checked with. A branch could change under them.
const REVISIONS: &str = include_str!("../revisions.json");

/// One revision of a model on the Hub.
pub struct Repository {
    client: HFClientSync,
    name: String,
    revision: String,
}

impl Repository {
    /// Takes `NAME` or `NAME@REVISION`. A model that is not pinned defaults to its branch `main`.
    pub fn new(model: &str) -> Result<Self> {
        let pinned: HashMap<&str, &str> = serde_json::from_str(REVISIONS)?;
        let default = || (model, pinned.get(model).copied().unwrap_or("main"));
        let (name, revision) = model.split_once('@').unwrap_or_else(default);
        // Both become paths in the cache.
        let is_word = |part: &str| part.starts_with(|c: char| c.is_ascii_alphanumeric());
        ensure!(
            name.split('/').count() <= 2 && model.split(['/', '@']).all(is_word),
            "`{model}` is neither a folder nor a name like distilbert/distilgpt2 or NAME@REVISION"
        );
        // The client reads every standard variable but `HF_HUB_OFFLINE`.
        let client = HFClient::builder().build_sync();
        let client = client.context("cannot make a client of the Hub; is HF_ENDPOINT a URL?")?;
        Ok(Self { client, name: name.to_owned(), revision: revision.to_owned() })
    }

    /// The path of a file in the cache, to which it is downloaded if it is missing.
    pub fn get(&self, file: &str) -> Result<PathBuf> {
        let (owner, name) = hf_hub::split_id(&self.name);
        let repository = self.client.model(owner, name);
        let download = repository.download_file().filename(file).revision(&self.revision);
        let path = download.local_files_only(is_offline()).progress(Bar::new(file)?).send();
        let path = path.map_err(|error| match error {
            HFError::LocalEntryNotFound { .. } if is_offline() => {
                let cache = hf_hub::resolve_cache_dir();
                anyhow!("it is not in {}, and HF_HUB_OFFLINE is set", cache.display())
            }
            error => error.into(),
        });
        path.with_context(|| format!("cannot get {file} of {}@{}", self.name, self.revision))
    }
}

/// Reads `HF_HUB_OFFLINE` as Python's client does.
fn is_offline() -> bool {
    let value = std::env::var("HF_HUB_OFFLINE").unwrap_or_default();
    ["1", "on", "true", "yes"].iter().any(|yes| value.eq_ignore_ascii_case(yes))
}

/// Shows a download on the terminal.
struct Bar(ProgressBar);

impl Bar {
    fn new(file: &str) -> Result<Self> {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {bytes} of {total_bytes}")?;
        Ok(Self(ProgressBar::no_length().with_style(style).with_message(file.to_owned())))
    }
}

impl ProgressHandler for Bar {
    fn on_progress(&self, event: &ProgressEvent) {
        let ProgressEvent::Download(event) = event else { return };
        match event {
            DownloadEvent::Start { total_bytes, .. } => self.0.set_length(*total_bytes),
            DownloadEvent::Progress { files } => {
                files.iter().for_each(|file| self.0.set_position(file.bytes_completed));
            }
            DownloadEvent::AggregateProgress { bytes_completed, .. } => {
                self.0.set_position(*bytes_completed);
            }
            DownloadEvent::Complete => self.0.finish_and_clear(),
        }
    }
}
