//! Seeded random structs, unions and enums.

use std::fmt::Write;

/// The scalars, by their names in OpenCL C and in Rust. `double` is last, so that it can be left out.
const SCALARS: [(&str, &str); 11] = [
    ("char", "i8"),
    ("uchar", "u8"),
    ("short", "i16"),
    ("ushort", "u16"),
    ("int", "i32"),
    ("uint", "u32"),
    ("long", "i64"),
    ("ulong", "u64"),
    ("float", "f32"),
    ("half", "Half"),
    ("double", "f64"),
];

/// A type that holds others this deep is not put into more, which keeps the sizes small.
const DEEPEST: usize = 3;

/// One number inside a value.
#[derive(Clone, Default)]
pub struct Leaf {
    /// What follows the value in OpenCL C to reach it, such as `.f1[2].s3`.
    pub c: String,
    /// The same in Rust.
    pub rust: String,
    pub is_half: bool,
    pub value: u64,
}

/// A type, and a value of it.
#[derive(Clone, Default)]
pub struct Sample {
    pub name: String,
    /// The names of a struct's fields.
    pub fields: Vec<String>,
    /// A Rust expression for the value.
    pub value: String,
    pub leaves: Vec<Leaf>,
    depth: usize,
}

/// The types of one program.
pub struct Types {
    state: u64,
    scalars: &'static [(&'static str, &'static str)],
    /// Their declarations.
    pub source: String,
    pub samples: Vec<Sample>,
}

impl Types {
    /// `count` types, and then the struct `All` with a field of each.
    pub fn new(seed: u64, count: usize, has_double: bool) -> Self {
        let scalars = &SCALARS[..SCALARS.len() - usize::from(!has_double)];
        let mut types = Self { state: seed, scalars, source: String::new(), samples: Vec::new() };
        for index in 0..count {
            let name = format!("T{index}");
            let sample = match types.below(8) {
                0 => types.add_enum(name),
                1 => types.add_record(name, true),
                _ => types.add_record(name, false),
            };
            types.samples.push(sample);
        }
        types.source.push_str("typedef struct {\n");
        for Sample { name, .. } in &types.samples {
            writeln!(types.source, "    {name} of_{name};").unwrap();
        }
        types.source.push_str("} All;\n");
        types
    }

    /// SplitMix64, which gives the same numbers everywhere.
    fn below(&mut self, limit: usize) -> usize {
        self.state = self.state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mut bits = self.state;
        bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((bits ^ (bits >> 31)) % limit as u64) as usize
    }

    fn add_enum(&mut self, name: String) -> Sample {
        let (low, value) = (-(self.below(2) as i64), 1 + self.below(100) as u64);
        let packed = if self.below(3) == 0 { "__attribute__((packed)) " } else { "" };
        let values = format!("{name}_low = {low}, {name}_some = {value}");
        writeln!(self.source, "typedef enum {packed}{{ {values} }} {name};").unwrap();
        let leaves = vec![Leaf { rust: ".value".into(), value, ..Leaf::default() }];
        Sample { value: format!("{name}::{name}_some"), name, leaves, ..Sample::default() }
    }

    fn add_record(&mut self, name: String, is_union: bool) -> Sample {
        let mut record = Sample { name: name.clone(), ..Sample::default() };
        let (mut body, mut values) = (String::new(), Vec::new());
        for index in 0..1 + self.below(6) {
            let field = format!("f{index}");
            let (mut member, dimensions) = self.member();
            let attribute = self.attribute(8);
            writeln!(body, "    {} {field}{dimensions}{attribute};", member.name).unwrap();
            let mut leaf = member.leaves.swap_remove(self.below(member.leaves.len()));
            leaf.c.insert_str(0, &format!(".{field}"));
            record.depth = record.depth.max(member.depth + 1);
            if is_union {
                leaf.rust.insert_str(0, &format!(".{field}()"));
                record.value = format!("{name}::from_{field}({})", member.value);
                record.leaves = vec![leaf];
            } else {
                leaf.rust.insert_str(0, &format!(".{field}.get()"));
                values.push(member.value);
                record.leaves.push(leaf);
                record.fields.push(field);
            }
        }
        if !is_union {
            record.value = format!("{name}::new({})", values.join(", "));
        }
        let (keyword, attribute) = (if is_union { "union" } else { "struct" }, self.attribute(5));
        let mut text = format!("typedef {keyword}{attribute} {{\n{body}}} {name};\n");
        if self.below(6) == 0 {
            text = format!("#pragma pack(push, {})\n{text}#pragma pack(pop)\n", 1 << self.below(4));
        }
        self.source.push_str(&text);
        record
    }

    /// `packed` and `aligned`, each once in `odds` times.
    fn attribute(&mut self, odds: usize) -> String {
        let mut text = String::new();
        if self.below(odds) == 0 {
            text.push_str(" __attribute__((packed))");
        }
        if self.below(odds) == 0 {
            write!(text, " __attribute__((aligned({})))", 1 << self.below(8)).unwrap();
        }
        text
    }

    /// A field's type, and its dimensions if it is an array.
    fn member(&mut self) -> (Sample, String) {
        let pick = self.below(3 * self.samples.len() + 1);
        let mut member = match self.samples.get(pick) {
            Some(inner) if inner.depth < DEEPEST => {
                Sample { value: format!("{}_VALUE", inner.name), ..inner.clone() }
            }
            _ => self.number(),
        };
        let mut dimensions = String::new();
        while dimensions.len() < 6 && self.below(5) == 0 {
            let length = 1 + self.below(3);
            dimensions.insert_str(0, &format!("[{length}]"));
            member.value = format!("[{}; {length}]", member.value);
            for leaf in &mut member.leaves {
                leaf.c.insert_str(0, &format!("[{}]", length - 1));
                leaf.rust.insert_str(0, &format!("[{}]", length - 1));
            }
        }
        (member, dimensions)
    }

    /// A scalar, or a vector in which only one lane is set.
    fn number(&mut self) -> Sample {
        let (c, rust) = self.scalars[self.below(self.scalars.len())];
        let mut leaf = Leaf { is_half: c == "half", ..Leaf::default() };
        leaf.value = 1 + self.below(100) as u64;
        let spell = |value: u64| match c {
            "half" => format!("Half::from_bits({value})"),
            _ => format!("{value}_{rust}"),
        };
        let (mut name, mut value) = (c.to_owned(), spell(leaf.value));
        if leaf.is_half {
            // Vectors of it need an extension that these drivers lack.
            leaf.rust.push_str(".to_bits()");
        } else if self.below(2) == 0 {
            let lanes = [2, 3, 3, 4, 8, 16][self.below(6)];
            let lane = self.below(lanes);
            let mut all = vec![spell(0); lanes];
            all[lane] = value;
            (name, value) =
                (format!("{c}{lanes}"), format!("Vector{lanes}::new({})", all.join(", ")));
            (leaf.c, leaf.rust) = (format!(".s{lane:x}"), format!("[{lane}]"));
        }
        Sample { name, value, leaves: vec![leaf], ..Sample::default() }
    }
}
