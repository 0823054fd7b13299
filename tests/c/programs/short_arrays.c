// An array need only have the elements that the data selects. What lies beyond is left alone.
#define _DEFAULT_SOURCE
#include <stdio.h>
#include <sys/mman.h>

enum { Page = 1 << 16, Count = Page / sizeof(int), N = 64 };

typedef struct {
  int value, seen;
} Cell;

static void add_chosen(int n, const int* chosen, const int* x, int* total) {
#pragma opi kernel
  for (int i = 0; i < n; i++) {
    if (!chosen[i]) continue;
    *total += x[i];
  }
}

static void mark_chosen(int n, const int* chosen, int* y) {
#pragma opi kernel
  for (int i = 0; i < n; i++)
    if (chosen[i]) y[i] += i + 1;
}

static void count_by_key(int n, const int* chosen, const int* key, int* counts) {
#pragma opi kernel
  for (int i = 0; i < n; i++)
    if (chosen[i]) counts[key[i]]++;
}

static void mark_cells(int n, const int* chosen, Cell* cells) {
#pragma opi kernel
  for (int i = 0; i < n; i++)
    if (chosen[i]) cells[i].seen += cells[i].value;
}

static void fill_rows(int has_shape, const int* shape, int* y) {
#pragma opi kernel
  for (int i = 0; i < (has_shape ? shape[1] : 2); i++) y[i] = 7;
}

static void add_one(int n, int* y) {
#pragma opi kernel
  for (int i = 0; i < n; i++) y[i] += 1;
}

static void show(const int* values, int count) {
  for (int i = 0; i < count; i++) printf("%d ", values[i]);
  puts("");
}

// on the host: 1 x ends before the last element that data might select
// on the host: 1 y ends before the last element that data might select
// on the host: 1 key ends before the last element that data might select
// on the host: 1 shape[1] does not exist
static void before_unmapped_memory(const int* chosen, int* end) {
  int total[4] = {0};
  add_chosen(N, chosen, end - 4, total);
  count_by_key(N, chosen, end - 4, total);
  mark_chosen(N, chosen, end - 4);
  fill_rows(0, end - 1, total + 2);
  show(total, 4);
  show(end - 4, 4);
}

static void before_constants(const int* chosen, int* end) {
  mark_chosen(N, chosen, end - 4);
  mark_cells(N, chosen, (Cell*)end - 4);
  show(end - 8, 8);
  // This time the device has the constants already.
  int total = 0;
#pragma opi kernel
  for (int i = 0; i < N; i++) total += end[i];
  mark_chosen(N, chosen, end - 4);
  show(end - 4, 4);
  printf("%d\n", total);
}

// Beyond y lie the variables and the return addresses of this function and its callers.
static void on_the_stack(const int* chosen) {
  int y[4] = {0};
  int rounds = 0;
  for (int round = 0; round < 3; round++) {
    mark_chosen(N, chosen, y);
    int fresh[4] = {round, round, round, round};
    add_one(4, fresh);
    rounds += fresh[3];
  }
  show(y, 4);
  printf("%d\n", rounds);
}

static void beside_another_array(const int* chosen) {
  int pair[4 + N] = {0}, total = 0;
  for (int round = 0; round < 2; round++) {
    add_chosen(N, chosen, pair, &total);
    mark_chosen(N, chosen, pair);
    mark_chosen(N, chosen, pair + 4);
    add_one(8, pair + 2);
  }
  show(pair, 12);
  printf("%d\n", total);
}

// The host's copy of the resident array is ahead of the device's, and must stay so.
static void before_a_resident(const int* chosen) {
  static int memory[N];
  int* resident = memory + 8;
#pragma opi data inout(resident[0 : 8])
  {
    add_one(8, resident);
    for (int i = 0; i < 8; i++) resident[i] = 100;
    mark_chosen(N, chosen, memory);
#pragma opi update device(resident[0 : 8])
    add_one(8, resident);
    mark_chosen(N, chosen, memory);
  }
  show(memory, 16);
}

int main(void) {
  static const int chosen[N] = {0, 1, 1};
  int* pages = mmap(NULL, 2 * Page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (int i = 0; i < 2 * Count; i++) pages[i] = i % 4;
  mprotect(pages + Count, Page, PROT_NONE);
  before_unmapped_memory(chosen, pages + Count);
  mprotect(pages + Count, Page, PROT_READ);
  before_constants(chosen, pages + Count);
  on_the_stack(chosen);
  beside_another_array(chosen);
  before_a_resident(chosen);
}
