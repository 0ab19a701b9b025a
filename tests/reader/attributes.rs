//! Attributes, shapes and constants, read on demand.

use weir::ir::Shape;

use crate::common::{op_named, read};

#[track_caller]
fn check(op: &str, expected: &[(&str, &str)]) {
    let module = read(&format!("%a = t.a\n{op}"));
    let found: Vec<_> =
        module.attributes(op_named(&module, "t.op")).iter().map(|it| (it.key, it.value)).collect();
    assert_eq!(found, expected);
}

#[test]
fn dictionaries_and_properties() {
    check(
        r#""t.op"(%a) <{size = array<i64: 1, 2>}> ({ t.inner {no = 1} }) {unit, empty = [], "a b" = 1 : i8} : (none) -> ()"#,
        &[("size", "array<i64: 1, 2>"), ("unit", ""), ("empty", "[]"), ("a b", "1 : i8")],
    );
}

#[test]
fn custom_keys_and_clauses() {
    check(
        "%0 = t.op %a, dims = [2] x [0], axis = -1 fastmath<fast> ins(%a : T) : (tensor<1xf32>) -> f32",
        &[("dims", "[2] x [0]"), ("axis", "-1"), ("fastmath", "fast"), ("ins", "%a : T")],
    );
    check(
        "%0 = t.op(%a) applies t.add across dimensions = [1] : f32",
        &[("applies", "t.add"), ("dimensions", "[1]")],
    );
}

#[test]
fn values_without_a_key_get_the_usual_one() {
    check("%0 = t.op dense<[1, 2]> : tensor<2xi8>", &[("value", "dense<[1, 2]>")]);
    check("%0 = t.op slt, %a, %a : i32", &[("predicate", "slt")]);
    check("%0 = t.op @a::@b(%a) : (i1) -> i1", &[("callee", "@a::@b")]);
    check("t.op private @g : i32 = -4", &[("sym_visibility", "private"), ("sym_name", "g"), ("value", "-4")]);
}

#[test]
fn shapes() {
    for (ty, dims, element, bytes) in [
        ("tensor<2x3xbf16>", &[Some(2), Some(3)][..], "bf16", Some(12)),
        ("tensor<complex<f32>>", &[], "complex<f32>", Some(8)),
        ("memref<0x?xindex, strided<[4, 1]>>", &[Some(0), None], "index", None),
        ("vector<[4]xi1>", &[None], "i1", None),
        ("tensor<*xf32>", &[], "f32", None),
        ("tensor<4x!q.type<i8, 2>, #unknown.encoding>", &[Some(4)], "!q.type<i8, 2>", None),
        ("!torch.vtensor<[1,?],f32>", &[Some(1), None], "f32", None),
    ] {
        let shape = Shape::parse(ty).unwrap();
        assert_eq!((&shape.dims[..], shape.element, shape.byte_size()), (dims, element, bytes), "{ty}");
    }
    assert_eq!([Shape::parse("f32"), Shape::parse("!stream.resource<external>")], [None, None]);
}

#[test]
fn constants_show_their_first_values() {
    let blob = format!("dense<\"0x0000803F000000C0{}\">", "00".repeat(4 * 998));
    for (value, ty, shown, bytes) in [
        ("dense<9.99999997E-7>", "tensor<4xf32>", "1e-6", 16),
        ("0x49800000", "f32", "1048576.0", 4),
        ("0.99999994", "f64", "0.99999994", 8),
        ("dense<0xFF800000>", "tensor<f32>", "-inf", 4),
        ("dense<[[1, -2], [3, 4]]>", "tensor<2x2xi8>", "[1, -2, 3, 4]", 4),
        ("dense<\"0x003C00C0\">", "tensor<2xf16>", "[1.0, -2.0]", 4),
        ("dense<\"0xFF01\"> : tensor<2xi8>", "", "[-1, 1]", 2),
        (&blob, "tensor<1000xf32>", "[1.0, -2.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, …]", 4000),
        ("dense_resource<weights>", "tensor<8xf64>", "[…]", 64),
        ("7 : index", "", "7", 8),
    ] {
        let module = read(&format!("%0 = t.a{}{ty}", if ty.is_empty() { "" } else { " : " }));
        let constant = module.parse_constant(op_named(&module, "t.a"), value).unwrap();
        assert_eq!((constant.to_string().as_str(), constant.byte_size), (shown, Some(bytes)));
    }
}
