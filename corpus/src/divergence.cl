#include "common.h"

kernel void hailstone(global uint *values, uint most) {
  uint i = GLOBAL_ID, n = values[i], steps = 0;
  while (n > 1 && steps < most) {
    n = n & 1 ? 3 * n + 1 : n / 2;
    steps++;
  }
  values[i] = steps;
}

kernel void find(global int *out, global const int *table, int length) {
  int i = GLOBAL_ID, wanted = out[i];
  bool found = false, passed = false;
  for (int at = 0; at < length && !found; at++) {
    found = table[at] == wanted;
    passed |= table[at] > wanted;
  }
  if (found)
    out[i] = passed ? 2 : 1;
}

kernel void either_side(global int *left, global int *right, int pivot) {
  int i = GLOBAL_ID, v = left[i];
  if (v < pivot)
    right[v & 63] = i;
  else if (v & 2)
    left[i] = right[i] - pivot;
}

kernel void vote(global ulong *masks, global const int *values) {
  int v = values[GLOBAL_ID];
  ulong positive = __builtin_amdgcn_uicmp(v > 0 && v < 1000, 0, 33);
  if (LOCAL_ID == 0)
    masks[GROUP_ID] = positive + __builtin_amdgcn_readfirstlane(v);
}
