/* What a board provides. firmware/hal.ts says in full what each call must do. */
#ifndef MOTESIM_BOARD_H
#define MOTESIM_BOARD_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Timer: a 32-bit counter at the scenario's clock.tick_hz, and one alarm, which leads to motesim_alarm(). */
uint32_t board_clock_ticks(void);
void board_alarm_set(uint32_t tick);

/* Radio: IEEE 802.15.4 on PAN 0x0022, with address filter, automatic acks and checksum. It starts asleep. */
enum board_radio_status { BOARD_RADIO_OK, BOARD_RADIO_ASLEEP, BOARD_RADIO_BUSY, BOARD_RADIO_BAD_ARGUMENT };
void board_radio_init(uint32_t address);
enum board_radio_status board_radio_tune(int32_t channel, int32_t power_dbm, int32_t cca_dbm);
void board_radio_listen(void);
void board_radio_sleep(void);
bool board_radio_clear(void);
/* Copies the frame, and leads to motesim_send_done(). At a stamp_offset other than 0, adds the counter's value at
   the frame's start to the little-endian word there. */
enum board_radio_status board_radio_send(const uint8_t *frame, uint32_t length, uint32_t stamp_offset);
/* Of the frame given to motesim_receive(): the counter at its start, and its strength. */
uint32_t board_radio_received_tick(void);
int32_t board_radio_received_dbm(void);

void board_serial_put(uint8_t byte);

uint32_t board_entropy(void);
uint32_t board_sensor_read(uint32_t index);
/* -1 without a UTC receiver. */
int64_t board_utc_ticks(void);
/* May do nothing. */
void board_trace(uint32_t event, uint32_t first, uint32_t second);

/* Only for the loader: slots 0 and 1 in memory-mapped flash. Writes are multiples of 8 bytes, each place once. */
const uint8_t *board_slot(unsigned slot);
uint32_t board_slot_bytes(void);
void board_flash_erase(unsigned slot);
void board_flash_write(unsigned slot, uint32_t offset, const uint8_t *bytes, uint32_t length);

#ifdef __cplusplus
}
#endif
#endif
