module @model {
  func.func private @square(%x: tensor<4x8xf32>) -> tensor<4x8xf32> {
    %0 = arith.mulf %x, %x : tensor<4x8xf32>
    return %0 : tensor<4x8xf32>
  }
  func.func @main(%x: tensor<4x8xf32>, %w: tensor<8x8xf32>) -> tensor<4x8xf32> {
    %zero = arith.constant 0.0 : f32
    %empty = tensor.empty() : tensor<4x8xf32>
    %acc = linalg.fill ins(%zero : f32) outs(%empty : tensor<4x8xf32>) -> tensor<4x8xf32>
    %y = linalg.matmul ins(%x, %w : tensor<4x8xf32>, tensor<8x8xf32>) outs(%acc : tensor<4x8xf32>) -> tensor<4x8xf32>
    %a = math.exp %y : tensor<4x8xf32>
    %b = math.exp %y : tensor<4x8xf32>
    %sum = arith.addf %a, %b : tensor<4x8xf32>
    %out = call @square(%sum) : (tensor<4x8xf32>) -> tensor<4x8xf32>
    return %out : tensor<4x8xf32>
  }
}
