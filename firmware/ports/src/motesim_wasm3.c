/* wasm3 0.5.0: it runs the module from flash, and compiles it to the heap. */
#ifdef MOTESIM_WASM3
#include "m3_env.h"
#include "motesim_runtime.h"
#include "wasm3.h"

#define STACK_BYTES 4096

#define DESCRIBE(name, count, result) {#name, #result "(" MOTESIM_ARGUMENTS_##count ")", count},
static const struct import {
  const char *name;
  const char *signature;
  uint8_t argument_count;
} imports[] = {MOTESIM_IMPORTS(DESCRIBE)};

static IM3Environment environment;
static IM3Runtime loaded;
static IM3Function handlers[MOTESIM_EXPORT_COUNT];

static m3ApiRawFunction(serve) {
  const struct import *import = _ctx->userdata;
  const char result_type = import->signature[0];
  uint32_t arguments[3] = {0};
  uint64_t result = 0;
  (void)runtime, (void)_mem;
  for (int index = 0; index < import->argument_count; index++) arguments[index] = _sp[(result_type != 'v') + index];
  if (!motesim_import(import - imports, arguments, &result)) return m3Err_trapOutOfBoundsMemoryAccess;
  if (result_type != 'v') _sp[0] = result;
  return m3Err_none;
}

const char *motesim_runtime_load(const struct motesim_image *image) {
  static const char *const names[] = MOTESIM_EXPORT_NAMES;
  IM3Module module;
  M3Result fault;
  if (loaded != NULL) m3_FreeRuntime(loaded);
  if (environment != NULL) m3_FreeEnvironment(environment);
  environment = m3_NewEnvironment();
  loaded = environment == NULL ? NULL : m3_NewRuntime(environment, STACK_BYTES, NULL);
  if (loaded == NULL) return m3Err_mallocFailed;
  loaded->memoryLimit = image->memory_bytes;

  if ((fault = m3_ParseModule(environment, &module, image->module, image->module_bytes))) return fault;
  if ((fault = m3_LoadModule(loaded, module))) {
    m3_FreeModule(module);
    return fault;
  }
  for (const struct import *import = imports; import < imports + MOTESIM_IMPORT_COUNT; import++) {
    fault = m3_LinkRawFunctionEx(module, "hal", import->name, import->signature, serve, import);
    if (fault && fault != m3Err_functionLookupFailed) return fault;
  }
  /* Left to itself it compiles each function on its first call, and could run out of memory in the field. */
  if ((fault = m3_CompileModule(module))) return fault;
  for (int handler = 0; handler < MOTESIM_EXPORT_COUNT; handler++)
    if (m3_FindFunction(&handlers[handler], loaded, names[handler])) handlers[handler] = NULL;
  return NULL;
}

const char *motesim_runtime_call(enum motesim_export handler, uint32_t argument, int64_t *result) {
  const IM3Function function = handlers[handler];
  const void *arguments[] = {&argument}, *results[] = {result};
  if (function == NULL) return NULL;
  const M3Result fault = m3_Call(function, m3_GetArgCount(function) > 0, arguments);
  return fault || result == NULL ? fault : m3_GetResults(function, 1, results);
}

uint8_t *motesim_runtime_memory(void) {
  uint32_t bytes;
  return m3_GetMemory(loaded, &bytes, 0);
}
#endif
