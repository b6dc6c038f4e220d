//! From a checked spec to Rust. Logic stays in `hlo-ops`; what is generated is tables and thin
//! accessors. Those are `#[inline]`, so that only the few that a program uses are ever compiled.

mod attributes;
mod definitions;
mod expressions;
mod names;
mod ops;
mod patterns;
mod shared;
mod typed;

use std::collections::HashMap;

use hlo_spec::model::{Dialect, Op};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

/// What is being generated, and the statics gathered on the way.
struct Generator<'a> {
    dialect: &'a Dialect,
    /// The path to `hlo_ops`.
    root: TokenStream,
    /// The items of the hidden module `__tables`.
    tables: TokenStream,
    /// The name of the static that holds each shared piece, by its source.
    interned: HashMap<String, Ident>,
}

pub(crate) fn spec(dialect: &Dialect, root: TokenStream) -> TokenStream {
    let mut generator = Generator::new(dialect, root);
    let mut items = generator.patterns();
    if !dialect.is_pattern_set {
        items.extend(
            dialect
                .ops
                .iter()
                .enumerate()
                .map(|(index, op)| generator.op(index, op))
                .collect::<Vec<_>>(),
        );
        items
            .extend(dialect.enums.iter().map(|def| generator.enumeration(def)).collect::<Vec<_>>());
        items
            .extend(dialect.structs.iter().map(|def| generator.structure(def)).collect::<Vec<_>>());
        items.extend(generator.dialect_items());
        items.extend(generator.typed_module(dialect.ops.iter().map(|op| &**op)));
    }
    generator.finish(items)
}

/// The code for `op` alone, for people to read.
pub(crate) fn one_op(dialect: &Dialect, op: &Op) -> TokenStream {
    let mut generator = Generator::new(dialect, quote!(hlo_ops));
    let index = dialect.ops.iter().position(|other| other.path == op.path).unwrap_or_default();
    let mut items = generator.op(index, op);
    items.extend(generator.typed_module([op].into_iter()));
    generator.finish(items)
}

impl<'a> Generator<'a> {
    fn new(dialect: &'a Dialect, root: TokenStream) -> Self {
        Self { dialect, root, tables: TokenStream::new(), interned: HashMap::new() }
    }

    fn op(&mut self, index: usize, op: &Op) -> TokenStream {
        self.define_op(index, op);
        self.op_struct(op)
    }

    /// `__s` is `hlo_ops::support`, under a name that no op's struct can hide.
    fn finish(self, items: TokenStream) -> TokenStream {
        let Self { root, tables, .. } = self;
        quote! {
            #[allow(unused_imports)]
            use #root::support as __s;

            #items

            #[doc(hidden)]
            #[allow(missing_docs, non_upper_case_globals, clippy::all)]
            pub mod __tables {
                #[allow(unused_imports)]
                use #root::support::{self as __s, *};
                #tables
            }
        }
    }
}

fn option(value: Option<impl quote::ToTokens>) -> TokenStream {
    value.map_or(quote!(None), |value| quote!(Some(#value)))
}
