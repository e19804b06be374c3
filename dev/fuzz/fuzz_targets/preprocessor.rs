//! Embeds and preprocesses any text. The first line is the build options.
#![no_main]

use clcheck_judge::Program;
use clcheck_program::embed;
use clcheck_text::{SourceFile, SourceText};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes).into_owned();
    let (options, source) = text.split_once('\n').unwrap_or(("", &text));
    let embedded = embed(SourceText::of_file(&SourceFile::in_memory("fuzz", source)), &[], options);
    if let Some(embedded) = embedded.ok().filter(|embedded| embedded.headers.is_empty()) {
        assert_eq!(embedded.source.as_str(), source);
    }
    let _ = clcheck_frontend::spellings(
        &Program::new("fuzz", source).options(options).declaration().units()[0],
    );
});
