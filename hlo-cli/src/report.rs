//! Telling the user what went wrong.

use std::io::Write;

use clap::builder::styling::AnsiColor;
use hlo_ops::{Diagnostic, Diagnostics};

/// The most characters that an error quotes of a name or a value.
const QUOTED: usize = 200;

/// Writes `error` to standard error, in colour if that is a terminal.
pub(crate) fn report(error: &anyhow::Error) {
    // These display their own place and the word `error`.
    let is_diagnostic =
        error.is::<Diagnostics>() || error.is::<Diagnostic>() || error.is::<hlo_backend::Error>();
    let text = if is_diagnostic { error.to_string() } else { format!("error: {error:#}") };
    let red = AnsiColor::Red.on_default().bold();
    let label = format!("{red}error:{red:#}");
    // Indented lines quote the user's own text.
    let colour = |line: &str| line.replacen("error:", &label, usize::from(!line.starts_with(' ')));
    let coloured: String = text.split_inclusive('\n').map(colour).collect();
    // If standard error is closed, there is nobody left to tell.
    let _ = writeln!(anstream::stderr(), "{coloured}");
}

/// `text` on one line, without the end if it is enormous.
pub(crate) fn brief(text: &str) -> String {
    let end = text.char_indices().nth(QUOTED).map_or(text.len(), |(end, _)| end);
    text[..end].replace(char::is_control, " ") + if end < text.len() { "..." } else { "" }
}
