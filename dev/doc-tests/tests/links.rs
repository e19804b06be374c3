//! Every link between the documents leads to a file, and to a heading if it names one.

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

fn documents() -> Vec<PathBuf> {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap();
    let pages = fs::read_dir(repository.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let others = ["README.md", "cargo-clcheck/findings.md", "dev/xtask/README.md"];
    pages.chain(others.map(|path| repository.join(path))).collect()
}

fn links(document: &Path) -> Vec<String> {
    let text = fs::read_to_string(document).unwrap();
    let target = |event| match event {
        Event::Start(Tag::Link { dest_url, .. }) => Some(dest_url.to_string()),
        _ => None,
    };
    Parser::new_ext(&text, Options::ENABLE_TABLES).filter_map(target).collect()
}

/// The anchors that GitHub gives a document's headings.
fn anchors(document: &Path) -> Vec<String> {
    let text = fs::read_to_string(document).unwrap();
    let (mut anchors, mut words) = (Vec::new(), String::new());
    for event in Parser::new(&text) {
        match event {
            Event::Start(Tag::Heading { .. }) => words.clear(),
            Event::Text(text) | Event::Code(text) => words += &text,
            Event::End(TagEnd::Heading(_)) => {
                words.retain(|letter| letter.is_alphanumeric() || " -_".contains(letter));
                anchors.push(words.to_lowercase().replace(' ', "-"));
            }
            _ => {}
        }
    }
    anchors
}

fn is_broken(document: &Path, link: &str) -> bool {
    let (path, anchor) = link.split_once('#').unwrap_or((link, ""));
    let target = if path.is_empty() { document.to_owned() } else { document.with_file_name(path) };
    // A checkout on Windows may turn a symbolic link into a text file that holds its target.
    !target.exists()
        || target.is_symlink()
        || !(anchor.is_empty() || anchors(&target).iter().any(|known| known == anchor))
}

#[test]
fn no_link_is_broken() {
    let mut broken = Vec::new();
    for document in documents() {
        for link in links(&document) {
            if !link.contains("://") && is_broken(&document, &link) {
                broken.push(format!("{}: {link}", document.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_readme_links_to_every_page() {
    let documents = documents();
    let readme = documents.iter().find(|path| path.ends_with("README.md")).unwrap();
    let linked: Vec<_> = links(readme).iter().map(|link| readme.with_file_name(link)).collect();
    for page in documents.iter().filter(|page| *page != readme) {
        assert!(linked.contains(page), "{}", page.display());
    }
}
