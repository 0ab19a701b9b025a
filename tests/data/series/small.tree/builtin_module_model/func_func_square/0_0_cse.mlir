// -----// IR Dump After CSE (cse) //----- //
func.func private @square(%arg0: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %0 = arith.mulf %arg0, %arg0 : tensor<4x8xf32>
  return %0 : tensor<4x8xf32>
}

