//! The constant that a declaration expands to.

use std::path::Path;
use std::sync::Arc;

use clcheck_macro_input::Dependencies;
use clcheck_program::{Declaration, UnitSettings};
use clcheck_text::SourceText;
use proc_macro2::TokenStream;
use quote::quote;

pub(crate) fn kernel(
    clcheck: &TokenStream,
    declaration: Declaration,
    Dependencies { files, variables }: &Dependencies,
) -> TokenStream {
    let declaration = Arc::new(declaration);
    let text = declaration.source.as_str();
    // The compiler reads a file much faster than it takes a literal of the same size.
    let source = match &files[..] {
        [only] if is_whole_file(&declaration.source, only) => {
            let path = absolute(only);
            quote!(::core::include_str!(#path))
        }
        _ => quote!(#text),
    };
    let record = record(&declaration);
    let value = case(clcheck, &declaration, None, None);
    // Naming the files and variables makes cargo rebuild when they change.
    let files = files.iter().map(|path| absolute(path));
    quote!({
        #(const _: &[u8] = ::core::include_bytes!(#files);)*
        #(const _: ::core::option::Option<&str> = ::core::option_env!(#variables);)*
        const SOURCE: &str = #source;
        const RECORD: &str = #record;
        const KERNEL: #clcheck::KernelSource = #value;
        KERNEL
    })
}

fn absolute(path: &Path) -> String {
    std::path::absolute(path).as_deref().unwrap_or(path).to_string_lossy().into_owned()
}

/// Whether a source is one file, byte for byte.
fn is_whole_file(source: &SourceText, path: &Path) -> bool {
    let mut pieces = source.pieces();
    let (Some((origin, None)), None) = (pieces.next(), pieces.next()) else { return false };
    Path::new(origin.file().path()) == path
        && path.metadata().is_ok_and(|file| file.len() == source.len() as u64)
}

#[cfg(not(feature = "record"))]
fn record(_: &Arc<Declaration>) -> String {
    String::new()
}

#[cfg(feature = "record")]
fn record(declaration: &Arc<Declaration>) -> String {
    use clcheck_program::Record;
    use clcheck_text::files;

    // Cargo runs the compiler in the workspace's root.
    let root = std::env::current_dir().unwrap_or_default();
    let record = Record { programs: vec![Arc::clone(declaration)], ..Record::default() };
    record.to_toml(&|path| files::relative(Path::new(path), &root))
}

/// One instance and variant, with the cases that can still be chosen under it.
fn case(
    clcheck: &TokenStream,
    declaration: &Declaration,
    instance: Option<usize>,
    variant: Option<usize>,
) -> TokenStream {
    let options = declaration.options(instance, variant);
    let options = options.as_str();
    let open = |all_settings: &[UnitSettings], is_open: bool| {
        0..if is_open { all_settings.len() } else { 0 }
    };
    let variants = open(&declaration.variants, variant.is_none())
        .map(|index| case(clcheck, declaration, instance, Some(index)));
    let instances = open(&declaration.instances, instance.is_none() && variant.is_none())
        .map(|index| case(clcheck, declaration, Some(index), None));
    let named = variant
        .map(|index| &declaration.variants[index])
        .or(instance.map(|index| &declaration.instances[index]));
    let name = optional(named.map(|settings| settings.name.as_str()));
    let (instance, variant) = (optional(instance), optional(variant));
    quote! {
        #clcheck::KernelSource::__new(SOURCE, #options)
            .__cases(#name, &[#(#variants),*], &[#(#instances),*])
            .__record(RECORD, #instance, #variant)
    }
}

fn optional(value: Option<impl quote::ToTokens>) -> TokenStream {
    value.map_or_else(
        || quote!(::core::option::Option::None),
        |value| quote!(::core::option::Option::Some(#value)),
    )
}
