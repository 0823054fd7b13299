static float a[100], *p, **rows;

void misplaced(int n) {
#pragma opi tile(4)  // error: misplaced-directive before a loop in a region
  for (int i = 0; i < n; i++) a[i] = 0;
#pragma scop  // error: misplaced-directive endscop
  a[0] = 1;
  if (n)
#pragma opi update host(a)  // error: misplaced-directive between the statements
    a[1] = 1;
#pragma opi kernel team(block)  // error: misplaced-directive need a loop
  {
    a[2] = 1;
  }
#pragma opi kernel  // error: misplaced-directive whole statement
}

void clauses(int n) {
#pragma opi kernel tiel(4)  // error: unknown-clause 'tile'
  for (int i = 0; i < n; i++) a[i] = 0;
#pragma opi kernel cache(b : shared)  // error: unknown-name 'b'
  for (int i = 0; i < n; i++) a[i] = 0;
#pragma opi data inuot(a)  // error: unknown-clause 'inout'
  a[0] = 0;
#pragma opi data in(p)  // error: bad-clause p[start:length]
  a[0] = 0;
#pragma opi data in(p[2 : ])  // error: bad-clause needs a length
  a[0] = 0;
#pragma opi data in(rows[0 : n][0 : n])  // error: bad-clause one piece of memory
  a[0] = 0;
#pragma opi data in(n[0 : 4])  // error: bad-clause no array
  a[0] = 0;
#pragma opi data in(a  // error: bad-clause is written
  a[0] = 0;
}
