//! Records that were written earlier.

use clcheck_program::Record;

fn table(text: &str) -> toml::Table {
    toml::from_str(text).unwrap()
}

#[test]
fn a_version_1_record_opens_whole() {
    let text = include_str!("data/record-v1.toml");
    let record = Record::from_toml(text, &str::to_owned, &|_| {}).unwrap();
    let units = record.programs[0].units();
    assert_eq!(
        (units[0].title().as_str(), units[0].options.as_str()),
        ("SCALE[rgb/double]", "-cl-std=CL3.0 -D N=3 -D REAL=double -D GAIN=2")
    );
    assert_eq!(units[0].requires()[0].place.as_ref().unwrap().text(), "cl_khr_fp64");
    assert_eq!(record.skipped[0].name, "IN_TESTS");
    let in_format_2 = text.replace("format = 1", "format = 2");
    assert_eq!(table(&record.to_toml(&str::to_owned)), table(&in_format_2));
}

#[test]
fn a_version_2_record_opens_whole() {
    let text = include_str!("data/record-v2.toml");
    let record = Record::from_toml(text, &str::to_owned, &|_| {}).unwrap();
    assert!(record.programs[0].units()[0].source.as_str().contains("// café\n"));
    assert_eq!(record.skipped[0].name, "LATE");
    assert_eq!((&*record.off[0].name, &*record.off[0].switch), ("FAST", "`--features gpu`"));
    let inputs = record.inputs.as_ref().unwrap();
    let library = record.programs[0].place.as_ref().unwrap().file().text();
    assert_eq!(inputs.files, [("src/lib.rs".to_owned(), clcheck_text::checksum(library))]);
    assert_eq!(inputs.variables, [("BANNER".to_owned(), clcheck_text::checksum("café"))]);
    assert_eq!(table(&record.to_toml(&str::to_owned)), table(text));
}

#[test]
fn a_newer_or_damaged_record_says_so() {
    let newer = "format = 3\nanything = [1]";
    assert!(
        Record::from_toml(newer, &str::to_owned, &|_| {})
            .unwrap_err()
            .message
            .contains("format 3, which is newer")
    );
    let damaged = "format = 1\n[[programs]]\nplace = [0, 0, 9]";
    assert!(
        Record::from_toml(damaged, &str::to_owned, &|_| {})
            .unwrap_err()
            .message
            .contains("damaged")
    );
}
