//! Procedural macros that turn TOML op specifications into Rust.
//!
//! **This is an implementation detail of `hlo-ops`, with no stable API.** Use it through
//! `hlo_ops::dialect!` and `hlo_ops::patterns!`, which supply the path to that crate under whatever
//! name it has:
//!
//! ```ignore
//! pub mod nn {
//!     hlo_ops::dialect!("nn.toml");
//! }
//! ```

#![forbid(unsafe_code)]

mod generate;

use proc_macro::TokenStream;
use quote::quote;
use syn::parse::{Parse, ParseStream};
use syn::{LitStr, Token, parse_macro_input};

struct Invocation {
    /// The path to `hlo_ops`.
    root: proc_macro2::TokenTree,
    file: LitStr,
}

impl Parse for Invocation {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let root = input.parse()?;
        input.parse::<Token![,]>()?;
        Ok(Self { root, file: input.parse()? })
    }
}

fn report(errors: &hlo_spec::Errors, at: &LitStr) -> TokenStream {
    let errors = errors.iter().map(|error| syn::Error::new(at.span(), error).to_compile_error());
    quote!(#(#errors)*).into()
}

/// Generates the dialect or the set of patterns in a file.
#[doc(hidden)]
#[proc_macro]
pub fn spec(input: TokenStream) -> TokenStream {
    let Invocation { root, file } = parse_macro_input!(input);
    // Editors do not always say which file they are expanding; most crates call from `src`.
    let caller = file.span().unwrap().local_file().unwrap_or_else(|| {
        std::path::Path::new(&std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default())
            .join("src/lib.rs")
    });
    let spec = match hlo_spec::load(caller.with_file_name("").join(file.value())) {
        Ok(spec) => spec,
        Err(errors) => return report(&errors, &file),
    };
    let code = generate::spec(spec.model(), quote!(#root));
    // Including each file makes Cargo rebuild when it changes.
    let files = spec
        .files()
        .iter()
        .filter_map(|path| Some(std::path::absolute(path).ok()?.to_str()?.to_owned()));
    quote!(#(const _: &[u8] = ::core::include_bytes!(#files);)* #code).into()
}

/// Generates a built-in dialect or set of patterns, inside `hlo-ops`.
#[doc(hidden)]
#[proc_macro]
pub fn builtin_dialect(input: TokenStream) -> TokenStream {
    let name = parse_macro_input!(input as LitStr);
    match hlo_spec::load_builtin(&name.value()) {
        Ok(spec) => generate::spec(spec.model(), quote!(crate)).into(),
        Err(errors) => report(&errors, &name),
    }
}

/// A slice with the full name of each built-in op and the Rust that is generated for it.
#[doc(hidden)]
#[proc_macro]
pub fn builtin_op_sources(_: TokenStream) -> TokenStream {
    let specs = hlo_spec::builtin_names().filter_map(|name| hlo_spec::load_builtin(name).ok());
    let sources = specs.flat_map(|spec| {
        let each = |op: &std::rc::Rc<hlo_spec::model::Op>| {
            let (name, code) =
                (op.path.to_string(), generate::one_op(spec.model(), op).to_string());
            quote!((#name, #code))
        };
        spec.model().ops.iter().map(each).collect::<Vec<_>>()
    });
    quote!(&[#(#sources),*]).into()
}
