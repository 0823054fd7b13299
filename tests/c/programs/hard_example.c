// The search for the smallest two iterations that conflict here would take many minutes.
#define MIN(a, b) ((a) < (b) ? (a) : (b))

void clear(unsigned n, unsigned* y) {
#pragma opi kernel
  for (unsigned i = 0; i < n; i += 1) {  // warning: runs-in-order dependence on 'y'
    for (unsigned j = 3; j-- > 0;) y[MIN(i + 1, n - 1) * 3 + j] = 0;
  }
}
