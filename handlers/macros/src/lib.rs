//! The attributes that make a function a ranknode method, and a type one that methods return.

mod method;

use proc_macro::TokenStream;
use quote::quote;
use syn::{DeriveInput, Error, ItemFn, parse_macro_input};

/// Makes a function a method. Its name in upper camel case is the `func_name`, and its doc comment is what
/// `ListMethods` says of it.
///
/// The first argument is the role that a caller needs: `read`, `write` or `admin`. A method of the role `read`
/// changes nothing. Any other that changes nothing adds `read_only`. `name = "GetUserID"` gives it another
/// `func_name`.
///
/// An `async fn` takes a `Call` and then its parameters, and returns an `Answer`. A plain `fn` takes only its
/// parameters, and returns the one `Step` that is all of its work. `Atomic` takes only the second kind.
#[proc_macro_attribute]
pub fn method(arguments: TokenStream, function: TokenStream) -> TokenStream {
    let mut settings = method::Settings::default();
    let parser = syn::meta::parser(|argument| settings.add(&argument));
    parse_macro_input!(arguments with parser);
    let function = parse_macro_input!(function as ItemFn);
    let entries = method::declare(settings, &function).unwrap_or_else(Error::into_compile_error);
    quote!(#function #entries).into()
}

/// Makes a struct or an enum one that a method or its Lua can return, and that clients get a type for.
///
/// The doc comments describe it to callers. It takes the attributes of serde.
#[proc_macro_attribute]
pub fn object(_: TokenStream, item: TokenStream) -> TokenStream {
    let item = parse_macro_input!(item as DeriveInput);
    let title = item.ident.to_string();
    quote! {
        #[derive(
            ::ranknode::internal::serde::Serialize,
            ::ranknode::internal::serde::Deserialize,
            ::ranknode::internal::schemars::JsonSchema,
        )]
        #[serde(crate = "::ranknode::internal::serde")]
        #[schemars(crate = "::ranknode::internal::schemars", title = #title)]
        #item
    }
    .into()
}
