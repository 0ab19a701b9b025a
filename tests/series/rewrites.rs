//! The origins that the matcher finds for the ops of a rewrite: one small case for each rule.

use weir::analysis::Document;
use weir::matching::Side;

use crate::{document, matched};

/// A function whose `body` starts at line 1, so that line numbers are those of `body`.
fn read_function(body: &str) -> Document {
    document(&format!("func.func @f(%x: tensor<8xf32>, %m: memref<2x4xf32>, %i: index) {{ {body}\n}}"))
}

/// Asserts that the last op on each line of `after` comes from the ops on the given lines of `before`.
#[track_caller]
fn assert_origins(before: &[&str], after: &[(&str, &[u32])]) {
    let after_lines: Vec<_> = after.iter().map(|&(line, _)| line).collect();
    let (old, new) = (read_function(&before.join("\n")), read_function(&after_lines.join("\n")));
    let correspondence = matched(&old, &new);
    let mut actual: Vec<_> = after_lines.iter().map(|&line| (line, Vec::new())).collect();
    for op in new.module.ops() {
        let origins = correspondence.pairs_of(Side::After, op).flat_map(|pair| &pair.before);
        actual[new.module.line(op) as usize - 1].1 = origins.map(|&origin| old.module.line(origin)).collect();
    }
    let expected: Vec<_> = after.iter().map(|&(line, origins)| (line, origins.to_vec())).collect();
    assert_eq!(actual, expected);
}

#[test]
fn a_launch_is_matched_through_the_symbol_that_it_refers_to() {
    assert_origins(
        &["t.launch @first", "t.launch @second"],
        &[
            ("%d0 = u.device %i : !u.device", &[2]),
            ("%k0 = u.lookup %d0, @second : !u.kernel", &[2]),
            ("u.submit %k0", &[2]),
            ("%d1 = u.device %i : !u.device", &[1]),
            ("%k1 = u.lookup %d1, @first : !u.kernel", &[1]),
            ("u.submit %k1", &[1]),
        ],
    );
}

#[test]
fn a_retyped_variant_comes_from_the_op_whose_users_it_took() {
    assert_origins(
        &["%a = t.binding %i : !t.handle", "%b = t.read %a : tensor<8xf32>", "t.use %b"],
        &[
            ("%v = t.binding %i : memref<8xf32>", &[1]),
            ("%a = t.binding %i : !t.handle", &[1]),
            ("%b = u.read %v : tensor<8xf32>", &[2]),
            ("t.use %b", &[3]),
        ],
    );
}

#[test]
fn an_annotation_comes_from_the_op_that_it_follows() {
    assert_origins(
        &["%a = t.buffer : memref<8xf32>", "t.use %a"],
        &[
            ("%a = t.buffer : memref<8xf32>", &[1]),
            ("%b = memref.assume_alignment %a, 64 : memref<8xf32>", &[1]),
            ("t.use %b", &[2]),
        ],
    );
}

#[test]
fn a_reshape_between_unchanged_ops_is_no_annotation() {
    assert_origins(
        &["%a = t.buffer : memref<8xf32>", "t.use %a"],
        &[
            ("%a = t.buffer : memref<8xf32>", &[1]),
            ("%b = memref.cast %a : memref<8xf32> to memref<?xf32>", &[]),
            ("t.use %b", &[2]),
        ],
    );
}

#[test]
fn the_rows_of_an_unrolled_load_come_from_the_load() {
    assert_origins(
        &[
            "%v = vector.transfer_read %m[%i, %i] : memref<2x4xf32>, vector<2x4xf32>",
            "%a = vector.extract %v[0] : vector<4xf32> from vector<2x4xf32>",
            "%b = vector.extract %v[1] : vector<4xf32> from vector<2x4xf32>",
            "t.use %a, %b",
        ],
        &[
            ("%one = arith.constant 1 : index", &[1]),
            ("%a = vector.load %m[%i, %i] : memref<2x4xf32>, vector<4xf32>", &[1]),
            ("%b = vector.load %m[%one, %i] : memref<2x4xf32>, vector<4xf32>", &[1]),
            ("t.use %a, %b", &[4]),
        ],
    );
}

#[test]
fn a_removed_op_does_not_match_a_similar_one_outside_its_loop() {
    assert_origins(
        &["%r = t.loop -> index {", "%a = t.pick %x [0] : tensor<4xf32>", "t.stay %i", "}", "t.end"],
        &[
            ("%r = t.loop -> index {", &[1]),
            ("t.stay %i", &[3]),
            ("}", &[]),
            ("%a = t.pick %m [1] : tensor<4xf32>", &[]),
            ("t.end", &[5]),
        ],
    );
}

#[test]
fn a_size_and_a_check_come_from_the_op_that_they_precede() {
    assert_origins(
        &["%a = t.import %x : tensor<8xf32>", "%b = t.scale %a : tensor<8xf32>", "t.use %b"],
        &[
            ("u.assert %x", &[1]),
            ("%size = stream.tensor.sizeof tensor<8xf32> : index", &[1]),
            ("%a = u.import %x, %size : tensor<8xf32>", &[1]),
            ("%b = u.scale %a, %size : tensor<8xf32>", &[2]),
            ("t.use %b", &[3]),
        ],
    );
}

#[test]
fn the_slices_of_a_tile_loop_come_from_its_root_op() {
    assert_origins(
        &[
            "%a = linalg.matvec ins(%x, %x) -> tensor<8xf32>",
            "%b = linalg.exp ins(%a) -> tensor<8xf32>",
            "t.use %b",
        ],
        &[
            ("%r = scf.forall (%j) in (2) shared_outs(%out = %x) -> (tensor<8xf32>) {", &[1]),
            ("%a = linalg.matvec ins(%x, %x) -> tensor<4xf32>", &[1]),
            ("%s = tensor.extract_slice %out[%j] [4] [1] : tensor<8xf32> to tensor<4xf32>", &[1]),
            ("%b = linalg.exp ins(%a) outs(%s) -> tensor<4xf32>", &[2]),
            ("scf.forall.in_parallel {", &[1]),
            (
                "tensor.parallel_insert_slice %b into %out[%j] [4] [1] : tensor<4xf32> into tensor<8xf32>",
                &[1],
            ),
            ("}", &[]),
            ("}", &[]),
            ("t.use %r", &[3]),
        ],
    );
}

#[test]
fn the_ops_of_an_added_region_come_from_its_owner() {
    assert_origins(
        &["%r = flow.dispatch.workgroups -> index {", "t.work %x", "}"],
        &[
            ("%r = flow.dispatch.workgroups -> index {", &[1]),
            ("t.work %x", &[2]),
            ("} count() -> index {", &[]),
            ("%n = t.count : index", &[1]),
            ("}", &[]),
        ],
    );
}

#[test]
fn a_schedule_of_launches_comes_from_all_of_them() {
    assert_origins(
        &[
            "%a = t.launch @first(%x) : tensor<8xf32>",
            "%b = t.launch @second(%a) : tensor<8xf32>",
            "t.use %b",
        ],
        &[
            ("%token = t.execute -> !t.token {", &[1, 2]),
            ("%a = t.launch @first(%x) : tensor<8xf32>", &[1]),
            ("%b = t.launch @second(%a) : tensor<8xf32>", &[2]),
            ("}", &[]),
            ("%r = t.await %token : tensor<8xf32>", &[1, 2]),
            ("t.use %r", &[3]),
        ],
    );
}

#[test]
fn an_op_after_a_rewritten_region_continues_its_owner() {
    assert_origins(
        &["%r = t.execute -> !t.token {", "t.work %x", "}", "t.end"],
        &[
            ("%commands = u.execute -> !u.commands {", &[1]),
            ("%unused = u.begin : !u.state", &[1]),
            ("t.work %x", &[2]),
            ("}", &[]),
            ("u.submit %commands", &[1]),
            ("t.end", &[4]),
        ],
    );
}

#[test]
fn a_type_that_wraps_a_tensor_has_its_shape() {
    assert_origins(
        &[
            "%a = t.binding : !t.handle<readonly:tensor<8xf32>>",
            "%b = t.binding : !t.handle<readonly:tensor<4xf32>>",
            "t.end",
        ],
        &[("%a = t.binding : memref<8xf32>", &[1]), ("t.end", &[3])],
    );
}

#[test]
fn a_removed_region_op_does_not_match_an_op_inside_its_replacement() {
    assert_origins(
        &["%r = t.region -> tensor<8xf32> {", "%a = t.work %x : tensor<2xf32>", "}", "t.use %r"],
        &[
            ("%r = u.kernel -> !u.result {", &[1]),
            ("%l = t.region %x : tensor<8xf32>", &[1]),
            ("%a = t.work %x : tensor<2xf32>", &[2]),
            ("}", &[]),
            ("t.use %r", &[4]),
        ],
    );
}

#[test]
fn a_region_matches_the_op_that_held_all_of_its_contents() {
    assert_origins(
        &[
            "%r = t.execute -> !t.token {",
            "%c = t.concurrent -> index {",
            "t.first %x",
            "}",
            "t.second %x",
            "}",
        ],
        &[("%r = u.record -> !u.commands {", &[1]), ("t.first %x", &[3]), ("t.second %x", &[5]), ("}", &[])],
    );
}

#[test]
fn an_effect_matches_the_effect_in_its_position_that_takes_its_operand() {
    assert_origins(
        &["t.begin", "%c = arith.constant 0 : i8", "t.clear %c", "t.end %c"],
        &[
            ("t.begin", &[1]),
            ("%c = arith.constant 0 : i8", &[2]),
            ("u.barrier %i", &[]),
            ("u.memset %c", &[3]),
            ("t.end %c", &[4]),
        ],
    );
}

#[test]
fn an_initial_value_does_not_become_a_read_of_other_data() {
    assert_origins(
        &["%e = tensor.empty() : tensor<8xf32>", "%r = t.scale %x, %e : tensor<8xf32>", "t.use %r"],
        &[
            ("%v = u.read %x : vector<8xf32>", &[2]),
            ("%r = u.scale %v : tensor<8xf32>", &[2]),
            ("t.use %r", &[3]),
        ],
    );
}

#[test]
fn of_two_equal_candidates_the_one_with_the_same_fan_out_is_matched() {
    assert_origins(
        &[
            "%a = t.add %x {n = 1} : f32",
            "%b = t.add %x {n = 2} : f32",
            "t.first %a",
            "t.second %a",
            "t.third %b",
        ],
        &[("%a = t.add %x {n = 3} : f32", &[1]), ("u.p %a", &[3]), ("u.q %a", &[4])],
    );
}

#[test]
fn a_converted_kernel_is_divided_where_values_cross_between_ops() {
    assert_origins(
        &[
            "%j = arith.addi %i, %i : index",
            "%a = memref.load %m[%i, %j] : memref<2x4xf32>",
            "%b = memref.load %m[%j, %i] : memref<2x4xf32>",
            "%v = vector.broadcast %a : f32 to vector<2xf32>",
            "%p = arith.mulf %v, %v : vector<2xf32>",
            "%q = arith.mulf %p, %v : vector<2xf32>",
            "%r = vector.reduction <add>, %q, %b : vector<2xf32> into f32",
            "memref.store %r, %m[%i, %j] : memref<2x4xf32>",
            "return",
        ],
        &[
            ("%j = llvm.add %i, %i : i64", &[1]),
            ("%a0 = llvm.add %i, %j : i64", &[2]),
            ("%a1 = llvm.getelementptr %m[%a0] : (!llvm.ptr, i64) -> !llvm.ptr, f32", &[2]),
            ("%a = llvm.load %a1 : !llvm.ptr -> f32", &[2]),
            ("%b0 = llvm.add %j, %i : i64", &[3]),
            ("%b1 = llvm.getelementptr %m[%b0] : (!llvm.ptr, i64) -> !llvm.ptr, f32", &[3]),
            ("%b = llvm.load %b1 : !llvm.ptr -> f32", &[3]),
            ("%p0 = llvm.fmul %a, %a : f32", &[5]),
            ("%p1 = llvm.fmul %a, %a : f32", &[5]),
            ("%q0 = llvm.fmul %p0, %a : f32", &[6]),
            ("%q1 = llvm.fmul %p1, %a : f32", &[6]),
            ("%r = llvm.intr.vector.reduce.fadd(%b, %q0, %q1) : f32", &[7]),
            ("%s0 = llvm.add %i, %j : i64", &[8]),
            ("%s1 = llvm.getelementptr %m[%s0] : (!llvm.ptr, i64) -> !llvm.ptr, f32", &[8]),
            ("llvm.store %r, %s1 : f32, !llvm.ptr", &[8]),
            ("llvm.return", &[9]),
        ],
    );
}

#[test]
fn an_op_that_is_converted_row_by_row_ends_with_its_last_insertion() {
    let op_names = ["negf", "addf", "mulf", "subf", "divf", "addf", "mulf", "negf"];
    let mut before = vec!["%v0 = t.source : vector<3x4xf32>".to_owned()];
    let mut after = vec![("%v0 = u.source : !llvm.array<3 x vector<4xf32>>".to_owned(), [1])];
    for (step, name) in (1..).zip(op_names) {
        let input = format!("%v{}", step - 1);
        before.push(format!("%v{step} = arith.{name} {input} : vector<3x4xf32>"));
        let mut array = input.clone();
        for row in 0..3 {
            let result = if row == 2 { format!("%v{step}") } else { format!("%a{step}_{row}") };
            let lines = [
                format!("%e{step}_{row} = llvm.extractvalue {input}[{row}]"),
                format!("%r{step}_{row} = llvm.f{} %e{step}_{row} : vector<4xf32>", &name[..3]),
                format!("{result} = llvm.insertvalue %r{step}_{row}, {array}[{row}]"),
            ];
            after.extend(lines.map(|line| (line, [step + 1])));
            array = result;
        }
    }
    before.push("return".to_owned());
    after.push(("llvm.return".to_owned(), [10]));
    let before: Vec<_> = before.iter().map(String::as_str).collect();
    let after: Vec<_> = after.iter().map(|(line, origins)| (line.as_str(), &origins[..])).collect();
    assert_origins(&before, &after);
}
