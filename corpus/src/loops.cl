#include "common.h"

kernel void row_sums(global int *sums, global const int *matrix, int width) {
  int row = GLOBAL_ID, sum = 0;
#pragma nounroll
  for (int x = 0; x < width; x++)
    sum += matrix[row * width + x];
  sums[row] = sum;
}

kernel void taps(global float *out, global const float *in, constant float *weights, uint enabled) {
  uint i = GLOBAL_ID;
  float sum = 0;
#pragma nounroll
  for (uint tap = 0; enabled != 0; tap++, enabled >>= 1)
    if (enabled & 1)
      sum += weights[tap] * in[i + tap];
  out[i] = sum;
}

kernel void power(global uint *values, uint exponent) {
  uint i = GLOBAL_ID, base = values[i], result = 1;
  for (; exponent != 0; exponent >>= 1, base *= base)
    result = exponent & 1 ? result * base : result;
  values[i] = result;
}
