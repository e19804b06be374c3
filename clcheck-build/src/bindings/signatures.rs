//! The text of `Form::KERNELS`, with which `build_with` compares the kernels that a driver built.

use std::collections::BTreeSet;

use clcheck_frontend::shapes::{Field, Shape};
use clcheck_frontend::types::basic::Space;
use clcheck_frontend::{Parameter, ParameterKind};

use super::items::ItemId;
use super::kernels::{KernelCases, dimension};
use super::plan::Module;
use super::text::{OPTION, TYPED, put};

impl Module<'_> {
    pub fn write_signatures(&self, text: &mut String, form: usize, kernels: &[KernelCases]) {
        let cases = kernels.iter().flat_map(|kernel| &kernel.cases).filter(|case| case.0 == form);
        let (mut list, mut used) = (String::new(), BTreeSet::new());
        for (_, kernel) in cases {
            put!(list, "            ({:?}, &[", kernel.name);
            for parameter in &kernel.parameters {
                let parameter = self.parameter(parameter, &mut used);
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

    /// The text of a `__private::Parameter`. Adds the items whose constants it names to `used`.
    fn parameter(&self, parameter: &Parameter, used: &mut BTreeSet<ItemId>) -> String {
        let layout = parameter.shape.as_ref().map(|shape| {
            let number = match shape {
                Shape::Defined(id) => {
                    used.insert(*id);
                    return format!("LAYOUT_{id}");
                }
                Shape::Number(scalar, 1) => scalar.spelling().to_owned(),
                Shape::Number(scalar, width) => format!("{}{width}", scalar.spelling()),
                Shape::Array(..) => String::new(),
            };
            let (size, _) = self.items.layout(shape);
            format!("c::Layout {{ number: {number:?}, size: {size}, members: &[] }}")
        });
        let optional = layout.as_ref().map_or("None".to_owned(), |own| format!("Some({own})"));
        match parameter.kind {
            ParameterKind::Pointer { space: Space::Local, .. } => {
                format!("Local({OPTION}::{optional})")
            }
            ParameterKind::Pointer { .. } => format!("Buffer({OPTION}::{optional})"),
            ParameterKind::Image { image, .. } => {
                format!("Image(<{} as {TYPED}::Dimension>::MEMORY_TYPE)", dimension(image))
            }
            ParameterKind::Sampler => "Sampler".to_owned(),
            _ => format!("Value({})", layout.unwrap_or_default()),
        }
    }

    /// The name, offset and size of each member that C can name in an item which starts at `base`.
    fn c_members(&self, id: ItemId, base: u64) -> Vec<(&str, u64, u64)> {
        let mut named = Vec::new();
        for member in &self.items.get(id).fields {
            let Field { name, shape, offset, .. } = &member.field;
            let offset = base + offset;
            match (name, shape) {
                (Some(name), shape) => named.push((&**name, offset, self.items.layout(shape).0)),
                (None, Shape::Defined(inner)) => named.extend(self.c_members(*inner, offset)),
                (None, _) => {}
            }
        }
        named
    }
}
