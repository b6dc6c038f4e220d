//! Tuples, arrays and vectors of values, for variadic operands and results and for regions.

use std::marker::PhantomData;
use std::vec::IntoIter;

use super::{Access, Buffer, Element, ReadWrite, Result, Tensor, Value};
use crate::ir::{Diagnostic, Location, Type};

/// Seals the traits of this module.
pub trait List {}

impl List for Value<'_> {}
impl<E> List for Tensor<'_, E> {}
impl<E, A> List for Buffer<'_, E, A> {}
impl<T> List for Vec<T> {}
impl<T, const N: usize> List for [T; N] {}
impl<T> List for &[T] {}

/// A value, or a tuple, array, slice or vector of them, nested to any depth.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a value or a list of values",
    note = "an op gives a `Result`; is a `?` missing?"
)]
pub trait Values<'g>: List {
    /// Appends the values in order.
    #[doc(hidden)]
    fn append_to(self, list: &mut Vec<Value<'g>>);
}

/// What a list of values can be cast to: a value, or a tuple, array or vector of them.
#[diagnostic::on_unimplemented(message = "values cannot be cast to `{Self}`")]
pub trait FromValues<'g>: List + Sized {
    /// Takes as many values as `Self` holds (a vector takes all), or says what is wrong with them.
    #[doc(hidden)]
    fn take(values: &mut IntoIter<Value<'g>>) -> std::result::Result<Self, String>;
}

/// Buffers that an op may write.
#[diagnostic::on_unimplemented(
    message = "this op writes to `{Self}`",
    label = "it needs a buffer that is `ReadWrite`"
)]
pub trait Writable: List {}

pub(super) fn to_values<'g>(values: impl Values<'g>) -> Vec<Value<'g>> {
    let mut list = Vec::new();
    values.append_to(&mut list);
    list
}

pub(super) fn from_values<'g, T: FromValues<'g>>(
    values: Vec<Value<'g>>,
    location: Location,
) -> Result<T> {
    let (count, mut values) = (values.len(), values.into_iter());
    let taken = T::take(&mut values).and_then(|taken| match values.len() {
        0 => Ok(taken),
        left => Err(format!(
            "there are {count} values here, and their Rust type holds {}",
            count - left
        )),
    });
    taken.map_err(|why| Diagnostic::new(location, why))
}

impl<'g> FromValues<'g> for Value<'g> {
    fn take(values: &mut IntoIter<Value<'g>>) -> std::result::Result<Self, String> {
        values.next().ok_or_else(|| "there are fewer values here than their Rust type holds".into())
    }
}

fn take_checked<'g, E: Element>(
    values: &mut IntoIter<Value<'g>>,
    noun: &str,
    is_kind: fn(&Type) -> bool,
) -> std::result::Result<Value<'g>, String> {
    let value = Value::take(values)?;
    match value.ty() {
        ty if is_kind(&ty) && ty.element() == Some(&E::TYPE) => Ok(value),
        ty => Err(format!("expected a {noun} of {}, but this is a {ty}", E::TYPE)),
    }
}

impl<'g, E: Element> FromValues<'g> for Tensor<'g, E> {
    fn take(values: &mut IntoIter<Value<'g>>) -> std::result::Result<Self, String> {
        take_checked::<E>(values, "tensor", |ty| ty.as_tensor().is_some())
            .map(|value| Self(value, PhantomData))
    }
}

impl<'g, E: Element, A: Access> FromValues<'g> for Buffer<'g, E, A> {
    fn take(values: &mut IntoIter<Value<'g>>) -> std::result::Result<Self, String> {
        take_checked::<E>(values, "buffer", |ty| ty.as_memref().is_some())
            .map(|value| Self(value, PhantomData))
    }
}

impl<'g, T: FromValues<'g>> FromValues<'g> for Vec<T> {
    fn take(values: &mut IntoIter<Value<'g>>) -> std::result::Result<Self, String> {
        let mut items = Vec::new();
        // No more items than values, even if an item holds none.
        for _ in 0..values.len() {
            if values.len() > 0 {
                items.push(T::take(values)?);
            }
        }
        Ok(items)
    }
}

impl<'g, T: FromValues<'g>, const N: usize> FromValues<'g> for [T; N] {
    fn take(values: &mut IntoIter<Value<'g>>) -> std::result::Result<Self, String> {
        let items = (0..N).map(|_| T::take(values)).collect::<std::result::Result<Vec<_>, _>>()?;
        Ok(items.try_into().ok().expect("N items were taken"))
    }
}

macro_rules! values {
    ($([$($generics:tt)*] $ty:ty => |$this:ident, $list:ident| $body:expr;)*) => {$(
        impl<'g, $($generics)*> Values<'g> for $ty {
            fn append_to(self, $list: &mut Vec<Value<'g>>) {
                let $this = self;
                $body
            }
        }
    )*};
}

values! {
    [] Value<'g> => |value, list| list.push(value);
    [E] Tensor<'g, E> => |tensor, list| list.push(tensor.0);
    [E, A] Buffer<'g, E, A> => |buffer, list| list.push(buffer.0);
    [T: Values<'g>] Vec<T> => |items, list| items.into_iter().for_each(|item| item.append_to(list));
    [T: Values<'g>, const N: usize] [T; N] => |items, list| Vec::from(items).append_to(list);
    [T: Values<'g> + Clone] &[T] => |items, list| items.to_vec().append_to(list);
}

#[diagnostic::do_not_recommend]
impl<E> Writable for Buffer<'_, E, ReadWrite> {}
#[diagnostic::do_not_recommend]
impl Writable for Value<'_> {}
#[diagnostic::do_not_recommend]
impl<T: Writable> Writable for Vec<T> {}
#[diagnostic::do_not_recommend]
impl<T: Writable> Writable for &[T] {}
#[diagnostic::do_not_recommend]
impl<T: Writable, const N: usize> Writable for [T; N] {}

macro_rules! tuples {
    ($(($($item:ident)*))*) => {$(
        impl<$($item),*> List for ($($item,)*) {}

        #[allow(non_snake_case, unused_variables)]
        impl<'g, $($item: Values<'g>),*> Values<'g> for ($($item,)*) {
            fn append_to(self, list: &mut Vec<Value<'g>>) {
                let ($($item,)*) = self;
                $($item.append_to(list);)*
            }
        }

        #[allow(unused_variables)]
        impl<'g, $($item: FromValues<'g>),*> FromValues<'g> for ($($item,)*) {
            fn take(values: &mut IntoIter<Value<'g>>) -> std::result::Result<Self, String> {
                Ok(($($item::take(values)?,)*))
            }
        }

        #[diagnostic::do_not_recommend]
        impl<$($item: Writable),*> Writable for ($($item,)*) {}
    )*};
}

tuples!(() (A) (A B) (A B C) (A B C D) (A B C D E) (A B C D E F) (A B C D E F G) (A B C D E F G H));
