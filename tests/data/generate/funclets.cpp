struct A{~A();}; void f(int); int g(int x){ A a; try{f(x);}catch(int e){f(e);}catch(...){return 2;} return 1;}
typedef float v4 __attribute__((vector_size(16))); v4 h(v4 a,v4 b){return a<b? a*2.0f:__builtin_shufflevector(a,b,0,4,1,5);}
