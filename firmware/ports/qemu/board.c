/* The QEMU board. On its own it has a timer and a radio that nobody hears; tethered, the simulator is both. */
#include <stddef.h>
#include <string.h>

#include "chip.h"
#include "motesim_board.h"
#include "tether.h"

#define WORDS(...) (uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__})
#define TELL(name, ...) (tether_is_on ? (void)tether_call(MOTESIM_IMPORT_##name, false, __VA_ARGS__) : (void)0)
#define ASK(name, alone, ...) (tether_is_on ? tether_call(MOTESIM_IMPORT_##name, true, __VA_ARGS__) : (uint64_t)(alone))

static bool has_alarm, is_sending;
static uint32_t alarm_tick;

uint32_t board_clock_ticks(void) { return tether_is_on ? tether_ticks : chip_microseconds(); }

void board_alarm_set(uint32_t tick) {
  has_alarm = !tether_is_on;
  alarm_tick = tick;
  TELL(alarmSet, WORDS(tick));
}

void board_radio_init(uint32_t address) { TELL(radioInit, WORDS(address)); }

enum board_radio_status board_radio_tune(int32_t channel, int32_t power_dbm, int32_t cca_dbm) {
  return ASK(radioTune, BOARD_RADIO_OK, WORDS(channel, power_dbm, cca_dbm));
}

void board_radio_listen(void) { TELL(radioListen, NULL, 0); }

void board_radio_sleep(void) { TELL(radioSleep, NULL, 0); }

bool board_radio_clear(void) { return ASK(radioClear, true, NULL, 0); }

enum board_radio_status board_radio_send(const uint8_t *frame, uint32_t length, uint32_t stamp_offset) {
  uint8_t content[128] = {stamp_offset};
  memcpy(content + 1, frame, length);
  is_sending = !tether_is_on;
  return ASK(radioSend, BOARD_RADIO_OK, content, 1 + length);
}

uint32_t board_radio_received_tick(void) { return ASK(radioReceivedTick, 0, NULL, 0); }

int32_t board_radio_received_dbm(void) { return ASK(radioReceivedDbm, 0, NULL, 0); }

uint32_t board_entropy(void) { return ASK(entropy, chip_microseconds() * 2654435761u, NULL, 0); }

uint32_t board_sensor_read(uint32_t index) { return ASK(sensorRead, 0, WORDS(index)); }

int64_t board_utc_ticks(void) { return ASK(utcTicks, -1, NULL, 0); }

void board_trace(uint32_t event, uint32_t first, uint32_t second) {
  if (tether_is_on) TELL(trace, WORDS(event, first, second));
  else motesim_link_send(MOTESIM_TRACE, WORDS(event, first, second), NULL, 0);
}

static void serve_serial(void) {
  const int byte = chip_serial_get();
  const uint8_t *frame;
  const uint32_t length = byte < 0 ? 0 : motesim_link_take(byte, &frame);
  if (length == 0) return;
  if (frame[0] < MOTESIM_FIRST_BOARD_KIND) tether_is_on = false;
  if (!motesim_loader_serve(frame, length)) tether_serve(frame, length);
}

int main(void) {
  chip_start();
  motesim_loader_boot();
  for (;;) {
    serve_serial();
    if (tether_is_on) {
      has_alarm = is_sending = false;
    } else if (is_sending) {
      is_sending = false;
      motesim_send_done(false);
    } else if (has_alarm && (int32_t)(chip_microseconds() - alarm_tick) >= 0) {
      has_alarm = false;
      motesim_alarm();
    }
  }
}
