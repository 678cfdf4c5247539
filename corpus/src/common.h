// What the kernels need of a device library, from compiler builtins alone.
#define LOCAL_ID __builtin_amdgcn_workitem_id_x()
#define GROUP_ID __builtin_amdgcn_workgroup_id_x()
#define GLOBAL_ID (GROUP_ID * 256 + LOCAL_ID)
#define HELPER static inline __attribute__((always_inline))
