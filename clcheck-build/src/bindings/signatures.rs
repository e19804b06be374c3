//! The text of `Form::KERNELS`, with which `build_with` compares the kernels that a driver built.

use std::collections::BTreeSet;

use clcheck_frontend::shapes::{Kind, Number, Shape};

use super::items::{Body, ItemId};
use super::kernels::Signatures;
use super::plan::Module;
use super::text::{TYPED, put};

impl Module<'_> {
    pub fn write_signatures(&self, text: &mut String, form: usize, kernels: &[Signatures]) {
        let cases = kernels.iter().flat_map(|kernel| &kernel.cases).filter(|case| case.0 == form);
        let (mut list, mut used) = (String::new(), BTreeSet::new());
        for (_, kernel) in cases {
            put!(list, "            ({:?}, &[", kernel.name);
            for parameter in &kernel.parameters {
                let parameter = self.parameter(&parameter.kind, &mut used);
                put!(list, "                c::Parameter::{parameter},");
            }
            put!(list, "            ]),");
        }
        put!(text, "    const KERNELS: &'static [{TYPED}::__private::Signature] = {{");
        if list.contains("c::") {
            put!(text, "        use {TYPED}::__private as c;");
        }
        for id in used {
            let (size, members) = (self.items.get(id).size, self.c_members(id, 0));
            let value =
                format!("c::Layout {{ number: \"\", size: {size}, members: &{members:?} }}");
            put!(text, "        const LAYOUT_{id}: c::Layout = {value};");
        }
        put!(text, "        &[\n{list}        ]\n    }};");
    }

    /// A variant of `Parameter`. `used` gains the items whose constants it names.
    fn parameter(&self, kind: &Kind, used: &mut BTreeSet<ItemId>) -> String {
        let mut layout = |shape: &Shape| {
            let number = match shape {
                Shape::Record(id) | Shape::Enum(id) => {
                    used.insert(*id);
                    return format!("LAYOUT_{id}");
                }
                Shape::Scalar(number) => c_name(*number).to_owned(),
                Shape::Vector(number, lanes) => format!("{}{lanes}", c_name(*number)),
                Shape::Array(..) => String::new(),
            };
            let (size, _) = self.items.layout(shape);
            format!("c::Layout {{ number: {number:?}, size: {size}, members: &[] }}")
        };
        let mut optional = |shape: &Option<Shape>| match shape {
            Some(shape) => format!("::core::option::Option::Some({})", layout(shape)),
            None => "::core::option::Option::None".to_owned(),
        };
        match kind {
            Kind::Buffer(shape) => format!("Buffer({})", optional(shape)),
            Kind::Local(shape) => format!("Local({})", optional(shape)),
            Kind::Value(shape) => format!("Value({})", layout(shape)),
            Kind::Image(dimension) => {
                format!("Image(<{TYPED}::{dimension:?} as {TYPED}::Dimension>::MEMORY_TYPE)")
            }
            Kind::Sampler => "Sampler".to_owned(),
        }
    }

    /// The name, offset and size of each member that C can name in an item which starts at `base`.
    fn c_members(&self, id: ItemId, base: u64) -> Vec<(&str, u64, u64)> {
        let (Body::Struct(members) | Body::Union(members)) = &self.items.get(id).body else {
            return Vec::new();
        };
        let mut named = Vec::new();
        for member in members {
            let offset = base + member.offset;
            match (&member.c_name, &member.shape) {
                (Some(name), shape) => named.push((&**name, offset, self.items.layout(shape).0)),
                (None, Shape::Record(inner)) => named.extend(self.c_members(*inner, offset)),
                (None, _) => {}
            }
        }
        named
    }
}

fn c_name(number: Number) -> &'static str {
    match number {
        Number::I8 => "char",
        Number::U8 => "uchar",
        Number::I16 => "short",
        Number::U16 => "ushort",
        Number::I32 => "int",
        Number::U32 => "uint",
        Number::I64 => "long",
        Number::U64 => "ulong",
        Number::F16 => "half",
        Number::F32 => "float",
        Number::F64 => "double",
    }
}
