//! Holds the differences that were found against those that are expected.

use std::collections::BTreeSet;

use clcheck_program::names;

use crate::Result;

/// Fails unless the pins and the differences, each `SIDE CONFIGURATIONS: DECLARATION`, are the same.
pub fn check(differences: &BTreeSet<String>, pins: &str) -> Result {
    let pinned = expand(pins);
    let unexplained: Vec<_> = differences.difference(&pinned).collect();
    let stale: Vec<_> = pinned.difference(differences).collect();
    for difference in &unexplained {
        println!("not pinned: only {difference}");
    }
    for pin in &stale {
        println!("stale pin: only {pin}");
    }
    if !unexplained.is_empty() || !stale.is_empty() {
        let (new, old) = (unexplained.len(), stale.len());
        return Err(format!("{new} differences are not pinned, and {old} pins are stale").into());
    }
    println!("all {} differences are pinned", differences.len());
    Ok(())
}

fn expand(pins: &str) -> BTreeSet<String> {
    let mut pinned = BTreeSet::new();
    let mut heading = "";
    for line in pins.lines() {
        if let Some(rest) = line.strip_prefix("only ") {
            heading = rest;
        } else if let Some(pattern) = line.strip_prefix("  ") {
            // A blank would end the pattern.
            for declaration in names::expand(&pattern.replace(' ', "~")) {
                pinned.insert(format!(
                    "{heading} {}",
                    declaration.replace('~', " ").replace(';', ",")
                ));
            }
        }
    }
    pinned
}

#[test]
fn a_new_difference_and_a_stale_pin_each_fail() {
    let pins = "# Why.\nonly clang 1.2:\n  {f,g}: int (int{,; int})\n";
    let mut found: BTreeSet<String> = ["f: int (int)", "f: int (int, int)", "g: int (int)"]
        .map(|declaration| format!("clang 1.2: {declaration}"))
        .into();
    assert!(check(&found, pins).is_err());
    found.insert("clang 1.2: g: int (int, int)".to_owned());
    assert!(check(&found, pins).is_ok());
    found.insert("clang 2.0: g: int (int)".to_owned());
    assert!(check(&found, pins).is_err());
}
