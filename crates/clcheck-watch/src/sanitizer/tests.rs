use super::problems::problems;
use super::report::read_distinct;

fn invalid_write(work_item: usize, line: usize) -> String {
    format!(
        "\nInvalid write of size 4 at global memory address 0x{work_item:x}0\n\tKernel: fill\n\
         \tEntity: Global({work_item},0,0) Local(0,0,0) Group(0,0,0)\n\t  store i32 1\n\
         \tAt line {line} (column 9) of input.cl:\n\t  v[i] = 1;\n\t\n"
    )
}

#[test]
fn the_reports_of_all_work_items_are_one_for_each_place() {
    let log: String = (0..2000).map(|item| invalid_write(item, 3 + item % 2)).collect();
    let reports = read_distinct(log.as_bytes()).unwrap();
    let lines = reports.iter().map(|report| report.events[0].spot.as_ref().unwrap().line);
    assert_eq!(lines.collect::<Vec<_>>(), [3, 4]);
}

#[test]
fn a_torn_report_lends_no_place_to_another() {
    let (first, second) = (invalid_write(0, 3), invalid_write(0, 7));
    for cut in 0..first.len() {
        let torn = [&first[..cut], second.trim_start(), &first[cut..], &first, &second].concat();
        let reports = read_distinct(torn.as_bytes()).unwrap();
        let spots = reports.iter().filter_map(|report| report.events.first()?.spot.as_ref());
        let lines: Vec<_> = spots.map(|spot| spot.line).collect();
        assert!(lines.contains(&3) && lines.contains(&7), "{torn}");
        assert!(lines.iter().all(|line| [3, 7].contains(line)), "{torn}");
    }
}

#[test]
fn a_log_that_was_cut_off_or_names_no_known_program_is_still_reported() {
    let log = invalid_write(0, 3) + "\nOclgrind: 9 errors generated - suppressing further errors\n";
    let found = problems(&read_distinct(log.as_bytes()).unwrap(), &[]);
    let codes: Vec<_> = found.iter().map(|problem| problem.code().as_str()).collect();
    assert_eq!(codes, ["out-of-bounds", "not-analysed"]);
}
