// The host sees current values however it gets at them, and however it leaves a loop.
// flags: -fopenmp
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define N 300
#define CHECK(holds) \
  if (!(holds)) goto failed
#define TWO_STATEMENTS(v) \
  v[1] += v[2];           \
  v[2] = 0

#define UP_TO(i, n) for (int i = 0; i < (n); i++)

static long global[N];
static long* alias;
static jmp_buf escape;
static void (*volatile peek)(void);

static void print_global(void) { printf("%ld\n", global[N - 1]++); }
static void turn_and_write(long** pointer, long* v) {
  long* old = *pointer;
  *pointer = old + 1;
  v[0] = 40;
  v[v[0]] += v[N - 1] + old[2];
}
static void jump_out(void) { longjmp(escape, 1); }
static void add(long* v, long amount) {
#pragma opi kernel
  for (int i = 0; i < N; i++) v[i] += amount + i;
}

static long recursive(int depth) {
  long own[N] = {0};
  add(own, depth);
  if (depth > 0) own[1] += recursive(depth - 1);
  add(own, 1);
  add(global, own[1]);
  return own[1];
}

static int with_goto(long* v) {
  int t = 0;
  CHECK(v != NULL);
again:
  add(v, t);
  for (; t < 9; t++) {
    add(v, 2);
    CHECK(v[3] < 2000);
    if (t == 4) {
      t++;
      goto again;
    }
    switch (t % 3) {
      case 0: add(v, 1);  // falls through
      case 1: v[5] = v[6]; break;
      default: TWO_STATEMENTS(v);
    }
  }
failed:
  return (int)v[5];
}

// Macros hide the heads of these loops, and the device moves their ends.
static long with_hidden_heads(void) {
  static long limit = 3;
  long rounds = 0;
  UP_TO(t, limit) {
    long* end = &limit;
    rounds++;
#pragma opi kernel
    for (int i = 0; i < 2; i++) *end += t < 2;
    if (t == 0) continue;
    add(global, 1);
  }
  UP_TO(t, global[0] % 50) {
    add(global, -1);
    rounds += global[1]
#ifdef N
              + 1
#endif
        ;
  };
  return rounds;
}

// Each thread has arrays of its own on the device.
static void* work(void* own) {
  for (int t = 0; t < 20; t++) add(own, t);
  return own;
}

static void with_threads(void) {
  static long rows[4][N];
#pragma omp parallel for num_threads(4)
  for (int k = 0; k < 4; k++) work(rows[k]);
  add(global, rows[3][5]);
}

static void with_a_team(void) {
  int next = 0;
  add(global, 1);
#pragma omp parallel num_threads(3)
  {
#pragma omp critical
    global[next++] *= 2;
  }
  add(global, 1);
}

int main(void) {
  alias = global + N / 2;
  peek = print_global;
  for (int t = 0; t < 3; t++) {
    add(global, t);
    peek();
    add(global, t);
    alias[-3] = alias[4];
    add(global, t);
    for (int i = 0; i < 10; i++) alias[global[i] % 7] += i;
    add(global, t);
    turn_and_write(&alias, global);
    add(global, t);
    memmove(global, global + 1, 5 * sizeof *global);
    add(global, t);
    print_global();
  }
  while (global[0] < 100) add(global, 7);
  do add(global, 1);
  while (alias[0] % 3 == 1 && global[1] < 400);
  if (!setjmp(escape))
    for (;;) {
      add(global, 1);
      if (global[2] > 600) jump_out();
    }
  printf("%ld %d\n", recursive(3), with_goto(global));

  printf("%ld\n", with_hidden_heads());
  with_threads();
  with_a_team();

  // The address of a freed array comes round again.
  for (int t = 0; t < 3; t++) {
    long* fresh = calloc(N, sizeof *fresh);
    add(fresh, t);
    add(global, fresh[9]);
    free(fresh);
  }

  // A scalar is an array of one.
  long count = 0, *counter = &count;
  for (int t = 0; t < 3; t++) {
#pragma opi kernel
    for (int i = 0; i < N; i++) counter[0] += global[i] % 2;
    count *= 2;
  }
  long hash = count;
  for (int i = 0; i < N; i++) hash = (hash * 31 + global[i]) % 1000003;
  printf("%ld\n", hash);
}
// explain: the host may touch it, because of a call through a pointer
// explain: because of the call of 'free', which paracc cannot see into
