#include "common.h"

kernel void gather(global int *out, global const int *in, global const int *index, int stride) {
  int i = GLOBAL_ID;
  out[i] = in[index[i] * stride + 3] + in[i + stride];
}

kernel void repack_565(global uint *pixels, uint alpha) {
  uint i = GLOBAL_ID, p = pixels[i];
  uint r = p >> 11 & 31, g = p >> 5 & 63, b = p & 31;
  pixels[i] = alpha << 24 | r << 19 | g << 10 | b << 3;
}

kernel void widen(global long *out, global const int *a, global const uint *b, long bias) {
  uint i = GLOBAL_ID;
  long product = (long)a[i] * a[i + 1] + bias;
  out[i] = product < 0 ? -product : product + b[i];
}

kernel void count_above(global uint *counts, global const short *samples, int low, int high) {
  uint i = GLOBAL_ID, n = counts[i];
  int s = samples[i];
  s = s < low ? low : s > high ? high : s;
  counts[i] = (s > 100 ? n + 1 : n) ^ __builtin_popcount(s) ^ __builtin_clz(n | 1);
}

kernel void pick_buffer(global uint *out, global const uint *even, global const uint *odd, uint frame, uint flags) {
  global const uint *from = frame & 1 ? odd : even;
  uint scale = (flags & 8) != 0 ? frame : 1;
  out[GLOBAL_ID] = from[frame >> 1] * scale + (flags > frame);
}
