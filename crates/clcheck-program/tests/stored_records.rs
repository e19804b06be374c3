//! Records that were written earlier.

use clcheck_program::Record;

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
    let table = |text: &str| toml::from_str::<toml::Table>(text).unwrap();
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
