// MLIR's own dialects. `mlir-opt` accepts this file.
func.func @vectors(%m: memref<64xf32>, %i: index, %v: vector<8xf32>, %mask: vector<8xi1>, %s: vector<[4]xf32>, %x: f32) {
  %0 = arith.addf %s, %s : vector<[4]xf32>  // cost: ≥4 0
  vector.store %s, %m[%i] : memref<64xf32>, vector<[4]xf32>  // cost: 0 ≥16
  vector.maskedstore %m[%i], %mask, %v : memref<64xf32>, vector<8xi1>, vector<8xf32>  // cost: 0 ≤32
  %1 = vector.expandload %m[%i], %mask, %v : memref<64xf32>, vector<8xi1>, vector<8xf32> into vector<8xf32>  // cost: 0 ≤32
  %2 = vector.transfer_read %m[%i], %x : memref<64xf32>, vector<8xf32>  // cost: 0 32
  %3 = vector.transfer_read %m[%i], %x, %mask : memref<64xf32>, vector<8xf32>  // cost: 0 ≤32
  vector.transfer_write %v, %m[%i] : vector<8xf32>, memref<64xf32>  // cost: 0 32
  vector.transfer_write %v, %m[%i], %mask : vector<8xf32>, memref<64xf32>  // cost: 0 ≤32
  %4 = vector.outerproduct %v, %v : vector<8xf32>, vector<8xf32>  // cost: 64 0
  %5 = vector.outerproduct %v, %v, %4 : vector<8xf32>, vector<8xf32>  // cost: 128 0
  %6 = vector.shuffle %v, %v [0, 9] : vector<8xf32>, vector<8xf32>  // cost: 0 0
  %7, %8 = math.sincos %v : vector<8xf32>  // cost: 16 0
  %9, %10 = arith.addui_extended %i, %i : index, i1  // cost: 1 0
  %11 = index.mul %i, %i  // cost: 1 0
  return
}
func.func @tensors(%a: tensor<7x8xf32>, %packed: tensor<2x2x4x4xf32>, %x: f32, %d: f64, %z: i32) {
  %0 = linalg.pack %a padding_value(%x : f32) inner_dims_pos = [0, 1] inner_tiles = [4, 4] into %packed : tensor<7x8xf32> -> tensor<2x2x4x4xf32>  // cost: 0 480
  %1 = tensor.concat dim(0) %a, %a : (tensor<7x8xf32>, tensor<7x8xf32>) -> tensor<14x8xf32>  // cost: 0 896
  %2 = bufferization.alloc_tensor() copy(%a) : tensor<7x8xf32>  // cost: 0 448
  %3 = linalg.fill_rng_2d ins(%d, %d, %z : f64, f64, i32) outs(%a : tensor<7x8xf32>) -> tensor<7x8xf32>  // cost: ? ≥448
  return
}
func.func @loops(%x: f32, %t: tensor<2x3xf32>, %u: tensor<3x2xf32>) {
  %c0 = arith.constant 0 : i8
  %c1 = arith.constant 1 : i8
  %c200 = arith.constant -56 : i8
  scf.for unsigned %i = %c0 to %c200 step %c1 : i8 {
    %0 = arith.addf %x, %x : f32  // cost: 200 0
  }
  "scf.for"(%c0, %c200, %c1) <{unsignedCmp}> ({
  ^bb0(%i: i8):
    %0 = arith.addf %x, %x : f32  // cost: 200 0
    scf.yield
  }) : (i8, i8, i8) -> ()
  %r = affine.for %i = 0 to 2 iter_args(%init = %u) -> tensor<3x2xf32> {
    %0 = linalg.transpose ins(%t : tensor<2x3xf32>) outs(%init : tensor<3x2xf32>) permutation = [1, 0]
    %1 = tensor.concat dim(0) %0, %0 : (tensor<3x2xf32>, tensor<3x2xf32>) -> tensor<6x2xf32>  // cost: 0 192
    affine.yield %0 : tensor<3x2xf32>
  }
  return
}
func.func @generic_branches(%x: f32) {
  %c0 = "arith.constant"() <{value = 0 : index}> : () -> index
  %c2 = "arith.constant"() <{value = 2 : index}> : () -> index
  %c9 = "arith.constant"() <{value = 9 : index}> : () -> index
  "cf.br"(%c0)[^test] : (index) -> ()
^test(%i: index):
  %more = "arith.cmpi"(%i, %c9) <{predicate = 2 : i64}> : (index, index) -> i1  // cost: 6 0
  "cf.cond_br"(%more)[^body, ^done] <{operandSegmentSizes = array<i32: 1, 0, 0>}> : (i1) -> ()
^body:
  %next = "arith.addi"(%i, %c2) : (index, index) -> index  // cost: 5 0
  "cf.br"(%next)[^test] : (index) -> ()
^done:
  "cf.br"(%c9)[^again] : (index) -> ()
^again(%j: index):
  %c_1 = "arith.constant"() <{value = -1 : index}> : () -> index
  %less = "arith.addi"(%j, %c_1) : (index, index) -> index  // cost: 7 0
  %stop = "arith.cmpi"(%less, %c2) <{predicate = 0 : i64}> : (index, index) -> i1
  "cf.cond_br"(%stop, %c0, %less)[^exit, ^again] <{operandSegmentSizes = array<i32: 1, 1, 1>}> : (i1, index, index) -> ()
^exit(%unused: index):
  return
}
func.func @tosa(%a: tensor<1x8x8x4xf32>, %w: tensor<6x3x3x4xf32>, %b: tensor<6xf32>, %z: tensor<1xf32>, %v: tensor<1x9x4xf32>, %k: tensor<1x2xi32>, %l: tensor<1x4x32xf8E4M3FN>, %s: tensor<1x4x1xf8E8M0FNU>) {
  %0 = tosa.transpose_conv2d %a, %w, %b, %z, %z {acc_type = f32, out_pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>} : (tensor<1x8x8x4xf32>, tensor<6x3x3x4xf32>, tensor<6xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x17x17x6xf32>  // cost: 27648 8856
  %1 = tosa.gather %v, %k : (tensor<1x9x4xf32>, tensor<1x2xi32>) -> tensor<1x2x4xf32>  // cost: 0 72
  %2 = tosa.matmul_t_block_scaled %l, %s, %l, %s {block_size = #tosa.block_size<BLOCK_SIZE_32>} : (tensor<1x4x32xf8E4M3FN>, tensor<1x4x1xf8E8M0FNU>, tensor<1x4x32xf8E4M3FN>, tensor<1x4x1xf8E8M0FNU>) -> tensor<1x4x4xf32>  // cost: 1024 328
  %3 = tosa.custom %b {operator_name = "f", domain_name = "d", implementation_attrs = ""} : (tensor<6xf32>) -> tensor<6xf32>  // cost: ? ≥48
  return
}
