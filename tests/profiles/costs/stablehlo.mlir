// `iree-opt` accepts this file.
func.func @main(%v: tensor<64xf32>, %m: tensor<8x8xf32>, %s: tensor<4x4xf32>, %z: tensor<f32>, %n: tensor<i32>, %x: tensor<1x4x4x2xf32>, %k: tensor<3x3x2x5xf32>, %r: tensor<8x3xf32>) {
  %0 = "stablehlo.unary_einsum"(%v) {einsum_config = "a->"} : (tensor<64xf32>) -> tensor<f32>  // cost: 64 256
  %1 = "stablehlo.unary_einsum"(%m) {einsum_config = "ab->ba"} : (tensor<8x8xf32>) -> tensor<8x8xf32>  // cost: 0 512
  %2 = stablehlo.einsum %m, %r, config = "ij,jk->ik" : (tensor<8x8xf32>, tensor<8x3xf32>) -> tensor<8x3xf32>  // cost: 384 448
  %3 = stablehlo.set_dimension_size %v, %n, dim = 0 : (tensor<64xf32>, tensor<i32>) -> tensor<64xf32>  // cost: 0 0
  // Three comparisons and one sum for each of 16 windows.
  %4 = "stablehlo.select_and_scatter"(%m, %s, %z) <{window_dimensions = array<i64: 2, 2>, window_strides = array<i64: 2, 2>}> ({  // cost: 64 576
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %c = stablehlo.compare GE, %a, %b : (tensor<f32>, tensor<f32>) -> tensor<i1>
    stablehlo.return %c : tensor<i1>
  }, {
  ^bb0(%a: tensor<f32>, %b: tensor<f32>):
    %c = stablehlo.add %a, %b : tensor<f32>
    stablehlo.return %c : tensor<f32>
  }) : (tensor<8x8xf32>, tensor<4x4xf32>, tensor<f32>) -> tensor<8x8xf32>
  %5:2 = "stablehlo.reduce_window"(%m, %m, %z, %z) <{window_dimensions = array<i64: 2, 2>, window_strides = array<i64: 2, 2>}> ({  // cost: 128 640
  ^bb0(%a: tensor<f32>, %b: tensor<f32>, %c: tensor<f32>, %d: tensor<f32>):
    %e = stablehlo.add %a, %c : tensor<f32>
    %f = stablehlo.maximum %b, %d : tensor<f32>
    stablehlo.return %e, %f : tensor<f32>, tensor<f32>
  }) : (tensor<8x8xf32>, tensor<8x8xf32>, tensor<f32>, tensor<f32>) -> (tensor<4x4xf32>, tensor<4x4xf32>)
  // A transposed convolution multiplies each of 32 inputs by 3·3·5 weights.
  %6 = stablehlo.convolution(%x, %k) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {pad = [[2, 2], [2, 2]], lhs_dilate = [2, 2]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x4x4x2xf32>, tensor<3x3x2x5xf32>) -> tensor<1x9x9x5xf32>  // cost: 2880 2108
  %7 = "stablehlo.convolution"(%x, %k) <{batch_group_count = 1 : i64, dimension_numbers = #stablehlo.conv<[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]>, feature_group_count = 1 : i64, lhs_dilation = array<i64: 2, 2>, padding = dense<2> : tensor<2x2xi64>}> : (tensor<1x4x4x2xf32>, tensor<3x3x2x5xf32>) -> tensor<1x9x9x5xf32>  // cost: 2880 2108
  %8 = stablehlo.convolution(%x, %k) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], window = {stride = [2, 2], lhs_dilate = [2, 2]} {batch_group_count = 1 : i64, feature_group_count = 1 : i64} : (tensor<1x4x4x2xf32>, tensor<3x3x2x5xf32>) -> tensor<1x3x3x5xf32>  // cost: ≤1620 668
  %9 = stablehlo.cholesky %m, lower = true : tensor<8x8xf32>  // cost: ? 512
  %10 = stablehlo.custom_call @solve(%m) : (tensor<8x8xf32>) -> tensor<8x8xf32>  // cost: ? ≥512
  return
}
