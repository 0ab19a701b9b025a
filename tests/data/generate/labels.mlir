// The input of labels.linalg.mlir. Each function is named after what it computes.

func.func @matmul(%a0: tensor<4x8xf32>, %a1: tensor<8x6xf32>, %a2: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %0 = linalg.matmul ins(%a0, %a1 : tensor<4x8xf32>, tensor<8x6xf32>) outs(%a2 : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %0 : tensor<4x6xf32>
}
func.func @matmul__int8(%a0: tensor<4x8xi8>, %a1: tensor<8x6xi8>, %a2: tensor<4x6xi32>) -> tensor<4x6xi32> {
  %0 = linalg.matmul ins(%a0, %a1 : tensor<4x8xi8>, tensor<8x6xi8>) outs(%a2 : tensor<4x6xi32>) -> tensor<4x6xi32>
  return %0 : tensor<4x6xi32>
}
func.func @matmul__quantized(%a0: tensor<4x8xi8>, %a1: tensor<8x6xi8>, %a2: i32, %a3: i32, %a4: tensor<4x6xi32>) -> tensor<4x6xi32> {
  %0 = linalg.quantized_matmul ins(%a0, %a1, %a2, %a3 : tensor<4x8xi8>, tensor<8x6xi8>, i32, i32) outs(%a4 : tensor<4x6xi32>) -> tensor<4x6xi32>
  return %0 : tensor<4x6xi32>
}
func.func @batch_matmul(%a0: tensor<2x4x8xf32>, %a1: tensor<2x8x6xf32>, %a2: tensor<2x4x6xf32>) -> tensor<2x4x6xf32> {
  %0 = linalg.batch_matmul ins(%a0, %a1 : tensor<2x4x8xf32>, tensor<2x8x6xf32>) outs(%a2 : tensor<2x4x6xf32>) -> tensor<2x4x6xf32>
  return %0 : tensor<2x4x6xf32>
}
func.func @matvec(%a0: tensor<4x8xf32>, %a1: tensor<8xf32>, %a2: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.matvec ins(%a0, %a1 : tensor<4x8xf32>, tensor<8xf32>) outs(%a2 : tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
func.func @dot_product(%a0: tensor<8xf32>, %a1: tensor<8xf32>, %a2: tensor<f32>) -> tensor<f32> {
  %0 = linalg.dot ins(%a0, %a1 : tensor<8xf32>, tensor<8xf32>) outs(%a2 : tensor<f32>) -> tensor<f32>
  return %0 : tensor<f32>
}
func.func @convolution(%a0: tensor<1x6x6x3xf32>, %a1: tensor<3x3x3x4xf32>, %a2: tensor<1x4x4x4xf32>) -> tensor<1x4x4x4xf32> {
  %0 = linalg.conv_2d_nhwc_hwcf ins(%a0, %a1 : tensor<1x6x6x3xf32>, tensor<3x3x3x4xf32>) outs(%a2 : tensor<1x4x4x4xf32>) -> tensor<1x4x4x4xf32>
  return %0 : tensor<1x4x4x4xf32>
}
func.func @convolution__strided(%a0: tensor<1x3x9x9xf32>, %a1: tensor<4x3x3x3xf32>, %a2: tensor<1x4x4x4xf32>) -> tensor<1x4x4x4xf32> {
  %0 = linalg.conv_2d_nchw_fchw {strides = dense<2> : tensor<2xi64>} ins(%a0, %a1 : tensor<1x3x9x9xf32>, tensor<4x3x3x3xf32>) outs(%a2 : tensor<1x4x4x4xf32>) -> tensor<1x4x4x4xf32>
  return %0 : tensor<1x4x4x4xf32>
}
func.func @convolution__depthwise(%a0: tensor<1x6x6x3xf32>, %a1: tensor<3x3x3xf32>, %a2: tensor<1x4x4x3xf32>) -> tensor<1x4x4x3xf32> {
  %0 = linalg.depthwise_conv_2d_nhwc_hwc ins(%a0, %a1 : tensor<1x6x6x3xf32>, tensor<3x3x3xf32>) outs(%a2 : tensor<1x4x4x3xf32>) -> tensor<1x4x4x3xf32>
  return %0 : tensor<1x4x4x3xf32>
}
func.func @max_pool(%a0: tensor<1x6x6x3xf32>, %a1: tensor<3x3xf32>, %a2: tensor<1x4x4x3xf32>) -> tensor<1x4x4x3xf32> {
  %0 = linalg.pooling_nhwc_max ins(%a0, %a1 : tensor<1x6x6x3xf32>, tensor<3x3xf32>) outs(%a2 : tensor<1x4x4x3xf32>) -> tensor<1x4x4x3xf32>
  return %0 : tensor<1x4x4x3xf32>
}
func.func @min_pool(%a0: tensor<1x6x6x3xf32>, %a1: tensor<3x3xf32>, %a2: tensor<1x4x4x3xf32>) -> tensor<1x4x4x3xf32> {
  %0 = linalg.pooling_nhwc_min ins(%a0, %a1 : tensor<1x6x6x3xf32>, tensor<3x3xf32>) outs(%a2 : tensor<1x4x4x3xf32>) -> tensor<1x4x4x3xf32>
  return %0 : tensor<1x4x4x3xf32>
}
func.func @sum_pool(%a0: tensor<1x6x6x3xf32>, %a1: tensor<3x3xf32>, %a2: tensor<1x4x4x3xf32>) -> tensor<1x4x4x3xf32> {
  %0 = linalg.pooling_nhwc_sum ins(%a0, %a1 : tensor<1x6x6x3xf32>, tensor<3x3xf32>) outs(%a2 : tensor<1x4x4x3xf32>) -> tensor<1x4x4x3xf32>
  return %0 : tensor<1x4x4x3xf32>
}
func.func @sum(%a0: tensor<4x8xf32>, %a1: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.reduce { arith.addf } ins(%a0 : tensor<4x8xf32>) outs(%a1 : tensor<4xf32>) dimensions = [1]
  return %0 : tensor<4xf32>
}
func.func @max_reduction(%a0: tensor<4x8xf32>, %a1: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.reduce { arith.maximumf } ins(%a0 : tensor<4x8xf32>) outs(%a1 : tensor<4xf32>) dimensions = [1]
  return %0 : tensor<4xf32>
}
func.func @transpose(%a0: tensor<4x8xf32>, %a1: tensor<8x4xf32>) -> tensor<8x4xf32> {
  %0 = linalg.transpose ins(%a0 : tensor<4x8xf32>) outs(%a1 : tensor<8x4xf32>) permutation = [1, 0]
  return %0 : tensor<8x4xf32>
}
func.func @broadcast(%a0: tensor<8xf32>, %a1: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %0 = linalg.broadcast ins(%a0 : tensor<8xf32>) outs(%a1 : tensor<4x8xf32>) dimensions = [0]
  return %0 : tensor<4x8xf32>
}
func.func @copy(%a0: memref<4x8xf32>, %a1: memref<4x8xf32>) {
  linalg.copy ins(%a0 : memref<4x8xf32>) outs(%a1 : memref<4x8xf32>)
  return
}
func.func @cast(%a0: tensor<4x8xf16>, %a1: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %0 = linalg.copy ins(%a0 : tensor<4x8xf16>) outs(%a1 : tensor<4x8xf32>) -> tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}
func.func @add(%a0: tensor<4x8xf32>, %a1: tensor<4x8xf32>, %a2: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %0 = linalg.elementwise <add> ins(%a0, %a1 : tensor<4x8xf32>, tensor<4x8xf32>) outs(%a2 : tensor<4x8xf32>) -> tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}
func.func @multiply(%a0: tensor<4x8xf32>, %a1: tensor<4x8xf32>, %a2: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %0 = linalg.elementwise <mul> ins(%a0, %a1 : tensor<4x8xf32>, tensor<4x8xf32>) outs(%a2 : tensor<4x8xf32>) -> tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}
func.func @exp(%a0: tensor<4x8xf32>, %a1: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %0 = linalg.elementwise <exp> ins(%a0 : tensor<4x8xf32>) outs(%a1 : tensor<4x8xf32>) -> tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}
func.func @bias_add(%a0: tensor<4x8xf32>, %a1: tensor<8xf32>, %a2: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %0 = linalg.elementwise <add> indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>] ins(%a0, %a1 : tensor<4x8xf32>, tensor<8xf32>) outs(%a2 : tensor<4x8xf32>) -> tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}
func.func @sigmoid(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %one = arith.constant dense<1.0> : tensor<4x8xf32>
  %0 = arith.negf %x : tensor<4x8xf32>
  %1 = math.exp %0 : tensor<4x8xf32>
  %2 = arith.addf %1, %one : tensor<4x8xf32>
  %3 = arith.divf %one, %2 : tensor<4x8xf32>
  return %3 : tensor<4x8xf32>
}
func.func @silu(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %one = arith.constant dense<1.0> : tensor<4x8xf32>
  %0 = arith.negf %x : tensor<4x8xf32>
  %1 = math.exp %0 : tensor<4x8xf32>
  %2 = arith.addf %1, %one : tensor<4x8xf32>
  %3 = arith.divf %one, %2 : tensor<4x8xf32>
  %4 = arith.mulf %x, %3 : tensor<4x8xf32>
  return %4 : tensor<4x8xf32>
}
func.func @gelu(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %one = arith.constant dense<1.0> : tensor<4x8xf32>
  %half = arith.constant dense<0.5> : tensor<4x8xf32>
  %root = arith.constant dense<1.41421354> : tensor<4x8xf32>
  %0 = arith.divf %x, %root : tensor<4x8xf32>
  %1 = math.erf %0 : tensor<4x8xf32>
  %2 = arith.addf %1, %one : tensor<4x8xf32>
  %3 = arith.mulf %2, %half : tensor<4x8xf32>
  %4 = arith.mulf %x, %3 : tensor<4x8xf32>
  return %4 : tensor<4x8xf32>
}
func.func @relu(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %zero = arith.constant dense<0.0> : tensor<4x8xf32>
  %0 = arith.maximumf %x, %zero : tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}
func.func @relu__select(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %zero = arith.constant dense<0.0> : tensor<4x8xf32>
  %0 = arith.cmpf ugt, %x, %zero : tensor<4x8xf32>
  %1 = arith.select %0, %x, %zero : tensor<4x8xi1>, tensor<4x8xf32>
  return %1 : tensor<4x8xf32>
}
func.func @leaky_relu(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %zero = arith.constant dense<0.0> : tensor<4x8xf32>
  %slope = arith.constant dense<0.01> : tensor<4x8xf32>
  %0 = arith.cmpf oge, %x, %zero : tensor<4x8xf32>
  %1 = arith.mulf %x, %slope : tensor<4x8xf32>
  %2 = arith.select %0, %x, %1 : tensor<4x8xi1>, tensor<4x8xf32>
  return %2 : tensor<4x8xf32>
}
func.func @maximum(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %one = arith.constant dense<1.0> : tensor<4x8xf32>
  %0 = arith.maximumf %x, %one : tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}
func.func @elementwise(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %0 = math.exp %x : tensor<4x8xf32>
  %1 = arith.divf %0, %x : tensor<4x8xf32>
  return %1 : tensor<4x8xf32>
}
