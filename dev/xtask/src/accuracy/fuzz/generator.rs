//! Writes random programs of one line from `grammar.txt`.

use std::collections::BTreeMap;

use fastrand::Rng;

/// What every program may use.
pub const PRELUDE: &str = "typedef struct { int a; float4 v; float t[2]; } S;
typedef union { int a; float x; } U;
typedef enum { RED, GREEN } E;
float4 takes_float4(float4 a) { return a; }
int takes_int(int a) { return a; }
S takes_struct(S a) { return a; }
void takes_global(global float *a) {}
void takes_plain(float *a) {}
";

/// The declarations of the grammar's variables. Each ends with the name, or has it before `=` or `[`.
const PARAMETERS: &str = "global int *gi, global uint *gu, global float *gf, global float4 *gf4, \
    global void *gv, global half *gh, local int *li, local float *lf, constant float *kf, \
    const global float *cgf, global S *ps, read_only image2d_t ri, write_only image2d_t wi, \
    read_only image3d_t r3, sampler_t sm";
const VARIABLES: &str = "bool b, char c, uchar uc, short sh, int i, uint ui, long lg, ulong ul, \
    size_t z, float f, double d, char4 c4, uchar4 uc4, short8 sh8, int2 i2, int4 i4, uint4 ui4, \
    long2 lg2, float2 f2, float3 f3, float4 f4, float8 f8, float16 f16, double2 d2, double4 d4, \
    S s, U u, E e, event_t ev, const int ci=1, int *pi, float *pf, float array[4]";

pub struct Generator {
    rules: BTreeMap<&'static str, Vec<&'static str>>,
}

impl Generator {
    pub fn new(has_double: bool) -> Self {
        let (mut rules, mut rule) = (BTreeMap::<_, Vec<_>>::new(), "");
        for line in include_str!("grammar.txt").lines().filter(|line| !line.starts_with('#')) {
            if let Some(choice) = line.strip_prefix("    ") {
                rules.entry(rule).or_default().push(choice);
            } else if let Some((name, choices)) = line.split_once(':') {
                rule = name;
                let choices = choices.split(" | ").map(str::trim).filter(|text| !text.is_empty());
                rules.insert(name, choices.collect());
            }
        }
        rules.insert("nothing", vec![""]);
        rules.insert("or", vec!["|"]);
        rules.insert("double", vec![if has_double { "d" } else { "f" }]);
        rules.insert("doubles", if has_double { vec!["d2", "d4"] } else { vec!["f4"] });
        rules.insert("wide", if has_double { vec!["double", "double4"] } else { vec!["float"] });
        Self { rules }
    }

    /// A program that declares `name`, and nothing that another program does.
    pub fn program(&self, name: &str, random: &mut Rng) -> String {
        let mut fixed = BTreeMap::from([("id", name.to_owned())]);
        let twin = if random.bool() { "$scalar" } else { "$vector" };
        for (rule, pattern) in [("same", "$type"), ("twin", twin)] {
            let text = self.expand(pattern, &fixed, random);
            fixed.insert(rule, text);
        }
        if random.u8(..5) == 0 {
            return self.expand("$declaration", &fixed, random);
        }
        let statement = self.expand("$statement", &fixed, random);
        let kernel = if random.u8(..4) == 0 { "" } else { "kernel " };
        let parameters = declarations_for(PARAMETERS, &statement).join(", ");
        let variables: String = declarations_for(VARIABLES, &statement)
            .iter()
            .map(|text| format!("{text}; "))
            .collect();
        format!("{kernel}void {name}({parameters}) {{ {variables}{statement} }}")
    }

    fn expand(&self, pattern: &str, fixed: &BTreeMap<&str, String>, random: &mut Rng) -> String {
        let mut pieces = pattern.split('$');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let end = piece.find(|c: char| !c.is_ascii_lowercase()).unwrap_or(piece.len());
            let (rule, rest) = piece.split_at(end);
            if let Some(fixed) = fixed.get(rule) {
                text += fixed;
            } else {
                let choices = self.rules.get(rule).unwrap_or_else(|| panic!("no rule `{rule}`"));
                text += &self.expand(choices[random.usize(..choices.len())], fixed, random);
            }
            text += rest;
        }
        text
    }
}

/// Those of the declarations that a statement uses.
fn declarations_for(declarations: &'static str, statement: &str) -> Vec<&'static str> {
    let words: Vec<&str> = statement.split(|c: char| !c.is_ascii_alphanumeric()).collect();
    let is_used = |declaration: &&str| {
        let before_value = declaration.split(['=', '[']).next().unwrap_or_default();
        before_value.rsplit([' ', '*']).next().is_some_and(|name| words.contains(&name))
    };
    declarations.split(", ").filter(is_used).collect()
}
