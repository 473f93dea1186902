/* The module as C, linked in at build time from the image's folder. A slot then only brings a configuration. */
#ifdef MOTESIM_WASM2C
#include <setjmp.h>
#include <string.h>

#include "motesim_module.h"
#include "motesim_runtime.h"

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-function"
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wunused-variable"
#pragma GCC diagnostic ignored "-Wunused-but-set-variable"
#pragma GCC diagnostic ignored "-Wtype-limits"
#pragma GCC diagnostic ignored "-Wunused-value"
#include "motesim_translated.inc"
#pragma GCC diagnostic pop

uint32_t wasm_rt_call_stack_depth;
static w2c_mote mote;
static uint64_t linear_memory[MOTESIM_MEMORY_BYTES / 8];
static wasm_rt_funcref_t functions[MOTESIM_TABLE_SIZE + 1];
static jmp_buf on_trap;

void wasm_rt_trap(wasm_rt_trap_t trap) { longjmp(on_trap, trap); }

void wasm_rt_allocate_memory(wasm_rt_memory_t *memory, uint32_t pages, uint32_t most, bool is64, uint32_t page_bytes) {
  (void)pages, (void)most, (void)is64, (void)page_bytes;
  *memory = (wasm_rt_memory_t){memset(linear_memory, 0, sizeof linear_memory), sizeof linear_memory};
}

void wasm_rt_allocate_funcref_table(wasm_rt_funcref_table_t *table, uint32_t size, uint32_t most) {
  (void)most;
  *table = (wasm_rt_funcref_table_t){functions, size};
}

static uint64_t serve(enum motesim_import import, uint32_t first, uint32_t second, uint32_t third) {
  uint64_t result = 0;
  if (!motesim_import(import, (uint32_t[]){first, second, third}, &result)) wasm_rt_trap(WASM_RT_TRAP_OOB);
  return result;
}

#define TYPE_v void
#define TYPE_i u32
#define TYPE_I u64
#define RETURN_v
#define RETURN_i return
#define RETURN_I return
#define PARAMETERS_0
#define PARAMETERS_1 , u32 a
#define PARAMETERS_2 , u32 a, u32 b
#define PARAMETERS_3 , u32 a, u32 b, u32 c
#define VALUES_0 0, 0, 0
#define VALUES_1 a, 0, 0
#define VALUES_2 a, b, 0
#define VALUES_3 a, b, c
#define DEFINE_IMPORT(name, count, result)                                                                             \
  TYPE_##result w2c_hal_##name(struct w2c_hal *hal PARAMETERS_##count) {                                               \
    (void)hal;                                                                                                         \
    RETURN_##result serve(MOTESIM_IMPORT_##name, VALUES_##count);                                                      \
  }
struct w2c_hal;
MOTESIM_IMPORTS(DEFINE_IMPORT)

const char *motesim_runtime_load(const struct motesim_image *image) {
  if (image->module != NULL && motesim_crc32(0, image->module, image->module_bytes) != MOTESIM_MODULE_CRC)
    return "wasm2c has another module linked in: rebuild the board's program";
  if (setjmp(on_trap) != 0) return "the module's data does not fit its memory";
  wasm2c_mote_instantiate(&mote, NULL);
  return NULL;
}

static void call_export(enum motesim_export handler, uint32_t argument, int64_t *result) {
  (void)argument, (void)result;
  switch (handler) { MOTESIM_EXPORT_CASES default : break; }
}

const char *motesim_runtime_call(enum motesim_export handler, uint32_t argument, int64_t *result) {
  wasm_rt_call_stack_depth = 0;
  switch (setjmp(on_trap)) {
  case 0: call_export(handler, argument, result); return NULL;
  case WASM_RT_TRAP_OOB: return "out of bounds memory access";
  case WASM_RT_TRAP_DIV_BY_ZERO: return "division by zero";
  case WASM_RT_TRAP_EXHAUSTION: return "calls nested too deeply";
  default: return "trap";
  }
}

uint8_t *motesim_runtime_memory(void) { return (uint8_t *)linear_memory; }
#endif
