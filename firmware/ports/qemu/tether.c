/* host/flash/tether.ts is the other end, and gives the frames. */
#include "tether.h"

#include <string.h>
#include <unistd.h>

#include "chip.h"

enum { EVENT = MOTESIM_FIRST_BOARD_KIND, CALL, ANSWER, DONE };
#define EVENT_HEADER_BYTES 6
#define MEASURE_RAM MOTESIM_EXPORT_COUNT

extern uint32_t __data_start[], __heap_end[], __stack[];

bool tether_is_on;
uint32_t tether_ticks;
static uint32_t microseconds_on_the_line;

uint64_t tether_call(enum motesim_import import, bool has_result, const void *content, uint32_t length) {
  const uint32_t began_at = chip_microseconds();
  const uint8_t id = import;
  uint64_t result = 0;
  motesim_link_send(CALL, &id, 1, content, length);
  while (has_result) {
    const int byte = chip_serial_get();
    const uint8_t *frame;
    const uint32_t bytes = byte < 0 ? 0 : motesim_link_take(byte, &frame);
    if (bytes == 0) continue;
    /* Anything else means that the simulator has gone, and another program wants the loader. */
    if (frame[0] == ANSWER && bytes <= 1 + sizeof result) memcpy(&result, frame + 1, bytes - 1);
    else tether_is_on = false;
    break;
  }
  microseconds_on_the_line += chip_microseconds() - began_at;
  return result;
}

/* Data, the heap at its largest, and the stack as far down as it has ever been written. QEMU's RAM starts as zeros. */
static uint32_t ram_bytes_used(void) {
  const uint32_t *lowest = __heap_end;
  while (lowest < __stack && *lowest == 0) lowest++;
  return ((char *)sbrk(0) - (char *)__data_start) + ((const char *)__stack - (const char *)lowest);
}

bool tether_serve(const uint8_t *frame, uint32_t length) {
  if (length < EVENT_HEADER_BYTES || frame[0] != EVENT) return false;
  const char *fault = NULL;
  struct {
    int64_t result;
    uint32_t microseconds;
  } done = {0, chip_microseconds()};
  tether_is_on = true;
  microseconds_on_the_line = 0;
  memcpy(&tether_ticks, frame + 2, 4);
  switch (frame[1]) {
  case MOTESIM_EXPORT_BOOT: fault = motesim_loader_boot(); break;
  case MOTESIM_EXPORT_ALARM: fault = motesim_alarm(); break;
  case MOTESIM_EXPORT_RECEIVE: fault = motesim_receive(frame + EVENT_HEADER_BYTES, length - EVENT_HEADER_BYTES); break;
  case MOTESIM_EXPORT_SEND_DONE: fault = motesim_send_done(length > EVENT_HEADER_BYTES); break;
  case MOTESIM_EXPORT_NETWORK_TICKS: done.result = motesim_network_ticks(); break;
  case MEASURE_RAM: done.result = ram_bytes_used(); break;
  }
  done.microseconds = chip_microseconds() - done.microseconds - microseconds_on_the_line;
  motesim_link_send(DONE, &done, 12, fault, fault == NULL ? 0 : strlen(fault));
  return true;
}
