module @sample attributes {demo.tags = ["a\0A", 3 : ui8, -2.5 : f32, unit], demo.sizes = array<i64: 1, -2>} {
  func.func private @external(vector<[4]x2xi8>, complex<f64>) -> (tuple<i1, none>, memref<*xf16>)
  func.func @scale(%x: tensor<2x?xf32>, %k: f32 loc("weights/k")) -> f32 {
    %y = arith.mulf %k, %k : f32 loc(callsite("inner.py":1:2 at fused["outer.py":3:4, "layer"]))
    return %y : f32
  }
  func.func @main(%x: tensor<2x?xf32>, %m: memref<4xf32, 1>, %n: index) -> f32 {
    %zero = arith.constant 0 : index
    %pair = arith.constant dense<[1.5, -2.0]> : tensor<2xf32>
    cf.br ^load
  ^sum(%first: f32):
    %total = scf.for %i = %zero to %n step %n iter_args(%acc = %first) -> (f32) {
      %next = arith.addf %acc, %loaded : f32
      scf.yield %next : f32
    }
    %scaled = call @scale(%x, %total) : (tensor<2x?xf32>, f32) -> f32
    return %scaled : f32
  ^load:
    %loaded = memref.load %m[%zero] : memref<4xf32, 1>
    cf.br ^sum(%loaded : f32)
  }
}
