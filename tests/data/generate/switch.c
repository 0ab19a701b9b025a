struct S { int a; float b; };
extern int g(int, struct S *);
int G[10];

int f(int n, struct S *s, double d) {
  int t = 0;
  for (int i = 0; i < n; i++) {
    switch (i % 7) {
    case 0: t += g(i, s); break;
    case 1: t *= 3; break;
    case 2: t += g(t, s); break;
    case 3: t ^= G[i]; break;
    case 4: t -= 9; break;
    }
    s->b += d * 1.5;
  }
  return t;
}
