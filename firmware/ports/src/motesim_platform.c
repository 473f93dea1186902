/* The other side of firmware/hal.ts, for any runtime. */
#include <string.h>

#include "motesim_board.h"
#include "motesim_runtime.h"

#define RECEIVE_BUFFER_BYTES 128

static struct motesim_image loaded;
static bool is_running;
static bool has_receive_buffer;
static uint32_t receive_buffer;

static bool is_in_memory(uint32_t address, uint32_t length) {
  return address <= loaded.memory_bytes && length <= loaded.memory_bytes - address;
}

bool motesim_import(enum motesim_import import, const uint32_t arguments[3], uint64_t *result) {
  const uint32_t first = arguments[0], second = arguments[1], third = arguments[2];
  switch (import) {
  case MOTESIM_IMPORT_clockTicks: *result = board_clock_ticks(); break;
  case MOTESIM_IMPORT_alarmSet: board_alarm_set(first); break;
  case MOTESIM_IMPORT_radioInit:
    if (!is_in_memory(second, RECEIVE_BUFFER_BYTES)) return false;
    has_receive_buffer = true;
    receive_buffer = second;
    board_radio_init(first & 0xffff);
    break;
  case MOTESIM_IMPORT_radioTune: *result = board_radio_tune((int32_t)first, (int32_t)second, (int32_t)third); break;
  case MOTESIM_IMPORT_radioListen: board_radio_listen(); break;
  case MOTESIM_IMPORT_radioSleep: board_radio_sleep(); break;
  case MOTESIM_IMPORT_radioClear: *result = board_radio_clear(); break;
  case MOTESIM_IMPORT_radioSend:
    if (!is_in_memory(first, second)) return false;
    if (second < 3 || second > 125 || (third != 0 && (third > second || second - third < 4)))
      *result = BOARD_RADIO_BAD_ARGUMENT;
    else *result = board_radio_send(motesim_runtime_memory() + first, second, third);
    break;
  case MOTESIM_IMPORT_radioReceivedTick: *result = board_radio_received_tick(); break;
  case MOTESIM_IMPORT_radioReceivedDbm: *result = (uint32_t)board_radio_received_dbm(); break;
  case MOTESIM_IMPORT_utcTicks: *result = (uint64_t)board_utc_ticks(); break;
  case MOTESIM_IMPORT_sensorRead: *result = board_sensor_read(first); break;
  case MOTESIM_IMPORT_serialWrite:
    if (!is_in_memory(first, second)) return false;
    motesim_link_send(MOTESIM_SERIAL, motesim_runtime_memory() + first, second, NULL, 0);
    break;
  case MOTESIM_IMPORT_entropy: *result = board_entropy(); break;
  case MOTESIM_IMPORT_config: *result = first < loaded.config_words ? loaded.config[first] : 0; break;
  case MOTESIM_IMPORT_trace: board_trace(first, second, third); break;
  default: return false;
  }
  return true;
}

static const char *call(enum motesim_export handler, uint32_t argument, int64_t *result) {
  const char *fault = is_running ? motesim_runtime_call(handler, argument, result) : NULL;
  if (fault != NULL) is_running = false;
  return fault;
}

const char *motesim_load(const struct motesim_image *image) {
  loaded = *image;
  is_running = has_receive_buffer = false;
  board_radio_sleep();
  return motesim_runtime_load(image);
}

const char *motesim_boot(void) {
  is_running = true;
  const char *fault = call(MOTESIM_EXPORT_START, 0, NULL);
  return fault != NULL ? fault : call(MOTESIM_EXPORT_BOOT, 0, NULL);
}

const char *motesim_alarm(void) { return call(MOTESIM_EXPORT_ALARM, 0, NULL); }

const char *motesim_receive(const uint8_t *frame, uint32_t length) {
  if (!is_running || !has_receive_buffer || length > RECEIVE_BUFFER_BYTES) return NULL;
  uint8_t *buffer = motesim_runtime_memory() + receive_buffer;
  memcpy(buffer, frame, length);
  /* As in the simulator, which copies whole words. */
  memset(buffer + length, 0, -length & 3);
  return call(MOTESIM_EXPORT_RECEIVE, length, NULL);
}

const char *motesim_send_done(bool acked) { return call(MOTESIM_EXPORT_SEND_DONE, acked, NULL); }

int64_t motesim_network_ticks(void) {
  int64_t ticks = -1;
  call(MOTESIM_EXPORT_NETWORK_TICKS, 0, &ticks);
  return ticks;
}
