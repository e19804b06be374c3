//! The generated code, used as an application uses it.

use clcheck::typed::{Fields, Plain, Scalar, Vector3};
use typed_tests::kernels::{fixed, forms, names, render};
use typed_tests::session::Session;
use typed_tests::{FORMS, NAMES, RENDER};

fn pocl() -> Session {
    let mut all = Session::all().unwrap().into_iter();
    all.find(|session| session.title.starts_with("Portable")).expect("PoCL should be installed")
}

fn weigh<F: forms::Form>(session: &Session) -> f64 {
    use forms::{Body, Pair, Row, Weigh};
    let real = F::Real::from_f64;
    let body = Body::new(Vector3::new(real(1.0), real(2.0), real(3.0)), real(5.0), 1);
    let pair = session.buffer(&[Pair::<F>::new(2, [Body::default(), body])]).unwrap();
    let mut row = Row::<F>::new(F::Index::from_f64(1.0), F::Weights::ZERO);
    *row.weights.as_mut().last_mut().unwrap() = real(7.0);
    let sum = session.buffer(&[real(0.0)]).unwrap();
    session.launch::<F>(&FORMS, Weigh { pair: &pair, row, scale: real(2.0), sum: &sum }).unwrap();
    session.read(&sum).unwrap()[0].to_f64()
}

#[test]
fn one_function_serves_every_form() {
    let session = pocl();
    assert_eq!(weigh::<forms::NarrowDouble>(&session), 73.0);
    assert_eq!(weigh::<forms::NarrowSingle>(&session), 73.0);
    assert_eq!(weigh::<forms::WideDouble>(&session), 73.0);
    assert_eq!(weigh::<forms::WideSingle>(&session), 73.0);
}

#[test]
fn a_choice_is_made_only_of_one_form_of_its_own_program() {
    let wide = FORMS.instance("wide").unwrap();
    let single = wide.variant("single").unwrap();
    assert_eq!(forms::Choice::of(single), Some(forms::Choice::WideSingle));
    assert_eq!(forms::Choice::of(wide), None);
    assert_eq!(forms::Choice::of(&FORMS), None);
    assert_eq!(render::Choice::of(single), None);
    assert_eq!(render::Choice::of(RENDER.variant("f32").unwrap()), Some(render::Choice::F32));
}

#[test]
fn what_only_some_forms_have_is_in_their_modules() {
    let session = pocl();
    let extra = session.buffer(&[forms::narrow_single::Extra::new(0)]).unwrap();
    session.launch(&FORMS, forms::narrow_single::OnlyNarrow { extra: &extra }).unwrap();
    assert_eq!(session.read(&extra).unwrap()[0].narrow, 1);
    assert_eq!(forms::wide_double::Extra::NAMES, ["wide", "wider"]);

    let holder = forms::wide_single::Holder::new(forms::wide_single::Pun::from_real(1.0));
    assert_eq!(holder.pun.bits(), 0x3f80_0000);
    assert_eq!(forms::wide_double::Packed::new(1, 2.5).value.get(), 2.5);
}

#[test]
fn programs_share_their_structs() {
    fn mass<F: render::Form>(pair: &render::Pair<F>) -> F::Real {
        pair.bodies[0].mass
    }
    let cell: forms::Cell = fixed::Cell::new(1, 2);
    assert_eq!(cell, render::Cell { x: 1, y: 2 });
    let body: render::f32::Body = fixed::Body::new(Vector3::default(), 4.0, 0);
    assert_eq!(mass::<render::F32>(&forms::Pair::new(1, [body; 2])), 4.0);
}

#[test]
fn a_buffer_serves_another_form_with_the_same_layout() {
    use forms::{narrow_single, wide_single};
    clcheck::assert_layout!(wide_single::Body, narrow_single::Body { at, mass, flag });
    let session = pocl();
    let body = session.buffer(&[wide_single::Body::new(Vector3::default(), 4.0, 0)]).unwrap();
    let shade = render::f32::Shade { body: clcheck::typed::mirrored(&body), by: 2.0 };
    session.launch(&RENDER, shade).unwrap();
    assert_eq!(session.read(&body).unwrap()[0].mass, 8.0);
}

#[test]
fn hard_names_reach_the_kernel() {
    let session = pocl();
    let option = names::Other { r#type: 1, Self_: 20, größe: 300, ..names::Tag::default() };
    let out = session.buffer(&[0]).unwrap();
    let (sink, s) = (names::value::r#fn, names::S::new(4000.0));
    let arguments = names::StepArgs { r#type: option, self_: &out, sink, s };
    session.launch::<names::Only_2>(&NAMES, arguments).unwrap();
    assert_eq!(session.read(&out).unwrap(), [4319]);
}

#[test]
fn anonymous_members_can_be_used() {
    let mut nested = names::Nested { b: 2, state: names::Nested_state::ON, ..Default::default() };
    nested.anonymous.set_whole(0x0003_0003);
    assert_eq!(nested.anonymous.anonymous().high, 3);
    assert_eq!(std::mem::offset_of!(names::Nested, b), 16);
    assert_eq!(format!("{:?}", nested.pair), "Nested_pair { u: 0.0, v: 0.0 }");
}

#[test]
fn debug_leaves_out_padding() {
    let text = format!("{:?}", names::str::new(1, names::u32::new(2)));
    assert_eq!(text, "str { first: 1, second: u32 { value: 2 } }");
}
