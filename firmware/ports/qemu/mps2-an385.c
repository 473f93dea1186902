/* Arm's MPS2 with a Cortex-M3. Its code memory is RAM, which keeps its content through a reset. */
#include <string.h>

#include "chip.h"
#include "motesim_board.h"

#define UART_DATA REGISTER(0x40004000)
#define UART_STATE REGISTER(0x40004004)
#define UART_CONTROL REGISTER(0x40004008)
#define UART_DIVIDER REGISTER(0x40004010)
#define COUNTER REGISTER(0x40028018)
#define COUNTER_PRESCALE REGISTER(0x4002801c)
enum { SEND_FULL = 1, RECEIVE_FULL = 2, SEND_AND_RECEIVE = 3 };
#define CLOCK_HZ 25000000
#define FIRST_SLOT 0x30000
#define SLOT_BYTES 0x20000

void chip_start(void) {
  UART_DIVIDER = CLOCK_HZ / 115200;
  UART_CONTROL = SEND_AND_RECEIVE;
  /* QEMU hands over bytes that came earlier only after a read. */
  (void)UART_DATA;
  COUNTER_PRESCALE = CLOCK_HZ / 1000000 - 1;
}

uint32_t chip_microseconds(void) { return COUNTER; }

int chip_serial_get(void) { return UART_STATE & RECEIVE_FULL ? (int)UART_DATA : -1; }

void board_serial_put(uint8_t byte) {
  while (UART_STATE & SEND_FULL) continue;
  UART_DATA = byte;
}

const uint8_t *board_slot(unsigned slot) { return (const uint8_t *)(FIRST_SLOT + slot * SLOT_BYTES); }

uint32_t board_slot_bytes(void) { return SLOT_BYTES; }

void board_flash_erase(unsigned slot) { memset((uint8_t *)board_slot(slot), 0xff, SLOT_BYTES); }

void board_flash_write(unsigned slot, uint32_t offset, const uint8_t *bytes, uint32_t length) {
  /* Like flash, it can only clear bits. */
  for (uint32_t at = 0; at < length; at++) ((uint8_t *)board_slot(slot))[offset + at] &= bytes[at];
}
