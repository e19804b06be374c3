//! Finds the ways in which a build script can succeed without reaching the end of `main`.
//!
//! A way out that fails the build, such as `?` or `exit(1)`, needs no record. Nor does one that
//! is taken only on docs.rs, where no test runs.

use proc_macro2::{Span, TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Expr, File, Lit, Stmt};

/// The first such `return` among these statements of `main`, or else the first `exit` in the file.
pub fn first(file: &File, statements: &[Stmt]) -> Option<(&'static str, Span)> {
    let mut returns = Returns(None);
    statements.iter().for_each(|statement| returns.visit_stmt(statement));
    let mut exits = Exits(None);
    exits.visit_file(file);
    returns.0.map(|span| ("return", span)).or(exits.0)
}

/// The arguments of a call to a function of this name.
pub fn arguments_of<'a>(expression: &'a Expr, name: &str) -> Option<Vec<&'a Expr>> {
    let Expr::Call(call) = expression else { return None };
    is_named(&call.func, name).then(|| call.args.iter().collect())
}

pub fn is_named(expression: &Expr, name: &str) -> bool {
    let Expr::Path(path) = expression else { return false };
    path.path.segments.last().is_some_and(|last| last.ident == name)
}

/// Where a word first stands in some tokens, however deeply.
pub fn find_word(tokens: TokenStream, word: &str) -> Option<Span> {
    tokens.into_iter().find_map(|token| match token {
        TokenTree::Group(group) => find_word(group.stream(), word),
        TokenTree::Ident(ident) if ident == word => Some(ident.span()),
        _ => None,
    })
}

/// Whether a condition is `var("DOCS_RS").is_ok()`, or the same with `var_os`.
fn is_on_docs_rs(condition: &Expr) -> bool {
    let Expr::MethodCall(test) = condition else { return false };
    let arguments = ["var", "var_os"].iter().find_map(|name| arguments_of(&test.receiver, name));
    let Some([Expr::Lit(name)]) = arguments.as_deref() else { return false };
    matches!(&name.lit, Lit::Str(name) if name.value() == "DOCS_RS")
        && (test.method == "is_ok" || test.method == "is_some")
}

struct Returns(Option<Span>);

impl Visit<'_> for Returns {
    fn visit_expr(&mut self, expression: &Expr) {
        let fails =
            |value: &Expr| arguments_of(value, "Err").is_some() || is_named(value, "FAILURE");
        match expression {
            Expr::Closure(_) | Expr::Async(_) => {}
            Expr::If(branch) if is_on_docs_rs(&branch.cond) => {
                if let Some((_, otherwise)) = &branch.else_branch {
                    self.visit_expr(otherwise);
                }
            }
            Expr::Return(early) if !early.expr.as_deref().is_some_and(fails) => {
                self.0.get_or_insert(early.return_token.span);
            }
            _ => visit::visit_expr(self, expression),
        }
    }

    fn visit_item(&mut self, _: &syn::Item) {}

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.0 = self.0.or_else(|| find_word(call.tokens.clone(), "return"));
    }
}

struct Exits(Option<(&'static str, Span)>);

impl Exits {
    fn note(&mut self, word: &'static str, span: Option<Span>) {
        self.0 = self.0.or(span.map(|span| (word, span)));
    }
}

impl Visit<'_> for Exits {
    fn visit_expr(&mut self, expression: &Expr) {
        if let Some([Expr::Lit(status)]) = arguments_of(expression, "exit").as_deref()
            && let Lit::Int(status) = &status.lit
            && status.base10_parse::<u8>().is_ok_and(|status| status != 0)
        {
            return;
        }
        if arguments_of(expression, "exit").is_some() {
            self.note("exit", Some(syn::spanned::Spanned::span(expression)));
        }
        visit::visit_expr(self, expression);
    }

    fn visit_use_rename(&mut self, rename: &syn::UseRename) {
        self.note("exit", (rename.ident == "exit").then(|| rename.ident.span()));
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.note("exit", find_word(call.tokens.clone(), "exit"));
        // A macro returns from whichever function uses it.
        if call.path.is_ident("macro_rules") {
            self.note("return", find_word(call.tokens.clone(), "return"));
        }
    }
}
