//! The procedural halves of `cl_kernel!` and `tests!`. Use them through the `clcheck` crate.

mod compiler;
mod empty_record;
mod expand;

use clcheck_macro_input::{Evaluation, evaluate};
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

/// Takes the path of the `clcheck` crate, then the declaration.
#[doc(hidden)]
#[proc_macro]
pub fn cl_kernel(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let mut input = TokenStream::from(input).into_iter();
    let clcheck: TokenStream = input.next().into_iter().collect();
    let body: TokenStream = input.collect();
    let host = compiler::CompilerHost::new(body.clone());
    let Evaluation { declaration, dependencies } = evaluate(body, &host);
    let expansion = match declaration {
        Ok(declaration) => expand::kernel(&clcheck, host.complete(declaration), &dependencies),
        Err(errors) => {
            // An editor that does not say which file this is cannot find the files beside it.
            let errors = errors
                .iter()
                .filter(|_| host.knows_file() || dependencies.files.is_empty())
                .map(|error| {
                    let message = clcheck_text::words::printable(&error.message);
                    quote_spanned!(error.span()=> ::core::compile_error! { #message })
                });
            quote!({ #(#errors)* #clcheck::KernelSource::__new("", "") })
        }
    };
    expansion.into()
}

/// Marks a test as ignored while the build helper has recorded nothing to check.
#[doc(hidden)]
#[proc_macro_attribute]
pub fn ignore_if_empty(
    _: proc_macro::TokenStream,
    test: proc_macro::TokenStream,
) -> proc_macro::TokenStream {
    let (attribute, test) = (empty_record::attribute(), TokenStream::from(test));
    quote!(#attribute #test).into()
}
