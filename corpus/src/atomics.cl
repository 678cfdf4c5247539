#include "common.h"

HELPER void group_barrier(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup", "local");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup", "local");
}

kernel void histogram(global uint *totals, global const uchar *bytes) {
  local uint bins[256];
  bins[LOCAL_ID] = 0;
  group_barrier();
  __atomic_fetch_add(&bins[bytes[GLOBAL_ID]], 1, __ATOMIC_RELAXED);
  group_barrier();
  __atomic_fetch_add(&totals[LOCAL_ID], bins[LOCAL_ID], __ATOMIC_RELAXED);
}

kernel void append(global uint *queue, global uint *length, global const uint *items) {
  uint item = items[GLOBAL_ID];
  if (item != 0)
    queue[__atomic_fetch_add(length, 1, __ATOMIC_RELAXED)] = item;
}

kernel void claim(global int *owners, global int *won) {
  int i = GLOBAL_ID, nobody = -1;
  won[i] = __atomic_compare_exchange_n(&owners[i >> 2], &nobody, i, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}
