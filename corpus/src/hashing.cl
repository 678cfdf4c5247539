#include "common.h"

HELPER uint rotl(uint x, uint n) { return x << n | x >> (32 - n); }

kernel void mix32(global uint *keys, uint seed) {
  uint i = GLOBAL_ID, h = keys[i] + seed;
  h = rotl(h * 0x2f6b4c1du, 13) + 0x51ed270bu + i;
  h ^= h >> 15;
  keys[i] = h * 9 ^ h >> 11 ^ seed;
}

kernel void mix64(global ulong *keys, ulong seed) {
  uint i = GLOBAL_ID;
  ulong h = keys[i] ^ seed;
  h = (h ^ h >> 33) * 0x6a09e667f3bcc909ul;
  keys[i] = (h << 7 | h >> 57) + (seed << 32) + i;
}

kernel void round_of_four(global uint4 *state, uint key) {
  uint i = GLOBAL_ID;
  uint4 s = state[i];
  uint choice = (s.x & s.y) | (~s.x & s.z), majority = (s.x & s.y) ^ (s.x & s.w) ^ (s.y & s.w);
  state[i] = (uint4)(s.w + choice + key, rotl(s.x, 5) ^ rotl(s.x, 18) ^ s.y, majority, __builtin_bswap32(s.z));
}
