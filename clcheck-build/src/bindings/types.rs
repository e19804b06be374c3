//! The text of structs, unions and enums.

use clcheck_frontend::shapes::{Annotation, DefinitionKind};
use clcheck_frontend::types::basic::Scalar;
use clcheck_text::words;

use super::associated::{Bound, Column};
use super::items::{Item, ItemId, Member};
use super::names::{Names, bare, camel_case, snake_case};
use super::plan::Module;
use super::text::{Scope, TYPED, Type, docs, put, unsafe_impl};

/// A field of a generated struct.
struct RustField<'a> {
    member: &'a Member,
    /// The field's type, without `Unaligned`.
    value: Type,
    is_unaligned: bool,
    /// The padding after the field.
    padding: Option<Type>,
}

/// How an `impl` names a type: `impl{generics} {applied}`.
struct Header {
    name: String,
    generics: String,
    applied: String,
}

impl Header {
    fn plain(name: &str) -> Self {
        Self { name: name.into(), generics: String::new(), applied: name.into() }
    }

    fn of_impl(&self) -> String {
        if self.generics.is_empty() { "impl".into() } else { format!("impl<{}>", self.generics) }
    }

    /// Writes the traits that every generated type implements.
    fn write_traits(&self, text: &mut String) {
        for name in ["Plain", "__private::Element"] {
            put!(text, "{} {{}} }}\n", unsafe_impl(&self.generics, name, &self.applied));
        }
        put!(text, "{} ::core::default::Default for {} {{", self.of_impl(), self.applied);
        put!(text, "    fn default() -> Self {{\n        {TYPED}::Plain::ZERO\n    }}\n}}\n");
    }
}

/// The nth field of a struct across the forms.
pub(super) fn column<'a>(cases: &[&'a Item], index: usize) -> Column<'a> {
    let fields = cases.iter().map(|case| &case.fields[index].field);
    Column::new(fields.map(|own| (&own.shape, &*own.type_name.0)), &cases[0].fields[index].name)
}

impl<'a> Module<'a> {
    /// Defines an item of one form.
    pub fn write_item(
        &self,
        text: &mut String,
        scope: &Scope,
        name: &str,
        form: usize,
        id: ItemId,
    ) {
        let (item, header) = (self.items.get(id), Header::plain(name));
        match &item.kind {
            DefinitionKind::Struct => {
                let field = |(index, member): (usize, &'a Member)| RustField {
                    member,
                    value: self.concrete(form, &member.field.shape),
                    is_unaligned: self.is_unaligned(item, member),
                    padding: Some(self.gap(item, index)).filter(|n| *n > 0).map(padding),
                };
                let fields: Vec<_> = item.fields.iter().enumerate().map(field).collect();
                self.write_struct(text, scope, &header, item, &fields, None);
            }
            DefinitionKind::Union => self.write_union(text, scope, &header, item, form),
            DefinitionKind::Enum(number, values) => {
                write_enum(text, scope, &header, item, *number, values)
            }
        }
        write_assertions(text, name, item);
    }

    /// Defines one struct that is `ids[n]` in the nth form.
    pub fn write_generic(&mut self, text: &mut String, name: &str, ids: &[ItemId]) {
        let all: Vec<&Item> = ids.iter().map(|id| self.items.get(*id)).collect();
        let mut fields = Vec::new();
        for (index, member) in all[0].fields.iter().enumerate() {
            let column = column(&all, index);
            let value = self.generalise(&column.shapes, &column.word);
            let is_unaligned = all.iter().any(|item| self.is_unaligned(item, &item.fields[index]));
            let gaps: Vec<_> = all.iter().map(|item| self.gap(item, index)).collect();
            let mut field = RustField { member, value, is_unaligned, padding: None };
            if gaps.iter().any(|gap| *gap > 0) {
                let paddings = gaps.into_iter().map(padding).collect();
                let word = format!("{}Padding", camel_case(name));
                field.padding = Some(self.associate(&word, Bound::Layout, paddings));
            }
            fields.push(field);
        }
        // This also makes sure that the struct uses its parameter.
        let aligns = all.iter().map(|item| Type::Library(format!("Align{}", item.align), None));
        let word = format!("{}Align", camel_case(name));
        let align = self.always_associate(&word, Bound::Layout, aligns.collect());

        let header = Header {
            name: name.into(),
            generics: format!("{}: {}", self.scope.form, self.form_trait),
            applied: format!("{name}<{}>", self.scope.form),
        };
        self.write_struct(text, &self.scope, &header, all[0], &fields, Some(&align));
        for (form, item) in self.forms.iter().zip(all) {
            write_assertions(text, &format!("{name}<{}>", form.marker), item);
        }
    }

    fn is_unaligned(&self, item: &Item, member: &Member) -> bool {
        let (_, align) = self.items.layout(&member.field.shape);
        align > item.align || !member.field.offset.is_multiple_of(align)
    }

    /// How many bytes after a field belong to no field.
    fn gap(&self, item: &Item, index: usize) -> u64 {
        let next = item.fields.get(index + 1).map_or(item.size, |next| next.field.offset);
        let field = &item.fields[index].field;
        next.saturating_sub(field.offset.saturating_add(self.items.layout(&field.shape).0))
    }

    /// The names of a function's parameters. They start in lower case, since a pattern that names a
    /// constant such as `None`, or a marker, would match it.
    fn parameters(&self, fields: &[RustField]) -> Vec<String> {
        let mut names = Names::default();
        self.forms.iter().for_each(|form| names.reserve(&form.marker));
        fields.iter().map(|field| names.take(&snake_case(&field.member.name))).collect()
    }

    fn write_struct(
        &self,
        text: &mut String,
        scope: &Scope,
        header: &Header,
        item: &Item,
        fields: &[RustField],
        align: Option<&Type>,
    ) {
        let Header { name, generics, applied } = header;
        let mut names = Names::default();
        fields.iter().for_each(|field| names.reserve(&field.member.name));
        let (mut declared, mut parameters, mut values) = (String::new(), Vec::new(), String::new());
        let mut hide = |declared: &mut String, values: &mut String, word, hidden: &Type| {
            let name = names.take(word);
            put!(declared, "    #[doc(hidden)]\n    pub {name}: {},", scope.show(hidden));
            put!(values, "            {name}: {TYPED}::Plain::ZERO,");
        };
        if let Some(align) = align {
            hide(&mut declared, &mut values, "_align", align);
        }
        for (field, parameter) in fields.iter().zip(self.parameters(fields)) {
            let (name, value) = (&field.member.name, scope.show(&field.value));
            let otherwise = format!("The field `{}`.", bare(name));
            docs(&mut declared, "    ", &field.member.field.docs.0, &otherwise);
            if field.is_unaligned {
                put!(declared, "    pub {name}: {TYPED}::Unaligned<{value}>,");
                put!(values, "            {name}: {TYPED}::Unaligned::new({parameter}),");
            } else {
                put!(declared, "    pub {name}: {value},");
                let value =
                    if *name == parameter { String::new() } else { format!(": {parameter}") };
                put!(values, "            {name}{value},");
            }
            parameters.push(format!("{parameter}: {value}"));
            if let Some(padding) = &field.padding {
                hide(&mut declared, &mut values, "_padding", padding);
            }
        }

        docs(text, "", &item.docs.0, &format!("The struct `{name}`."));
        put!(text, "#[derive(Clone, Copy, PartialEq)]");
        match align {
            Some(_) => put!(text, "#[repr(C)]\npub struct {name}<{generics}> {{"),
            None => put!(text, "#[repr(C, align({}))]\npub struct {name} {{", item.align),
        }
        put!(text, "{declared}}}\n\n{} {applied} {{", header.of_impl());
        put!(text, "    /// A value with these fields.\n    #[must_use]");
        put!(text, "    pub const fn new({}) -> Self {{", parameters.join(", "));
        put!(text, "        Self {{\n{values}        }}\n    }}\n}}\n");
        header.write_traits(text);

        put!(text, "{} ::core::fmt::Debug for {applied} {{", header.of_impl());
        put!(
            text,
            "    fn fmt(&self, out: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {{"
        );
        put!(text, "        let mut out = out.debug_struct({:?});", bare(name));
        let listed: Vec<_> = fields.iter().map(|field| bare(&field.member.name)).collect();
        for (field, label) in fields.iter().zip(&listed) {
            put!(text, "        out.field({label:?}, &self.{});", field.member.name);
        }
        put!(text, "        out.finish()\n    }}\n}}\n");
        put!(text, "{} {{", unsafe_impl(generics, "Fields", applied));
        let str = scope.primitive("str");
        put!(text, "    const NAMES: &'static [&'static {str}] = &{listed:?};\n}} }}\n");
        self.write_named(text, scope, header, fields);
    }

    /// Writes the struct behind `typed::Named`. It is in a block, so that it takes no name of the module.
    fn write_named(&self, text: &mut String, scope: &Scope, header: &Header, fields: &[RustField]) {
        let Header { name, generics, applied } = header;
        let types: Vec<_> = fields.iter().map(|field| scope.show(&field.value)).collect();
        let is_mentioned = |word: &str| {
            let mut words = types
                .iter()
                .chain([generics])
                .flat_map(|own| own.split(|c: char| !c.is_alphanumeric() && c != '_'));
            words.any(|own| own == word.replace('-', "_"))
        };
        let own = words::unique(&format!("{}Fields", bare(name)), is_mentioned).replace('-', "_");
        let (declared, named) = match fields.iter().any(|field| field.value.is_generic()) {
            true => (format!("{own}<{generics}>"), format!("{own}<{}>", scope.form)),
            false => (own.clone(), own),
        };
        put!(
            text,
            "const _: () = {{\n    /// The fields of `{name}`.\n    pub struct {declared} {{"
        );
        for (field, value) in fields.iter().zip(&types) {
            docs(
                text,
                "        ",
                &field.member.field.docs.0,
                &format!("The field `{}`.", bare(&field.member.name)),
            );
            put!(text, "        pub {}: {value},", field.member.name);
        }
        let head = header.of_impl();
        put!(text, "    }}\n\n    {head} {TYPED}::Struct for {applied} {{");
        put!(text, "        type Named = {named};\n    }}\n");
        let values: Vec<_> =
            fields.iter().map(|field| format!("_named.{}", field.member.name)).collect();
        put!(text, "    {head} ::core::convert::From<{named}> for {applied} {{");
        put!(text, "        fn from(_named: {named}) -> Self {{");
        put!(text, "            Self::new({})\n        }}\n    }}\n}};\n", values.join(", "));
    }

    /// A union is bytes, since Rust's own would leave those beyond a short member uninitialised.
    fn write_union(
        &self,
        text: &mut String,
        scope: &Scope,
        header: &Header,
        item: &Item,
        form: usize,
    ) {
        let (name, members) = (&header.name, &item.fields);
        docs(text, "", &item.docs.0, &format!("The union `{name}`."));
        put!(text, "#[derive(Clone, Copy, Debug, PartialEq, Eq)]");
        put!(text, "#[repr(C, align({}))]\npub struct {name} {{", item.align);
        put!(text, "    bytes: {TYPED}::Bytes<{}>,\n}}\n\nimpl {name} {{", item.size);
        let mut methods = Names::default();
        // A member called `clone` or `default` must not hide these.
        ["clone", "default"].into_iter().for_each(|name| methods.reserve(name));
        let wanted: Vec<_> = members.iter().map(|member| bare(&member.name)).collect();
        for (index, getter) in methods.take_all(&wanted).into_iter().enumerate() {
            let (member, word) = (&members[index], wanted[index]);
            let value = scope.show(&self.concrete(form, &member.field.shape));
            let from = methods.take(&format!("from_{word}"));
            let setter = methods.take(&format!("set_{word}"));
            put!(text, "    /// A union with this `{word}`, whose other bytes are zero.");
            put!(text, "    #[must_use]\n    pub const fn {from}(value: {value}) -> Self {{");
            put!(text, "        Self {{ bytes: {TYPED}::Bytes::new(value) }}\n    }}\n");
            docs(text, "    ", &member.field.docs.0, &format!("Reads the bytes as `{word}`."));
            put!(text, "    #[must_use]\n    pub const fn {getter}(&self) -> {value} {{");
            put!(text, "        self.bytes.read()\n    }}\n");
            put!(text, "    /// Writes `{word}`, and leaves the other bytes as they are.");
            put!(text, "    pub const fn {setter}(&mut self, value: {value}) {{");
            let end = if index + 1 < members.len() { "\n" } else { "" };
            put!(text, "        self.bytes.write(value);\n    }}{end}");
        }
        put!(text, "}}\n");
        header.write_traits(text);
    }
}

fn padding(bytes: u64) -> Type {
    Type::library("Padding", Type::Count(bytes))
}

/// An enum wraps its number, since a kernel may store a value that no enumerator has.
fn write_enum(
    text: &mut String,
    scope: &Scope,
    header: &Header,
    item: &Item,
    number: Scalar,
    values: &[(String, i128, Annotation)],
) {
    let (name, number) = (&header.name, scope.show(&Type::number(number, 1)));
    docs(text, "", &item.docs.0, &format!("The enum `{name}`."));
    put!(text, "#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]");
    put!(text, "#[repr(transparent)]\npub struct {name} {{");
    put!(text, "    /// The number, which need not be one of the constants.");
    put!(text, "    pub value: {number},\n}}\n\nimpl {name} {{");
    let wanted: Vec<_> = values.iter().map(|(name, ..)| name.as_str()).collect();
    for (constant, (_, value, comments)) in Names::default().take_all(&wanted).iter().zip(values) {
        docs(text, "    ", &comments.0, &format!("The value {value}."));
        put!(text, "    pub const {constant}: Self = Self {{ value: {value} }};");
    }
    put!(text, "}}\n");
    header.write_traits(text);
    put!(text, "impl {TYPED}::__private::Numbers for {name} {{");
    put!(text, "    const SCALAR: &'static {} = \"enum\";\n}}\n", scope.primitive("str"));
}

/// Makes the compiler prove that a type has the device's layout.
fn write_assertions(text: &mut String, applied: &str, item: &Item) {
    put!(text, "const _: () = {{");
    put!(text, "    ::core::assert!(::core::mem::size_of::<{applied}>() == {});", item.size);
    put!(text, "    ::core::assert!(::core::mem::align_of::<{applied}>() == {});", item.align);
    for Member { name, field } in item.fields.iter().filter(|_| item.kind == DefinitionKind::Struct)
    {
        let offset = field.offset;
        put!(text, "    ::core::assert!(::core::mem::offset_of!({applied}, {name}) == {offset});");
    }
    put!(text, "}};\n");
}
