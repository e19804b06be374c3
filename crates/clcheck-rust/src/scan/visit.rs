//! Walks a file's syntax, keeping track of the `cfg`s and of what each kernel is bound to.

use syn::ext::IdentExt;
use syn::visit::{self, Visit};

use super::predicate::CfgAttributes;
use super::walk::Walker;

const IN_MACRO_RULES: &str = "it is inside `macro_rules!`, which clcheck does not expand; check it in a test with `clcheck::assert_ok`";

/// syn visits a node's attributes before its other parts, so they hold for the rest of the
/// innermost of these nodes.
macro_rules! scopes {
    ($($method:ident: $node:ident,)*) => {$(
        fn $method(&mut self, node: &syn::$node) {
            self.scoped(|walker| visit::$method(walker, node));
        }
    )*};
}

/// These nodes give their name to the kernels in them.
macro_rules! bindings {
    ($($method:ident: $node:ident => $($field:ident).+,)*) => {$(
        fn $method(&mut self, node: &syn::$node) {
            self.bind(&node.$($field).+);
            visit::$method(self, node);
        }
    )*};
}

impl Walker<'_> {
    fn bind(&mut self, name: &syn::Ident) {
        if name != "_" {
            self.scope.binding = name.unraw().to_string();
        }
    }
}

impl Visit<'_> for Walker<'_> {
    scopes! {
        visit_item: Item,
        visit_impl_item: ImplItem,
        visit_trait_item: TraitItem,
        visit_foreign_item: ForeignItem,
        visit_stmt: Stmt,
        visit_expr: Expr,
        visit_arm: Arm,
        visit_field: Field,
        visit_field_value: FieldValue,
        visit_variant: Variant,
        visit_signature: Signature,
        visit_generics: Generics,
        visit_generic_param: GenericParam,
        visit_pat: Pat,
        visit_type: Type,
    }

    bindings! {
        visit_item_const: ItemConst => ident,
        visit_item_static: ItemStatic => ident,
        visit_item_fn: ItemFn => sig.ident,
        visit_impl_item_const: ImplItemConst => ident,
        visit_impl_item_fn: ImplItemFn => sig.ident,
        visit_trait_item_const: TraitItemConst => ident,
        visit_trait_item_fn: TraitItemFn => sig.ident,
    }

    fn visit_attribute(&mut self, attribute: &syn::Attribute) {
        let mut attributes = CfgAttributes::default();
        attributes.add(attribute);
        self.scope.conditions.append(&mut attributes.conditions);
    }

    fn visit_local(&mut self, local: &syn::Local) {
        let pattern = match &local.pat {
            syn::Pat::Type(typed) => &*typed.pat,
            untyped => untyped,
        };
        if let syn::Pat::Ident(variable) = pattern {
            self.bind(&variable.ident);
        }
        visit::visit_local(self, local);
    }

    fn visit_item_mod(&mut self, module: &syn::ItemMod) {
        self.module(module);
    }

    fn visit_item_macro(&mut self, item: &syn::ItemMacro) {
        if let Some(defined) = &item.ident {
            self.bind(defined);
            self.scope.doubt = Some(IN_MACRO_RULES);
        }
        visit::visit_item_macro(self, item);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        if let Some(last) = call.path.segments.last() {
            self.call(&last.ident, call.tokens.clone());
        }
    }
}
