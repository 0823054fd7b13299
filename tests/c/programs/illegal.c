static float a[100];

void prefix(int n) {
#pragma opi kernel team(thread)  // error: illegal-directive dependence 'a'
  for (int i = 2; i < n; i++) a[i] = a[i - 2] * a[i - 1];
}
