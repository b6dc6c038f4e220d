//! Expressions and type constraints as statics.

use hlo_spec::model::{Constraint, Expr};
use proc_macro2::{Literal, TokenStream};
use quote::{format_ident, quote};

use super::{Generator, option};

const COMPARISONS: [&str; 7] =
    ["equal", "not_equal", "identical", "less", "less_or_equal", "greater", "greater_or_equal"];

/// The `ElementType` that MLIR calls `name`.
pub(super) fn element_type(name: &str) -> TokenStream {
    let integers = [("i", quote!(Signless)), ("si", quote!(Signed)), ("ui", quote!(Unsigned))];
    let integer = integers.into_iter().find_map(|(prefix, signedness)| {
        let width: u32 = name.strip_prefix(prefix)?.parse().ok()?;
        Some(quote!(__s::ElementType::Integer(__s::IntegerType::new(#width, __s::Signedness::#signedness))))
    });
    integer.unwrap_or_else(|| match format_ident!("{}", name.to_uppercase()) {
        _ if name == "index" => quote!(__s::ElementType::Index),
        format => quote!(__s::ElementType::Float(__s::FloatFormat::#format)),
    })
}

pub(super) fn number(index: usize) -> Literal {
    Literal::usize_unsuffixed(index)
}

impl Generator<'_> {
    /// A reference to a static with `value`, shared with every equal one.
    pub(super) fn intern(&mut self, ty: TokenStream, value: TokenStream) -> TokenStream {
        let fresh = format_ident!("S{}", self.interned.len());
        let name = self.interned.entry(value.to_string()).or_insert_with(|| {
            self.tables.extend(quote!(static #fresh: #ty = #value;));
            fresh
        });
        quote!(&#name)
    }

    pub(super) fn constraint(&mut self, constraint: &Constraint) -> TokenStream {
        let mut each = |parts: &[Constraint]| {
            parts.iter().map(|part| self.constraint(part)).collect::<Vec<_>>()
        };
        let mut container = |variant: TokenStream, inner: &Constraint| {
            let inner = each(std::slice::from_ref(inner));
            quote!(#variant(#(#inner)*))
        };
        let value = match constraint {
            Constraint::Any => quote!(Any),
            Constraint::AnyInteger => quote!(AnyInteger),
            Constraint::AnyFloat => quote!(AnyFloat),
            Constraint::PerTensor => quote!(PerTensor),
            Constraint::PerAxis => quote!(PerAxis),
            Constraint::Token => quote!(Token),
            Constraint::Opaque(name) => quote!(Opaque(#name)),
            Constraint::Function => quote!(Function),
            Constraint::Ranked => quote!(Ranked),
            Constraint::Static => quote!(Static),
            Constraint::Bounded => quote!(Bounded),
            Constraint::Rank(ranks) => quote!(Rank(&[#(#ranks),*])),
            Constraint::Complex(part) => container(quote!(Complex), part),
            Constraint::Tensor(element) => container(quote!(Tensor), element),
            Constraint::MemRef(element) => container(quote!(MemRef), element),
            Constraint::Tuple(leaf) => container(quote!(Tuple), leaf),
            Constraint::Future(member) => container(quote!(Future), member),
            Constraint::Element(name) => {
                let element = element_type(name);
                quote!(Element(#element))
            }
            Constraint::Or(parts) | Constraint::And(parts) => {
                let variant =
                    if matches!(constraint, Constraint::Or(_)) { quote!(Or) } else { quote!(And) };
                let parts = each(parts);
                quote!(#variant(&[#(#parts),*]))
            }
            Constraint::Variable { bound, .. } => return self.constraint(bound),
            Constraint::Named(named) => {
                // Most uses name one of a few constraints, so expand each of those once.
                let key =
                    named.arguments.is_empty().then(|| format!("{} {}", named.path, named.body));
                if let Some(name) = key.as_ref().and_then(|key| self.interned.get(key)) {
                    return quote!(&#name);
                }
                let mut body = self.constraint(&named.body);
                if let Some(condition) = &named.condition {
                    let condition = self.shared_expr(condition);
                    body = self.intern(
                        quote!(Constraint),
                        quote!(Constraint::And(&[#body, &Constraint::Where(#condition)])),
                    );
                }
                let name = format_ident!("{}", body.to_string().trim_start_matches(['&', ' ']));
                self.interned.extend(key.map(|key| (key, name)));
                return body;
            }
        };
        self.intern(quote!(Constraint), quote!(Constraint::#value))
    }

    /// A reference to `expr`.
    pub(super) fn shared_expr(&mut self, expr: &Expr) -> TokenStream {
        let value = self.expr(expr);
        self.intern(quote!(Expr), value)
    }

    pub(super) fn optional_expr(&mut self, expr: Option<&Expr>) -> TokenStream {
        option(expr.map(|expr| self.shared_expr(expr)))
    }

    fn exprs(&mut self, exprs: &[Expr]) -> TokenStream {
        let exprs = exprs.iter().map(|expr| self.expr(expr));
        quote!(&[#(#exprs),*])
    }

    pub(super) fn expr(&mut self, expr: &Expr) -> TokenStream {
        let indexed = |variant: TokenStream, index: &usize| (variant, Some(quote!(#index)));
        let (variant, fields) = match expr {
            Expr::Bool(value) => (quote!(Bool), Some(quote!(#value))),
            Expr::Int(value) => (quote!(Int), Some(quote!(#value))),
            Expr::Float(value) => (quote!(Float), Some(quote!(#value))),
            Expr::Text(text) => (quote!(Text), Some(quote!(#text))),
            Expr::Element(name) => {
                (quote!(Element), Some(self.intern(quote!(ElementType), element_type(name))))
            }
            Expr::List(items) => (quote!(List), Some(self.exprs(items))),
            Expr::Operand(index) => indexed(quote!(Operand), index),
            Expr::Result(index) => indexed(quote!(Result), index),
            Expr::Attribute(index) => indexed(quote!(Attribute), index),
            Expr::Region(index) => indexed(quote!(Region), index),
            Expr::Constant(index) => indexed(quote!(Constant), index),
            Expr::Local(index) => indexed(quote!(Local), index),
            Expr::Let(index) => indexed(quote!(Let), index),
            Expr::AllOperands => (quote!(AllOperands), None),
            Expr::AllResults => (quote!(AllResults), None),
            Expr::And(pair) => (quote!(And), Some(self.exprs(&**pair))),
            Expr::Or(pair) => (quote!(Or), Some(self.exprs(&**pair))),
            Expr::OrElse(pair) => (quote!(OrElse), Some(self.exprs(&**pair))),
            Expr::If(parts) => (quote!(If), Some(self.exprs(&**parts))),
            Expr::Field(owner, index) => {
                let owner = self.expr(owner);
                (quote!(Field), Some(quote!(&#owner, #index)))
            }
            Expr::Call(name, arguments) => {
                let (function, arguments) = (format_ident!("{name}"), self.exprs(arguments));
                let variant =
                    if COMPARISONS.contains(name) { quote!(Compare) } else { quote!(Call) };
                (variant, Some(quote!(builtins::#function, #arguments)))
            }
            Expr::Is(subject, constraint) => {
                let (subject, constraint) = (self.expr(subject), self.constraint(constraint));
                (quote!(Is), Some(quote!(&#subject, #constraint)))
            }
            Expr::Comprehension { sources, filter, item } => {
                let (sources, filter, item) =
                    (self.exprs(sources), self.optional_expr(filter.as_deref()), self.expr(item));
                return quote!(Expr::Comprehension { sources: #sources, filter: #filter, item: &#item });
            }
            Expr::Apply { arguments, body } => {
                let (arguments, body) = (self.exprs(arguments), self.shared_expr(body));
                return quote!(Expr::Apply { arguments: #arguments, body: #body });
            }
        };
        let fields = fields.map(|fields| quote!((#fields)));
        quote!(Expr::#variant #fields)
    }
}
