// -----// IR Dump After ConvertLinalgToLoopsPass (convert-linalg-to-loops) //----- //
func.func @main(%arg0: memref<4x8xf32>, %arg1: memref<8x8xf32>) -> memref<4x8xf32> {
  %c8 = arith.constant 8 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c0 = arith.constant 0 : index
  %cst = arith.constant 0.000000e+00 : f32
  %alloc = memref.alloc() {alignment = 64 : i64} : memref<4x8xf32>
  scf.for %arg2 = %c0 to %c4 step %c1 {
    scf.for %arg3 = %c0 to %c8 step %c1 {
      memref.store %cst, %alloc[%arg2, %arg3] : memref<4x8xf32>
    }
  }
  scf.for %arg2 = %c0 to %c4 step %c1 {
    scf.for %arg3 = %c0 to %c8 step %c1 {
      scf.for %arg4 = %c0 to %c8 step %c1 {
        %1 = memref.load %arg0[%arg2, %arg4] : memref<4x8xf32>
        %2 = memref.load %arg1[%arg4, %arg3] : memref<8x8xf32>
        %3 = memref.load %alloc[%arg2, %arg3] : memref<4x8xf32>
        %4 = arith.mulf %1, %2 : f32
        %5 = arith.addf %3, %4 : f32
        memref.store %5, %alloc[%arg2, %arg3] : memref<4x8xf32>
      }
    }
  }
  %alloc_0 = memref.alloc() {alignment = 64 : i64} : memref<4x8xf32>
  scf.for %arg2 = %c0 to %c4 step %c1 {
    scf.for %arg3 = %c0 to %c8 step %c1 {
      %1 = memref.load %alloc[%arg2, %arg3] : memref<4x8xf32>
      %2 = math.exp %1 : f32
      %3 = arith.addf %2, %2 : f32
      memref.store %3, %alloc_0[%arg2, %arg3] : memref<4x8xf32>
    }
  }
  %0 = call @square(%alloc_0) : (memref<4x8xf32>) -> memref<4x8xf32>
  return %0 : memref<4x8xf32>
}

