// -----// IR Dump After OneShotBufferizePass (one-shot-bufferize) //----- //
#map = affine_map<(d0, d1) -> (d0, d1)>
module @model {
  func.func private @square(%arg0: memref<4x8xf32>) -> memref<4x8xf32> {
    %alloc = memref.alloc() {alignment = 64 : i64} : memref<4x8xf32>
    linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel"]} ins(%arg0 : memref<4x8xf32>) outs(%alloc : memref<4x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      %0 = arith.mulf %in, %in : f32
      linalg.yield %0 : f32
    }
    return %alloc : memref<4x8xf32>
  }
  func.func @main(%arg0: memref<4x8xf32>, %arg1: memref<8x8xf32>) -> memref<4x8xf32> {
    %cst = arith.constant 0.000000e+00 : f32
    %alloc = memref.alloc() {alignment = 64 : i64} : memref<4x8xf32>
    linalg.fill ins(%cst : f32) outs(%alloc : memref<4x8xf32>)
    linalg.matmul ins(%arg0, %arg1 : memref<4x8xf32>, memref<8x8xf32>) outs(%alloc : memref<4x8xf32>)
    %alloc_0 = memref.alloc() {alignment = 64 : i64} : memref<4x8xf32>
    linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel"]} ins(%alloc : memref<4x8xf32>) outs(%alloc_0 : memref<4x8xf32>) {
    ^bb0(%in: f32, %out: f32):
      %1 = math.exp %in : f32
      %2 = arith.addf %1, %1 : f32
      linalg.yield %2 : f32
    }
    %0 = call @square(%alloc_0) : (memref<4x8xf32>) -> memref<4x8xf32>
    return %0 : memref<4x8xf32>
  }
}


