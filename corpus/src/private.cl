#include "common.h"

kernel void small_table(global int *out, int4 entries, int which) {
  int i = GLOBAL_ID;
  int table[4] = {entries.x, entries.y + i, entries.z, entries.w};
  out[i] = table[out[i] & 3] + table[which & 3];
}

kernel void scratch_window(global int *out, int from) {
  volatile int window[80];
  int i = GLOBAL_ID;
  window[2] = i;
  window[(i & 63) + 4] = from;
  out[i] = window[from] + window[2];
}

kernel void scratch_bytes(global int *out) {
  volatile char text[200];
  int i = GLOBAL_ID;
  text[i & 127] = i;
  out[i] = text[(out[i] & 127) + 16];
}
