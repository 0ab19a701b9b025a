// -----// IR Dump After ConvertLinalgToLoopsPass (convert-linalg-to-loops) //----- //
func.func private @square(%arg0: memref<4x8xf32>) -> memref<4x8xf32> {
  %c8 = arith.constant 8 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c0 = arith.constant 0 : index
  %alloc = memref.alloc() {alignment = 64 : i64} : memref<4x8xf32>
  scf.for %arg1 = %c0 to %c4 step %c1 {
    scf.for %arg2 = %c0 to %c8 step %c1 {
      %0 = memref.load %arg0[%arg1, %arg2] : memref<4x8xf32>
      %1 = arith.mulf %0, %0 : f32
      memref.store %1, %alloc[%arg1, %arg2] : memref<4x8xf32>
    }
  }
  return %alloc : memref<4x8xf32>
}

