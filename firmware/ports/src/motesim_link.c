/* Frames on the serial line. */
#include <string.h>

#include "motesim.h"
#include "motesim_board.h"

enum { END = 0xc0, ESCAPE = 0xdb, ESCAPED_END = 0xdc, ESCAPED_ESCAPE = 0xdd };
#define CRC_BYTES 4

static uint8_t incoming[160];
static uint32_t incoming_bytes;
static bool is_escaped;

uint32_t motesim_crc32(uint32_t crc, const void *bytes, uint32_t length) {
  crc = ~crc;
  for (uint32_t at = 0; at < length; at++) {
    crc ^= ((const uint8_t *)bytes)[at];
    for (int bit = 0; bit < 8; bit++) crc = (crc >> 1) ^ (0xedb88320u & -(crc & 1));
  }
  return ~crc;
}

uint32_t motesim_link_take(uint8_t byte, const uint8_t **frame) {
  if (byte != END) {
    if (byte != ESCAPE && incoming_bytes < sizeof incoming)
      incoming[incoming_bytes++] = !is_escaped ? byte : byte == ESCAPED_END ? END : ESCAPE;
    is_escaped = byte == ESCAPE;
    return 0;
  }
  const uint32_t length = incoming_bytes > CRC_BYTES ? incoming_bytes - CRC_BYTES : 0;
  const uint32_t crc = motesim_crc32(0, incoming, length);
  incoming_bytes = 0;
  is_escaped = false;
  *frame = incoming;
  return memcmp(&crc, incoming + length, CRC_BYTES) == 0 ? length : 0;
}

static uint32_t put(uint32_t crc, const void *bytes, uint32_t length) {
  for (uint32_t at = 0; at < length; at++) {
    const uint8_t byte = ((const uint8_t *)bytes)[at];
    if (byte == END || byte == ESCAPE) board_serial_put(ESCAPE);
    board_serial_put(byte == END ? ESCAPED_END : byte == ESCAPE ? ESCAPED_ESCAPE : byte);
  }
  return motesim_crc32(crc, bytes, length);
}

void motesim_link_send(uint8_t kind, const void *head, uint32_t head_bytes, const void *body, uint32_t body_bytes) {
  board_serial_put(END);
  const uint32_t crc = put(put(put(0, &kind, 1), head, head_bytes), body, body_bytes);
  put(0, &crc, CRC_BYTES);
  board_serial_put(END);
}
