//! Reads `rules.txt`. The accuracy check gives the same kernels to real compilers.

/// A kernel that meets a rule, or nearly does.
pub struct Sample {
    pub rule: &'static str,
    pub triggers: bool,
    pub source: String,
    pub options: String,
}

pub fn all() -> Vec<Sample> {
    let (mut samples, mut heading) = (Vec::new(), ("", ""));
    let lines = include_str!("../data/rules.txt").lines();
    for (first, rest) in
        lines.filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(' '))
    {
        if !matches!(first, "+" | "-") {
            heading = (first, rest);
            continue;
        }
        for text in choices(rest) {
            let (source, options) = match heading.1 {
                "options" => (kernel("gi[0] = 0;"), text),
                std => (kernel(&text), format!("-cl-std={std}")),
            };
            samples.push(Sample { rule: heading.0, triggers: first == "+", source, options });
        }
    }
    samples
}

fn kernel(text: &str) -> String {
    let (declarations, rest) = text.split_once("##").unwrap_or(("", text));
    let (parameters, body) = rest
        .split_once("@@")
        .map_or((String::new(), rest), |(own, body)| (format!(", {own}"), body));
    format!(
        "{declarations}\nkernel void k(global int *gi, global uint *gu, global float *gf, local int *li{parameters}) {{\n{body}\n}}\n"
    )
}

fn choices(text: &str) -> Vec<String> {
    let Some((head, tail)) = text.split_once("$[") else {
        return vec![text.replace(" COMMA", ",")];
    };
    let mut depth = 1;
    let close = tail.find(|c| {
        depth += i32::from(c == '[') - i32::from(c == ']');
        depth == 0
    });
    let (list, tail) = tail.split_at(close.expect("a closing bracket"));
    list.split(',').flat_map(|choice| choices(&format!("{head}{choice}{}", &tail[1..]))).collect()
}
