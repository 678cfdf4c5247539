#include "common.h"

kernel void blend(global float2 *out, global const float2 *over, float opacity) {
  uint i = GLOBAL_ID;
  float2 mixed = out[i] + opacity * (over[i] - out[i]);
  out[i] = (float2)(__builtin_fminf(__builtin_fmaxf(mixed.x, 0), 1), __builtin_fabsf(mixed.y));
}

kernel void fold_sign(global float *values, global const int *flags, float limit) {
  uint i = GLOBAL_ID;
  float v = values[i];
  v = flags[i] & 4 ? -v : v;
  values[i] = v > limit ? limit / v : __builtin_floorf(v * 0.5f) + (float)flags[i];
}

kernel void accumulate(global double *sums, global const ulong *ticks, double rate) {
  uint i = GLOBAL_ID;
  sums[i] = __builtin_fma(sums[i], rate, (double)(float)ticks[i]);
}

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void scale_halves(global half2 *values, float gain) {
  uint i = GLOBAL_ID;
  values[i] = values[i] * (half)gain + (half2)(1.0h, 0.25h);
}
