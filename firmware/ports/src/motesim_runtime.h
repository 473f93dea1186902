/* Between the platform and a WebAssembly runtime. Define MOTESIM_WASM2C, MOTESIM_WASM3 or MOTESIM_WAMR. */
#ifndef MOTESIM_RUNTIME_H
#define MOTESIM_RUNTIME_H

#include "motesim.h"

#if defined(MOTESIM_WASM2C) + defined(MOTESIM_WASM3) + defined(MOTESIM_WAMR) != 1
#error "Define one of MOTESIM_WASM2C, MOTESIM_WASM3 and MOTESIM_WAMR"
#endif

/* The imports of module "hal": name, number of arguments, and result (v none, i 32 bits, I 64 bits). */
#define MOTESIM_IMPORTS(X)                                                                                             \
  X(clockTicks, 0, i)                                                                                                  \
  X(alarmSet, 1, v)                                                                                                    \
  X(radioInit, 2, v)                                                                                                   \
  X(radioTune, 3, i)                                                                                                   \
  X(radioListen, 0, v)                                                                                                 \
  X(radioSleep, 0, v)                                                                                                  \
  X(radioClear, 0, i)                                                                                                  \
  X(radioSend, 3, i)                                                                                                   \
  X(radioReceivedTick, 0, i)                                                                                           \
  X(radioReceivedDbm, 0, i)                                                                                            \
  X(utcTicks, 0, I)                                                                                                    \
  X(sensorRead, 1, i)                                                                                                  \
  X(serialWrite, 2, v)                                                                                                 \
  X(entropy, 0, i)                                                                                                     \
  X(config, 1, i)                                                                                                      \
  X(trace, 3, v)

#define MOTESIM_ARGUMENTS_0 ""
#define MOTESIM_ARGUMENTS_1 "i"
#define MOTESIM_ARGUMENTS_2 "ii"
#define MOTESIM_ARGUMENTS_3 "iii"

#define MOTESIM_IMPORT_ID(name, count, result) MOTESIM_IMPORT_##name,
enum motesim_import { MOTESIM_IMPORTS(MOTESIM_IMPORT_ID) MOTESIM_IMPORT_COUNT };

enum motesim_export {
  MOTESIM_EXPORT_START,
  MOTESIM_EXPORT_BOOT,
  MOTESIM_EXPORT_ALARM,
  MOTESIM_EXPORT_RECEIVE,
  MOTESIM_EXPORT_SEND_DONE,
  MOTESIM_EXPORT_NETWORK_TICKS,
  MOTESIM_EXPORT_COUNT,
};
#define MOTESIM_EXPORT_NAMES {"_start", "onBoot", "onAlarm", "onReceive", "onSendDone", "networkTicks"}

/* False if the firmware gave a pointer outside its memory, and the runtime must trap. */
bool motesim_import(enum motesim_import import, const uint32_t arguments[3], uint64_t *result);

/* Replaces whatever was loaded. */
const char *motesim_runtime_load(const struct motesim_image *image);
/* An export that the module lacks does nothing, and leaves the result alone. */
const char *motesim_runtime_call(enum motesim_export handler, uint32_t argument, int64_t *result);
uint8_t *motesim_runtime_memory(void);

#endif
