//! What `#[method]` adds beside a function: its entry in the method table, and how it is started.

use heck::ToUpperCamelCase;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::spanned::Spanned;
use syn::{Error, Expr, ExprLit, FnArg, Ident, ItemFn, Lit, LitStr, Pat, ReturnType, Type};

#[derive(Default)]
pub struct Settings {
    role: Option<TokenStream>,
    is_read_only: bool,
    /// A function that says whether a call goes in the admin log, if the role does not.
    log_rule: Option<TokenStream>,
    name: Option<String>,
    /// The function that makes the one step of an async method, for an atomic call.
    step: Option<Ident>,
}

impl Settings {
    pub fn add(&mut self, argument: &ParseNestedMeta) -> syn::Result<()> {
        let role = |variant| Some(quote!(Some(::ranknode::internal::Role::#variant)));
        match (argument.path.require_ident()?.to_string().as_str(), &self.role) {
            ("open", None) => (self.role, self.is_read_only) = (Some(quote!(None)), true),
            ("read", None) => (self.role, self.is_read_only) = (role(quote!(Read)), true),
            ("write", None) => self.role = role(quote!(Write)),
            ("admin", None) => self.role = role(quote!(Admin)),
            ("read_only", Some(_)) => self.is_read_only = true,
            // It is for `Atomic`, which asks for the role of each of its calls.
            ("may_write", Some(_)) => self.is_read_only = false,
            // It is for an admin write that is made so often that it would flood the admin log.
            ("unlogged", Some(_)) => self.log_rule = Some(quote!(|_, _| false)),
            // These two are for a write of another role that a person may have to answer for.
            ("logged", Some(_)) => self.log_rule = Some(quote!(|_, _| true)),
            ("logged_if", Some(_)) => {
                let function: Ident = argument.value()?.parse()?;
                self.log_rule = Some(quote!(self::#function));
            }
            ("step", Some(_)) => self.step = Some(argument.value()?.parse()?),
            ("name", Some(_)) => {
                let name: LitStr = argument.value()?.parse()?;
                // A name goes into URLs, metrics and the source of clients.
                self.name = Some(name.parse::<Ident>()?.to_string());
            }
            _ => return Err(argument.error(EXPECTED)),
        }
        Ok(())
    }
}

const EXPECTED: &str =
    "expected `read`, `write` or `admin`, and then perhaps `read_only` or `name = \"…\"`";

pub fn declare(settings: Settings, function: &ItemFn) -> syn::Result<TokenStream> {
    let (signature, is_read_only) = (&function.sig, settings.is_read_only);
    let log_rule = settings.log_rule.map_or(quote!(None), |rule| quote!(Some(#rule)));
    let role = settings.role.ok_or_else(|| Error::new_spanned(signature, EXPECTED))?;
    let (handler, doc) = (&signature.ident, doc_text(function)?);
    let name = settings.name.unwrap_or_else(|| handler.unraw().to_string().to_upper_camel_case());
    let ReturnType::Type(_, output) = &signature.output else {
        return Err(Error::new_spanned(signature, "a method returns an `Answer` or a `Step`"));
    };
    let is_async = signature.asyncness.is_some();
    let takes =
        |type_name| signature.inputs.first().is_some_and(|input| has_type(input, type_name));
    let (takes_call, takes_token_name) = (takes("Call"), takes("TokenName"));
    if is_async != takes_call {
        let message = "an `async fn` takes a `Call` first, and a plain `fn`, which returns a `Step`, takes none";
        return Err(Error::new_spanned(signature, message));
    }
    let params =
        signature.inputs.iter().skip((takes_call || takes_token_name).into()).map(name_and_type);
    let (names, types): (Vec<_>, Vec<_>) = params.collect::<syn::Result<_>>()?;
    let words = names.iter().map(|name| name.unraw().to_string());

    // A function is called by its path, since one of its parameters may have the same name.
    let token_name = takes_token_name.then(|| quote!(_params.token_name(),));
    let plan_of = |function: &Ident| {
        quote!(Some(|_params| {
            #(let #names = _params.parse_next()?;)*
            ::ranknode::internal::IntoStep::into_step(self::#function(#token_name #(#names),*))
        }))
    };
    let (value, plan, handler) = if is_async {
        let start = quote!(|_params| {
            #(let #names = _params.parse_next()?;)*
            Ok(::ranknode::internal::body(move |_call| self::#handler(_call, #(#names),*)))
        });
        let value =
            quote_spanned!(output.span()=> <#output as ::ranknode::internal::IsAnswer>::Value);
        let handler = quote!(::ranknode::internal::inventory::submit!(::ranknode::internal::Handler {
            name: #name,
            start: #start,
        }););
        (value, settings.step.as_ref().map_or(quote!(None), plan_of), handler)
    } else {
        (
            quote_spanned!(output.span()=> <#output as ::ranknode::internal::IntoStep>::Value),
            plan_of(handler),
            quote!(),
        )
    };
    Ok(quote! {
        ::ranknode::internal::inventory::submit!(::ranknode::internal::Method {
            name: #name,
            doc: #doc,
            role: #role,
            is_read_only: #is_read_only,
            log_rule: #log_rule,
            is_async: #is_async,
            module: module_path!(),
            file: file!(),
            line: line!(),
            params: &[#((#words, ::ranknode::internal::describe_param::<#types>)),*],
            returns: ::ranknode::internal::describe_value::<#value>,
            plan: #plan,
        });
        #handler
    })
}

fn has_type(input: &FnArg, name: &str) -> bool {
    matches!(input, FnArg::Typed(typed) if matches!(&*typed.ty, Type::Path(path)
        if path.path.segments.last().is_some_and(|last| last.ident == name)))
}

fn name_and_type(input: &FnArg) -> syn::Result<(&Ident, &Type)> {
    if let FnArg::Typed(typed) = input
        && let Pat::Ident(name) = &*typed.pat
    {
        return Ok((&name.ident, &typed.ty));
    }
    Err(Error::new_spanned(input, "a parameter needs a plain name, which callers see"))
}

/// The doc comment, with each paragraph on one line.
fn doc_text(function: &ItemFn) -> syn::Result<String> {
    let docs = function.attrs.iter().filter(|attribute| attribute.path().is_ident("doc"));
    let lines: Vec<String> = docs
        .filter_map(|attribute| match &attribute.meta.require_name_value().ok()?.value {
            Expr::Lit(ExprLit { lit: Lit::Str(line), .. }) => Some(line.value().trim().to_owned()),
            _ => None,
        })
        .collect();
    if lines.is_empty() {
        return Err(Error::new_spanned(&function.sig, "a method needs a doc comment"));
    }
    let paragraphs: Vec<_> = lines.split(String::is_empty).map(|lines| lines.join(" ")).collect();
    Ok(paragraphs.join("\n\n"))
}
