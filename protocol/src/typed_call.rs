//! Calls that know the types of their values, so that several can be made as one and keep those types.

use std::marker::PhantomData;

use crate::Request;

/// A call that has not been made yet, whose value is a `T`. The module [`calls`](crate::calls) makes them.
#[derive(Clone, Debug)]
#[must_use]
pub struct TypedCall<T>(Request, PhantomData<fn() -> T>);

impl<T> TypedCall<T> {
    /// Says that the value of `request` is a `T`.
    pub fn new(request: Request) -> Self {
        Self(request, PhantomData)
    }
}

impl<T> From<TypedCall<T>> for Request {
    fn from(call: TypedCall<T>) -> Self {
        call.0
    }
}

/// Something that can be run, and the type of what it then gives.
pub trait Typed {
    /// That type.
    type Value;
}

impl<T> Typed for TypedCall<T> {
    type Value = T;
}

/// Several calls: a tuple of up to eight, or a `Vec` of any number that have one type.
pub trait CallList<Item> {
    /// Their values, in a tuple or a `Vec` of the same shape.
    type Values;

    /// The calls without their types.
    fn into_items(self) -> Vec<Item>;
}

impl<Item, Call: Typed + Into<Item>> CallList<Item> for Vec<Call> {
    type Values = Vec<Call::Value>;

    fn into_items(self) -> Vec<Item> {
        self.into_iter().map(Into::into).collect()
    }
}

macro_rules! tuples_are_lists {
    ($(($($call:ident $position:tt),+))+) => {$(
        impl<Item, $($call: Typed + Into<Item>),+> CallList<Item> for ($($call,)+) {
            type Values = ($($call::Value,)+);

            fn into_items(self) -> Vec<Item> {
                vec![$(self.$position.into()),+]
            }
        }
    )+};
}

tuples_are_lists! {
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}
