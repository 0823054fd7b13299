// Makes each call that a "// call:" line of standard input describes, in a process of its own.
//
// With an argument, the program is one that notes what it touches. It prints the lines of the calls
// that pass its checks, with those bytes added. Other builds then get arrays of just those bytes,
// with an unreadable page at one end.
#define _DEFAULT_SOURCE
#include "harness.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAGE = 4096, REACH = 32 * PAGE, MOST_ARRAYS = 64, MOST_CHECKS = 100000, SECONDS = 20 };

static struct Array {
  char* origin;
  long element_bytes;
  long begin, end;  // in bytes from the origin
} arrays[MOST_ARRAYS];
static int array_count;
static int is_measuring;
static long fences_start;  // whether the unreadable page is before each array, or after it

// Values depend only on the distance from the origin, so each build sees the same.
static void fill_range(enum Kind kind, char* origin, long begin, long end, long salt) {
  static const long sizes[] = {1, 2, 4, 8, 4, 8, sizeof(Record), 4, 4};
  for (long at = begin / sizes[kind]; at < end / sizes[kind]; ++at) {
    const unsigned hash = (unsigned)(at + salt * 1009) * 2654435761U >> 16;
    const int small = (int)(hash % 19) - 8;
    switch (kind) {
      case BYTES: origin[at] = (char)hash; break;
      case SHORTS: ((short*)origin)[at] = (short)hash; break;
      case INTS: ((int*)origin)[at] = small; break;
      case LONGS: ((long*)origin)[at] = small; break;
      case FLOATS: ((float*)origin)[at] = (float)small; break;
      case DOUBLES: ((double*)origin)[at] = small; break;
      case KEYS: ((int*)origin)[at] = (int)(hash % 23); break;
      case OFFSETS: ((int*)origin)[at] = (int)(2 * at + hash % 3); break;
      case RECORDS: ((Record*)origin)[at] = (Record){small, -small, hash, {1, 2, small}, 7, {3, 4}};
    }
  }
}

void fill(enum Kind kind, void* array, size_t bytes) { fill_range(kind, array, 0, bytes, 99); }

// The sign of a zero is left out: fmax may give either.
void show(const void* array, size_t bytes) {
  unsigned long hash = 0;
  for (size_t at = 0; at + 4 <= bytes; at += 4) {
    unsigned word;
    memcpy(&word, (const char*)array + at, 4);
    hash = hash * 1000003 + (word == 0x80000000 ? 0 : word);
  }
  printf("%lx\n", hash);
}

static char* page_below(char* address) { return address - (size_t)address % PAGE; }
static char* page_above(char* address) { return page_below(address + PAGE - 1); }

void* fenced(enum Kind kind, size_t element_bytes) {
  check(array_count < MOST_ARRAYS && element_bytes > 0);
  struct Array* array = &arrays[array_count++];
  char* pages = mmap(NULL, 4 * REACH, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  array->element_bytes = element_bytes;
  array->origin = pages + 2 * REACH - (fences_start ? array->begin : array->end) % PAGE;
  const long begin = is_measuring ? -REACH : array->begin;
  const long end = is_measuring ? REACH : array->end;
  char* first = page_below(array->origin + begin);
  mprotect(first, page_above(array->origin + end) - first, PROT_READ | PROT_WRITE);
  fill_range(kind, array->origin, begin, end, array_count);
  return array->origin;
}

static struct Array* array_at(const void* address) {
  for (int number = 0; number < array_count; ++number) {
    if ((size_t)address - (size_t)arrays[number].origin + REACH / 2 < REACH) return &arrays[number];
  }
  _exit(1);
}

long first_of(const void* array, size_t element_bytes) {
  const struct Array* whole = array_at(array);
  return (whole->origin + whole->begin - (const char*)array) / (long)element_bytes;
}

long count_of(const void* array, size_t element_bytes) {
  return (array_at(array)->end - array_at(array)->begin) / (long)element_bytes;
}

void check(int holds) {
  static int checks;
  if (!holds || ++checks > MOST_CHECKS) _exit(1);
}

// A row or a struct is there in full.
void note(const void* address, size_t bytes) {
  if (bytes == 0) return;
  struct Array* array = array_at(address);
  const long size = array->element_bytes;
  const long at = (const char*)address - array->origin;
  const long begin = at - (at % size + size) % size;
  const long end = begin + ((long)bytes + size - 1) / size * size;
  const int is_first = array->begin == array->end;
  if (is_first || begin < array->begin) array->begin = begin;
  if (is_first || end > array->end) array->end = end;
}

// The words of a line. Once it is measured, the begin and the end of each array follow.
enum { FUNCTION, N, M, LD, INC, OVERLAP, FENCES_START, CALL_WORDS };

static void make_call(char* text, int number) {
  char* rest = text;
  long words[CALL_WORDS];
  for (int at = 0; at < CALL_WORDS; ++at) words[at] = strtol(rest, &rest, 10);
  fences_start = words[FENCES_START];
  for (int at = 0; at < MOST_ARRAYS; ++at) {
    arrays[at].begin = strtol(rest, &rest, 10);
    arrays[at].end = strtol(rest, &rest, 10);
  }
  char report[32];
  snprintf(report, sizeof report, "report_%d.json", number);
  setenv("PARAC_REPORT", report, 1);
  alarm(SECONDS);
  const struct Call call = {words[N], words[M], words[LD], words[INC], words[OVERLAP]};
  functions[words[FUNCTION]](&call);
  if (is_measuring) printf("// call:%.*s", (int)strcspn(text, "\n"), text);
  for (const struct Array* array = arrays; array < arrays + array_count; ++array) {
    char* first = page_below(array->origin + array->begin);
    if (is_measuring) {
      printf(" %ld %ld", array->begin, array->end);
    } else {
      show(first, page_above(array->origin + array->end) - first);
    }
  }
  puts("");
}

int main(int count, char** words) {
  (void)words;
  static char line[1 << 16];
  is_measuring = count > 1;
  // A child that shared a buffered file would move its position on exit.
  setvbuf(stdin, NULL, _IONBF, 0);
  for (int number = 0; fgets(line, sizeof line, stdin) != NULL;) {
    if (strncmp(line, "// call:", 8) != 0) continue;
    puts("== call");
    fputs("== call\n", stderr);
    fflush(stdout);
    if (fork() == 0) {
      make_call(line + 8, number);
      return 0;
    }
    int status;
    wait(&status);
    if (status != 0) printf("failed with status %d\n", status);
    ++number;
  }
}
