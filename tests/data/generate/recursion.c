struct Item { int key; long weight; };
int pong(int);
static int leaf(int x) { return x * 7; }
__attribute__((noinline)) int ping(int x) { return x > 0 ? pong(x - 1) : 0; }
__attribute__((noinline)) int pong(int x) { return ping(leaf(x)) + 1; }
long sum(struct Item *items, int count) {
  long total = 0;
  for (int i = 0; i < count; i++) total += items[i].weight;
  return total;
}
