//! The boxes of the structure view, and the links to assembly.

use std::sync::Arc;

use weir::analysis::assembly::{Assembly, Links};
use weir::analysis::structure::entries;
use weir::analysis::{Costs, Document};
use weir::input::Source;
use weir::ir::Op;
use weir::profile::{Parts, Profiles};

use crate::common::{data_text, op_named, read};

fn document(text: &str) -> Document {
    Document::new(read(text), &Profiles::builtin())
}

fn boxes(text: &str) -> Vec<String> {
    let document = document(text);
    let (parts, costs) = (Parts::new(&document.module, &document.meanings), Costs::new(&document));
    let line = |entry: &weir::analysis::structure::Entry| {
        let words = entry.words(&document, &parts, &costs);
        format!("{}{} {} {}", " ".repeat(entry.depth), words.kind, words.name, words.facts.join(", "))
            .trim_end()
            .to_owned()
    };
    entries(&document).iter().map(line).collect()
}

#[test]
fn mlir_loops_branches_and_accesses_are_boxes() {
    let text = "func.func @f(%m: memref<8x8xf32>, %n: index, %p: i1, %q: i1, %mask: vector<4xi1>, %z: vector<4xf32>) {
      %c0 = arith.constant 0 : index
      %c2 = arith.constant 2 : index
      %t = memref.alloca() {alignment = 16 : i64} : memref<4xf32, #gpu.address_space<private>>
      scf.parallel (%i, %j) = (%c0, %c2) to (%c2, %n) step (%c2, %c2) {
        affine.for %k = 0 to 8 {
          scf.if %p {
            %v = vector.load %m[%i, %k] : memref<8x8xf32>, vector<4xf32>
          } else {
            scf.if %q {
              vector.maskedstore %m[%i, %k], %mask, %z : memref<8x8xf32>, vector<4xi1>, vector<4xf32>
            } else {
              %s = memref.load %m[%i, %k] : memref<8x8xf32>
              memref.store %s, %m[%j, %k] : memref<8x8xf32>
              func.call @g() : () -> ()
            }
          }
        }
      }
      return
    }";
    let expected = [
        "function f",
        " allocate %t memref<4xf32, #gpu.address_space<private>>, 16 B, stack, alignment=16",
        " parallel %i ×1 %c2 to %n",
        "  for %k ×8",
        "   if %p",
        "    load %m vector<4xf32>, dense",
        "   else if %q",
        "    store %m vector<4xf32>, dense, masked",
        "   else",
        "    load %m f32, scalar",
        "    store %m f32, scalar",
        "    call g",
    ];
    assert_eq!(boxes(text), expected);
}

#[test]
fn halide_schedules_are_boxes() {
    let text = "external func f (out) {
gpu_block<CUDA> (b, 0, n + 1) {
 allocate g[uint8 * 64] in GPUShared
 produce g {
  vectorized (x, 0, 64) {
   g[x] = (uint8)1
  }
 }
 consume g {
  predicate (ramp(0, 1, 4) < x4(n))
   out[ramp(b*4, 1, 4) aligned(4, 0)] = g[ramp(0, 2, 4)] + (g[ramp(1, 1, 4)] if p)
 }
}
}";
    let expected = [
        "function f",
        " gpu b ×n + 1, device=CUDA",
        "  allocate g uint8, 64 B, size=64, GPUShared",
        "  produce g",
        "   vectorized x ×64",
        "    store g uint8, scalar",
        "  consume g",
        "   store out uint8x4, dense, aligned=[4, 0], if=ramp(0, 1, 4) < x4(n)",
        "    load g uint8x4, strided",
        "    load g uint8x4, dense, if=p",
    ];
    assert_eq!(boxes(text), expected);
}

#[test]
fn vector_accesses_to_tensors_name_the_tensor_and_only_gpu_mappings_are_gpu() {
    let text = "func.func @f(%t: tensor<8xf32>, %u: tensor<8xf32>, %padding: f32) {
      scf.forall (%i) in (2) {
        %v = vector.transfer_read %t[%i], %padding : tensor<8xf32>, vector<4xf32>
        %w = vector.transfer_write %v, %u[%i] : vector<4xf32>, tensor<8xf32>
      } {mapping = [#iree_codegen.workgroup_mapping<x>]}
      scf.forall (%j) in (4) {
      } {mapping = [#gpu.thread<x>]}
      return
    }";
    let expected = [
        "function f",
        " parallel %i ×2",
        "  load %t vector<4xf32>, dense",
        "  store %u vector<4xf32>, dense",
        " gpu %j ×4, mapping=[#gpu.thread<x>]",
    ];
    assert_eq!(boxes(text), expected);
}

fn linked(ir: &str, assembly: &str) -> (Document, Links) {
    let document = document(ir);
    let links = Links::new(Arc::new(Assembly::new(Source::new("test.s", assembly))), &document);
    (document, links)
}

fn text_of(document: &Document, links: &Links, op: Op) -> String {
    links
        .lines_of(&document.module, op)
        .into_iter()
        .flatten()
        .map(|line| links.assembly.line(line))
        .collect::<Vec<_>>()
        .join("\n")
}

#[test]
fn each_halide_loop_has_the_blocks_of_its_own_number() {
    for name in ["harris.stmt", "harris.conceptual.stmt"] {
        let (document, links) =
            linked(&data_text(&format!("formats/{name}.zst")), &data_text("formats/harris.s.zst"));
        let module = &document.module;
        let loops: Vec<Op> = module.ops().filter(|&op| module.name(op) == "halide.for").collect();
        assert_eq!(loops.len(), 44);
        for (number, &op) in (1..).zip(&loops) {
            let (text, variable) =
                (text_of(&document, &links, op), module.display(op).unwrap().split(',').next().unwrap());
            assert!(text.contains(&format!("%\"{number}_for_{variable}\"")), "{name}: loop {number}");
            let later = number + 1 + loops.iter().filter(|&&inner| module.contains(op, inner)).count();
            assert!(!text.contains(&format!("%\"{later}_for_")), "{name}: loop {number}");
        }
        assert_eq!(links.ops_at(200), [loops[2]]);
    }
}

#[test]
fn the_assembly_of_another_schedule_is_not_linked_to_loops() {
    let (document, links) =
        linked(&data_text("formats/blur.conceptual.stmt.zst"), &data_text("formats/harris.s.zst"));
    assert!(links.is_empty());
    assert_eq!(text_of(&document, &links, op_named(&document.module, "halide.for")), "");
}

#[test]
fn llvm_ir_is_linked_by_its_debug_lines_and_symbols() {
    let (document, links) =
        linked(&data_text("formats/interpreter.ll.zst"), &data_text("formats/interpreter.s.zst"));
    let module = &document.module;
    let gcd = module.ops().find(|&op| module.symbol(op) == Some("gcd")).unwrap();
    let remainder = module.descendants(gcd).find(|&op| module.name(op) == "llvm.srem").unwrap();
    let (own, whole) = (text_of(&document, &links, remainder), text_of(&document, &links, gcd));
    assert!(own.contains("idivq") && !own.contains("retq"), "{own}");
    assert!(whole.starts_with("gcd:") && whole.contains("retq") && !whole.contains("interpret:"), "{whole}");
    assert_eq!(links.ops_at(links.lines_of(module, remainder)[0].start), [remainder]);
}

#[test]
fn ptx_is_linked_though_it_names_its_files_last() {
    let ir = "tt.func @add(%x: f32) {\n%y = arith.addf %x, %x : f32 loc(\"/home/k.py\":12:9)\ntt.return loc(\"/home/k.py\":13:4)\n}";
    let ptx = ".visible .entry add(\n)\n{\n\t.loc\t1 12 9\n\tadd.f32 %f2, %f1, %f1;\n\t.loc\t1 13 4\n\tret;\n}\n\t.file\t1 \"/home/k.py\"\n";
    let (document, links) = linked(ir, ptx);
    assert_eq!(
        text_of(&document, &links, op_named(&document.module, "arith.addf")),
        "\t.loc\t1 12 9\n\tadd.f32 %f2, %f1, %f1;"
    );
}
