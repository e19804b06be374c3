use std::collections::HashSet;

use clcheck_program::options::{self, OptionKind};

use super::*;
use crate::types::basic::Scalar;

fn overloads(name: &str) -> &'static [Overload] {
    match lookup(name).map(|builtin| builtin.meaning) {
        Some(Meaning::Function(family)) => family.overloads(),
        _ => &[],
    }
}

fn signatures(name: &str) -> Vec<String> {
    overloads(name).iter().map(Overload::to_string).collect()
}

/// The ids of the rules of one overload, which must exist.
fn rules_of(name: &str, signature: &str) -> Vec<&'static str> {
    let found = overloads(name).iter().find(|overload| overload.to_string() == signature);
    let overload = found.unwrap_or_else(|| panic!("`{name}` has no overload {signature}"));
    overload.rules.iter().map(|rule| rule.rule().id).collect()
}

#[test]
fn every_function_has_overloads_and_no_two_take_the_same() {
    for name in names() {
        if let Meaning::Function(family) = lookup(name).expect(name).meaning {
            assert!(!family.overloads().is_empty(), "{name}");
            let mut seen = HashSet::new();
            for overload in family.overloads() {
                let key: Vec<_> = overload.parameters.iter().map(|p| (p.ty, p.pointee)).collect();
                assert!(seen.insert(key), "{name} has {overload} twice");
                let distinct: HashSet<_> = overload.rules.iter().collect();
                assert_eq!(distinct.len(), overload.rules.len(), "{name}: {overload}");
            }
        }
    }
}

#[test]
fn every_rule_with_needs_covers_something() {
    let mut used: HashSet<RuleId> = table().syntax.iter().copied().collect();
    for row in options::TABLE {
        if let OptionKind::Needs(id) = options::parse(row.name)[0].kind {
            used.insert(RuleId(rules().iter().position(|rule| rule.id == id).unwrap() as u16));
        }
    }
    for name in names() {
        used.extend(lookup(name).unwrap().rules);
        used.extend(overloads(name).iter().flat_map(|overload| &overload.rules));
    }
    for (index, rule) in rules().iter().enumerate() {
        assert!(used.contains(&RuleId(index as u16)), "{}", rule.id);
    }
    assert!(!table().syntax.contains(&RuleId::CORE));
    assert!(RuleId::CORE.rule().needs.is_empty());
}

#[test]
fn signatures_expand_over_their_variables() {
    let cross = ["float3", "float4", "double3", "double4", "half3", "half4"];
    assert_eq!(signatures("cross"), cross.map(|ty| format!("{ty} ({ty}, {ty})")));
    assert_eq!(signatures("get_work_dim"), ["uint ()"]);
    assert_eq!(overloads("min").len(), 11 * 6 + 11 * 5);
    assert_eq!(overloads("vload4").len(), 11 * 5);
    assert_eq!(rules_of("isnan", "int (double)"), ["fp64"]);
    assert_eq!(rules_of("isnan", "long2 (double2)"), ["fp64", "int64"]);
    assert_eq!(rules_of("shuffle", "float2 (float8, uint2)"), ["language-1.1"]);
}

#[test]
fn a_pointer_to_half_needs_fp16_only_where_it_gives_half_values() {
    assert!(rules_of("vstore_half4_rtz", "void (float4, size_t, local half*)").is_empty());
    assert_eq!(rules_of("vload_half", "float (size_t, const generic half*)"), ["generic"]);
    assert_eq!(rules_of("vload4", "half4 (size_t, const global half*)"), ["fp16"]);
}

#[test]
fn call_rows_choose_overloads() {
    assert!(rules_of("clamp", "float (float, float, float)").is_empty());
    assert_eq!(rules_of("clamp", "int2 (int2, int, int)"), ["integer-clamp"]);
    assert_eq!(rules_of("atom_inc", "int (volatile local int*)"), ["atomic-local-base"]);
    assert_eq!(
        rules_of("write_imagei", "void (write_only image3d_t, int4, int4)"),
        ["images", "image-3d-write"]
    );
    assert_eq!(
        rules_of(
            "atomic_fetch_add_explicit",
            "float (volatile generic atomic_float*, float, uint)"
        ),
        [
            "atomics-2.0",
            "generic",
            "atomic-implicit-scope",
            "atomic-fp32-global-add",
            "atomic-fp32-local-add"
        ]
    );
}

#[test]
fn conversions_follow_from_their_names() {
    assert_eq!(overloads("convert_int4_sat_rte").len(), 11);
    assert_eq!(rules_of("convert_half2_rtz", "half2 (ulong2)"), ["fp16", "int64"]);
    for name in ["convert_float_sat", "convert_int5", "convert_int_rte_sat", "as_bool", "int1"] {
        assert!(lookup(name).is_none(), "{name}");
    }
    let reinterpreted = lookup("as_intptr_t").unwrap().meaning;
    assert!(matches!(reinterpreted, Meaning::Reinterpret(Basic::Number(Scalar::PtrDiff, 1))));
}

#[test]
fn needs_and_constants_are_read() {
    let needs = &syntax_rule(Syntax::Double).rule().needs;
    let read: Vec<_> = needs[0].iter().map(|way| (way.capability, way.opt_in)).collect();
    assert_eq!(read, [(Some("cl_khr_fp64"), false), (Some("cl_amd_fp64"), true)]);
    let sub_groups = lookup("sub_group_all").unwrap().rules[0].rule().needs[0][1];
    assert_eq!(sub_groups.language, Version::V3_0);
    assert_eq!(sub_groups.capability, Some("__opencl_c_subgroups"));
    assert_eq!(constant_value("CLK_FILTER_LINEAR"), Some(0x20));
    assert_eq!(standard_macro("DBL_MAX", Version::V1_2), Some(Some("cl_khr_fp64")));
    assert_eq!(standard_macro("MAX_WORK_DIM", Version::V1_2), None);
}
