// `iree-opt` accepts this file.
!x = !torch.vtensor<[1,4,8,8],f32>
!w = !torch.vtensor<[4,2,3,3],f32>
!m = !torch.vtensor<[6,10],f32>
!list = !torch.list<int>
func.func @main(%x: !x, %w: !w, %m: !m, %n: !torch.vtensor<[10,2],f32>, %i: !torch.vtensor<[3],si64>, %flag: !torch.bool) {
  %none = torch.constant.none
  %false = torch.constant.bool false
  %true = torch.constant.bool true
  %zero = torch.constant.int 0
  %one = torch.constant.int 1
  %two = torch.constant.int 2
  %eps = torch.constant.float 1.0e-05
  %zeros = torch.prim.ListConstruct %zero, %zero : (!torch.int, !torch.int) -> !list  // cost: 0 0
  %ones = torch.prim.ListConstruct %one, %one : (!torch.int, !torch.int) -> !list
  %twos = torch.prim.ListConstruct %two, %two : (!torch.int, !torch.int) -> !list
  // In two groups, each of 144 outputs has 18 taps. Transposed, each of 256 inputs has.
  %0 = torch.aten.convolution %x, %w, %none, %ones, %zeros, %ones, %false, %zeros, %two : !x, !w, !torch.none, !list, !list, !list, !torch.bool, !list, !torch.int -> !torch.vtensor<[1,4,6,6],f32>  // cost: 5184 1888
  %1 = torch.aten.convolution %x, %w, %none, %ones, %zeros, %ones, %true, %zeros, %one : !x, !w, !torch.none, !list, !list, !list, !torch.bool, !list, !torch.int -> !torch.vtensor<[1,2,10,10],f32>  // cost: 9216 2112
  %2 = torch.aten.convolution %x, %w, %none, %ones, %zeros, %ones, %flag, %zeros, %one : !x, !w, !torch.none, !list, !list, !list, !torch.bool, !list, !torch.int -> !torch.vtensor<[1,2,10,10],f32>  // cost: ? 2112
  %3 = torch.aten.max_pool2d %x, %twos, %twos, %zeros, %ones, %false : !x, !list, !list, !list, !list, !torch.bool -> !torch.vtensor<[1,4,4,4],f32>  // cost: 256 1280
  %4 = torch.aten.adaptive_avg_pool2d %x, %twos : !x, !list -> !torch.vtensor<[1,4,2,2],f32>  // cost: 256 1088
  %5 = torch.aten._softmax %m, %one, %false : !m, !torch.int, !torch.bool -> !m  // cost: 300 480
  %6 = torch.aten.index_select %m, %zero, %i : !m, !torch.int, !torch.vtensor<[3],si64> -> !torch.vtensor<[3,10],f32>  // cost: 0 264
  %7 = torch.aten.linalg_det %x : !x -> !torch.vtensor<[1,4],f32>  // cost: ? ≥1040
  // 256 scores, each with two products of length 8 and a softmax.
  %8 = torch.aten.scaled_dot_product_attention %x, %x, %x, %none, %eps, %false, %none, %false : !x, !x, !x, !torch.none, !torch.float, !torch.bool, !torch.none, !torch.bool -> !x  // cost: 9472 4096
  %9 = torch.operator "onnx.MatMul"(%m, %n) : (!m, !torch.vtensor<[10,2],f32>) -> !torch.vtensor<[6,2],f32>  // cost: 240 368
  %10 = "torch.operator"(%m, %n) <{name = "onnx.Gemm"}> : (!m, !torch.vtensor<[10,2],f32>) -> !torch.vtensor<[6,2],f32>  // cost: 240 368
  %11 = torch.operator "onnx.MaxPool"(%x) {torch.onnx.kernel_shape = [3 : si64, 3 : si64]} : (!x) -> !torch.vtensor<[1,4,6,6],f32>  // cost: 1296 1600
  %12 = torch.operator "onnx.ConvTranspose"(%x, %w) : (!x, !w) -> !torch.vtensor<[1,2,10,10],f32>  // cost: 9216 2112
  %13 = torch.operator "onnx.Sum"(%m, %m, %m) : (!m, !m, !m) -> !m  // cost: 120 960
  %14 = torch.operator "onnx.Det"(%x) : (!x) -> !torch.vtensor<[1,4],f32>  // cost: ? ≥1040
  %15 = torch.operator "torch.operator"(%m) : (!m) -> !m  // cost: ? ≥480
  // The gradient of the input costs as much as the convolution, and that of the bias is a sum.
  %mask = torch.prim.ListConstruct %true, %false, %true : (!torch.bool, !torch.bool, !torch.bool) -> !torch.list<bool>
  %16:3 = torch.aten.convolution_backward %0, %x, %w, %none, %ones, %zeros, %ones, %false, %zeros, %two, %mask : !torch.vtensor<[1,4,6,6],f32>, !x, !w, !torch.none, !list, !list, !list, !torch.bool, !list, !torch.int, !torch.list<bool> -> !x, !torch.none, !torch.vtensor<[4],f32>  // cost: 5328 2928
  return
}
