/* WAMR 2.4's interpreter. It changes the module as it loads, so that gets a copy on the heap. */
#ifdef MOTESIM_WAMR
#include <stdlib.h>
#include <string.h>

#include "motesim_runtime.h"
#include "wasm_export.h"

#define STACK_BYTES 4096

#define RESULT_v ""
#define RESULT_i "i"
#define RESULT_I "I"
#define DESCRIBE(name, count, result)                                                                                  \
  {#name, (void *)serve, "(" MOTESIM_ARGUMENTS_##count ")" RESULT_##result, (void *)(MOTESIM_IMPORT_##name * 4 + count)},

static uint8_t *copy;
static wasm_module_t module;
static wasm_module_inst_t instance;
static wasm_exec_env_t environment;
static wasm_function_inst_t handlers[MOTESIM_EXPORT_COUNT];
static char fault[96];

static void serve(wasm_exec_env_t from, uint64_t *slots) {
  const uintptr_t attached = (uintptr_t)wasm_runtime_get_function_attachment(from);
  uint32_t arguments[3] = {0};
  uint64_t result = 0;
  for (unsigned index = 0; index < attached % 4; index++) arguments[index] = slots[index];
  if (!motesim_import(attached / 4, arguments, &result))
    wasm_runtime_set_exception(instance, "out of bounds memory access");
  slots[0] = result;
}

static bool start_runtime(void) {
  /* WAMR sorts this in place. */
  static NativeSymbol imports[] = {MOTESIM_IMPORTS(DESCRIBE)};
  static bool has_started;
  if (!has_started)
    has_started = wasm_runtime_init() && wasm_runtime_register_natives_raw("hal", imports, MOTESIM_IMPORT_COUNT);
  return has_started;
}

static void unload(void) {
  if (environment != NULL) wasm_runtime_destroy_exec_env(environment);
  if (instance != NULL) wasm_runtime_deinstantiate(instance);
  if (module != NULL) wasm_runtime_unload(module);
  free(copy);
  environment = NULL, instance = NULL, module = NULL, copy = NULL;
}

const char *motesim_runtime_load(const struct motesim_image *image) {
  static const char *const names[] = MOTESIM_EXPORT_NAMES;
  unload();
  if (!start_runtime() || (copy = malloc(image->module_bytes)) == NULL) return "out of memory";
  memcpy(copy, image->module, image->module_bytes);
  if ((module = wasm_runtime_load(copy, image->module_bytes, fault, sizeof fault)) == NULL) return fault;
  if ((instance = wasm_runtime_instantiate(module, STACK_BYTES, 0, fault, sizeof fault)) == NULL) return fault;
  if ((environment = wasm_runtime_create_exec_env(instance, STACK_BYTES)) == NULL) return "out of memory";
  for (int handler = 0; handler < MOTESIM_EXPORT_COUNT; handler++)
    handlers[handler] = wasm_runtime_lookup_function(instance, names[handler]);
  return NULL;
}

const char *motesim_runtime_call(enum motesim_export handler, uint32_t argument, int64_t *result) {
  uint32_t cells[2] = {argument, 0};
  if (handlers[handler] == NULL) return NULL;
  if (!wasm_runtime_call_wasm(environment, handlers[handler], wasm_func_get_param_count(handlers[handler], instance) > 0,
                              cells))
    return wasm_runtime_get_exception(instance);
  if (result != NULL) memcpy(result, cells, sizeof cells);
  return NULL;
}

uint8_t *motesim_runtime_memory(void) { return wasm_runtime_addr_app_to_native(instance, 0); }
#endif
