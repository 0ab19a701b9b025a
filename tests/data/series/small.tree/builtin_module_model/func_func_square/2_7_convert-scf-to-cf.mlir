// -----// IR Dump After SCFToControlFlowPass (convert-scf-to-cf) //----- //
func.func private @square(%arg0: memref<4x8xf32>) -> memref<4x8xf32> {
  %c8 = arith.constant 8 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c0 = arith.constant 0 : index
  %alloc = memref.alloc() {alignment = 64 : i64} : memref<4x8xf32>
  cf.br ^bb1(%c0 : index)
^bb1(%0: index):  // 2 preds: ^bb0, ^bb5
  %1 = arith.cmpi slt, %0, %c4 : index
  cf.cond_br %1, ^bb2, ^bb6
^bb2:  // pred: ^bb1
  cf.br ^bb3(%c0 : index)
^bb3(%2: index):  // 2 preds: ^bb2, ^bb4
  %3 = arith.cmpi slt, %2, %c8 : index
  cf.cond_br %3, ^bb4, ^bb5
^bb4:  // pred: ^bb3
  %4 = memref.load %arg0[%0, %2] : memref<4x8xf32>
  %5 = arith.mulf %4, %4 : f32
  memref.store %5, %alloc[%0, %2] : memref<4x8xf32>
  %6 = arith.addi %2, %c1 : index
  cf.br ^bb3(%6 : index)
^bb5:  // pred: ^bb3
  %7 = arith.addi %0, %c1 : index
  cf.br ^bb1(%7 : index)
^bb6:  // pred: ^bb1
  return %alloc : memref<4x8xf32>
}

