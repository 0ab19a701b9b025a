// Ops as Triton 3.9 prints them.
#blocked = #ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#shared = #ttg.nvmma_shared<{swizzlingByteWidth = 128, transposed = false, elementBitWidth = 16}>
#smem = #ttg.shared_memory
tt.func public @kernel(%p: tensor<16x32x!tt.ptr<f16>, #blocked>, %q: tensor<32x8x!tt.ptr<f16>>, %o: tensor<16x8x!tt.ptr<f32>>, %mask: tensor<16x8xi1>, %sum: tensor<16x8xf32>, %scalar: !tt.ptr<i64>, %block: !tt.ptr<tensor<4x4xf32>>) {
  %a = tt.load %p : tensor<16x32x!tt.ptr<f16>, #blocked>  // cost: 0 1024
  %b = tt.load %q : tensor<32x8x!tt.ptr<f16>>  // cost: 0 512
  %0 = tt.load %o, %mask, %sum : tensor<16x8x!tt.ptr<f32>>  // cost: 0 ≤512
  %1 = tt.load %scalar : !tt.ptr<i64>  // cost: 0 8
  %2 = tt.load %block : !tt.ptr<tensor<4x4xf32>>  // cost: 0 64
  %c = tt.dot %a, %b, %sum, inputPrecision = tf32 : tensor<16x32xf16> * tensor<32x8xf16> -> tensor<16x8xf32>  // cost: 8192 0
  %tile = ttg.local_alloc : () -> !ttg.memdesc<32x8xf16, #shared, #smem, mutable>  // cost: 0 0
  %token = ttg.async_copy_global_to_local %q, %tile : tensor<32x8x!tt.ptr<f16>> -> <32x8xf16, #shared, #smem, mutable>  // cost: 0 512
  %d = ttng.warp_group_dot %a, %tile, %c {isAsync = true} : tensor<16x32xf16> * !ttg.memdesc<32x8xf16, #shared, #smem, mutable> -> tensor<16x8xf32>  // cost: 8192 0
  %3 = ttng.async_tma_gather %tile : tensor<16x8xf32>  // cost: ? ?
  tt.store %o, %d : tensor<16x8x!tt.ptr<f32>>  // cost: 0 512
  tt.store %o, %0, %mask : tensor<16x8x!tt.ptr<f32>>  // cost: 0 ≤512
  tt.return
}
tt.func private @helper(%x: tensor<16xf32>) -> tensor<16xf32> {
  %0 = math.exp %x : tensor<16xf32>  // cost: 16 0
  tt.return %0 : tensor<16xf32>
}
