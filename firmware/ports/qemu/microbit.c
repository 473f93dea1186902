/* The BBC micro:bit's nRF51822: a Cortex-M0 with 16 KiB of RAM. */
#include <string.h>

#include "chip.h"
#include "motesim_board.h"

#define UART_START_RECEIVING REGISTER(0x40002000)
#define UART_START_SENDING REGISTER(0x40002008)
#define UART_HAS_RECEIVED REGISTER(0x40002108)
#define UART_HAS_SENT REGISTER(0x4000211c)
#define UART_ENABLE REGISTER(0x40002500)
#define UART_RECEIVED REGISTER(0x40002518)
#define UART_SEND REGISTER(0x4000251c)
#define TIMER_START REGISTER(0x40008000)
#define TIMER_CAPTURE REGISTER(0x40008040)
#define TIMER_WIDTH REGISTER(0x40008508)
#define TIMER_PRESCALE REGISTER(0x40008510)
#define TIMER_CAPTURED REGISTER(0x40008540)
#define FLASH_IS_READY REGISTER(0x4001e400)
#define FLASH_MODE REGISTER(0x4001e504)
#define FLASH_ERASE_PAGE REGISTER(0x4001e508)
enum { READING, WRITING, ERASING };
enum { UART_ON = 4, WIDTH_32 = 3, DIVIDE_BY_16 = 4 };
#define PAGE_BYTES 1024
#define FIRST_SLOT 0x30000
#define SLOT_BYTES 0x8000

void chip_start(void) {
  UART_ENABLE = UART_ON;
  UART_START_RECEIVING = UART_START_SENDING = 1;
  TIMER_WIDTH = WIDTH_32;
  TIMER_PRESCALE = DIVIDE_BY_16;
  TIMER_START = 1;
}

uint32_t chip_microseconds(void) {
  TIMER_CAPTURE = 1;
  return TIMER_CAPTURED;
}

int chip_serial_get(void) {
  if (!UART_HAS_RECEIVED) return -1;
  UART_HAS_RECEIVED = 0;
  return UART_RECEIVED;
}

void board_serial_put(uint8_t byte) {
  UART_HAS_SENT = 0;
  UART_SEND = byte;
  while (!UART_HAS_SENT) continue;
}

const uint8_t *board_slot(unsigned slot) { return (const uint8_t *)(FIRST_SLOT + slot * SLOT_BYTES); }

uint32_t board_slot_bytes(void) { return SLOT_BYTES; }

void board_flash_erase(unsigned slot) {
  FLASH_MODE = ERASING;
  for (uint32_t offset = 0; offset < SLOT_BYTES; offset += PAGE_BYTES) {
    FLASH_ERASE_PAGE = (uint32_t)board_slot(slot) + offset;
    while (!FLASH_IS_READY) continue;
  }
  FLASH_MODE = READING;
}

void board_flash_write(unsigned slot, uint32_t offset, const uint8_t *bytes, uint32_t length) {
  FLASH_MODE = WRITING;
  for (uint32_t at = 0, word; at < length; at += 4) {
    memcpy(&word, bytes + at, 4);
    REGISTER((uint32_t)board_slot(slot) + offset + at) = word;
    while (!FLASH_IS_READY) continue;
  }
  FLASH_MODE = READING;
}
