; `opt` accepts this file.
declare i64 @count(i64)
define void @memory(ptr %a, ptr %b, i64 %n, i8 %byte, <8 x i1> %mask, <vscale x 4 x float> %s, <8 x float> %v) {
  call void @llvm.memset.p0.i64(ptr align 4 %a, i8 0, i64 4096, i1 false)  ; cost: 0 4096
  call void @llvm.memset.p0.i64(ptr %a, i8 %byte, i64 noundef 64, i1 false)  ; cost: 0 64
  call void @llvm.memset.p0.i64(ptr %a, i8 7, i64 %n, i1 false)  ; cost: 0 ?
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %b, i64 100, i1 false)  ; cost: 0 200
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %b, i64 %n, i1 false)  ; cost: 0 ?
  call void @llvm.masked.store.v8f32.p0(<8 x float> zeroinitializer, ptr %a, <8 x i1> %mask)  ; cost: 0 ≤32
  %scaled = fadd <vscale x 4 x float> %s, %s  ; cost: ≥4 0
  %bits = load <8 x i1>, ptr %a  ; cost: 0 1
  %exp = call <8 x float> @llvm.exp.v8f32(<8 x float> %v)  ; cost: 8 0
  %expected = call i64 @llvm.expect.i64(i64 %n, i64 1)  ; cost: 0 0
  %square = call <4 x float> @llvm.matrix.multiply.v4f32.v8f32.v8f32(<8 x float> %v, <8 x float> %v, i32 2, i32 4, i32 2)  ; cost: ? ?
  ret void
}
define void @a_literal_argument_is_no_bound(float %x) {
entry:
  %bound = call i64 @count(i64 5)
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %y = fmul float %x, %x  ; cost: ≥1 0
  %next = add i64 %i, 1
  %more = icmp slt i64 %next, %bound
  br i1 %more, label %loop, label %done
done:
  ret void
}
