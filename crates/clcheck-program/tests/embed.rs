//! Embedding headers without knowing which branches are live.

use clcheck_program::{EmbedError, embed};
use clcheck_text::{SourceText, files};

/// Embeds the first file, with `include/` as the one folder of headers.
fn embedded(all: &[(String, String)]) -> Result<SourceText, EmbedError> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("include")).unwrap();
    all.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let main = SourceText::of_file(&files::read(&folder.path().join(&all[0].0)).unwrap());
    embed(main, &[folder.path().join("include")], "").map(|embedded| embedded.source)
}

fn text(all: &[(&str, &str)]) -> String {
    embedded(&all.iter().map(|(name, text)| ((*name).into(), (*text).into())).collect::<Vec<_>>())
        .unwrap()
        .as_str()
        .to_owned()
}

#[test]
fn only_real_directives_that_resolve_are_replaced() {
    let untouched = "// #include \"a.h\"\n/*\n#include \"a.h\"\n*/ \"/*\" x \\\n#include \"a.h\"\n#include \"none.h\"\r\n#include NAME\n";
    assert_eq!(text(&[("k.cl", untouched), ("a.h", "A")]), untouched);
    assert_eq!(
        text(&[("k.cl", "/**/ # inc\\\nlude \"a.h\" // why\nB"), ("a.h", "\u{feff}A // open")]),
        "/**/ A // open\n\nB"
    );
}

#[test]
fn quotes_look_beside_the_file_first_and_angles_do_not() {
    assert_eq!(
        text(&[
            ("k.cl", "#include \"a.h\"\n#include <a.h>"),
            ("a.h", "near\n"),
            ("include/a.h", "far\n")
        ]),
        "near\n\nfar\n"
    );
}

#[test]
fn a_guarded_header_comes_again_only_where_the_first_may_be_dead() {
    for header in ["#pragma once\nBODY\n", "#ifndef A_H\n#define A_H\nBODY\n#endif\n"] {
        let count = |main| text(&[("k.cl", main), ("a.h", header)]).matches("BODY").count();
        assert_eq!(count("#include \"a.h\"\n#if X\n#include \"a.h\"\n#endif\n"), 1);
        assert_eq!(
            count("#if X\n#include \"a.h\"\n#else\n#include \"a.h\"\n#endif\n#include \"a.h\"\n"),
            3
        );
    }
    let again = text(&[
        ("k.cl", "#include \"a.h\"\n#undef A_H\n#include \"a.h\"\n"),
        ("a.h", "#ifndef A_H\n#define A_H\nBODY\n#endif\n"),
    ]);
    assert_eq!(again.matches("BODY").count(), 2);
}

#[test]
fn cycles_end() {
    let (a, b) = (
        "#pragma once\n#include \"b.h\"\nAAA\n",
        "#ifndef B\n#define B\n#include \"a.h\"\nbbb\n#endif\n",
    );
    let guarded = text(&[("k.cl", "#include \"a.h\"\n"), ("a.h", a), ("b.h", b)]);
    assert_eq!(
        (
            guarded.matches("\nAAA").count(),
            guarded.matches("bbb").count(),
            guarded.contains("#include")
        ),
        (1, 1, false)
    );
    assert!(
        text(&[("k.cl", "#include \"a.h\"\n"), ("a.h", "#include \"a.h\"\n")])
            .contains("#error this header includes itself")
    );
}

#[test]
fn a_web_of_guarded_headers_stays_small_and_an_unguarded_one_is_refused() {
    let web = |guard: &str| {
        let header = |n: usize| {
            (format!("{n}.h"), format!("{guard}#include \"{0}.h\"\n#include \"{0}.h\"\n", n + 1))
        };
        embedded(&(0..60).map(header).collect::<Vec<_>>())
    };
    assert!(web("#pragma once\n").unwrap().as_str().len() < 10_000);
    assert!(web("").unwrap_err().message.contains("limit"));
}

#[test]
fn includes_that_embed_nothing_count_towards_the_limit() {
    let error = embedded(&[("k.cl".into(), "#include \"none.h\"\n".repeat(50_001))]).unwrap_err();
    assert_eq!(error.message, "the program has more than the limit of 50000 includes");
    assert_eq!(error.place.unwrap().start().line, 50_001);
}
