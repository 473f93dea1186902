/* What a board calls: from its main loop, one call at a time, and never from an interrupt or a board_ function. */
#ifndef MOTESIM_H
#define MOTESIM_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define MOTESIM_INTERFACE 1

/* The bytes must stay where they are while the firmware runs. */
struct motesim_image {
  const uint8_t *module;
  uint32_t module_bytes;
  uint32_t memory_bytes;
  const uint32_t *config;
  uint32_t config_words;
};

/* These return NULL, or what went wrong. After a fault the firmware is stopped until the next load. */
const char *motesim_load(const struct motesim_image *image);
const char *motesim_boot(void);
const char *motesim_alarm(void);
/* A frame without its checksum. */
const char *motesim_receive(const uint8_t *frame, uint32_t length);
const char *motesim_send_done(bool acked);

/* -1 while the firmware has no network time. */
int64_t motesim_network_ticks(void);

/* Loads and boots the newest whole slot. */
const char *motesim_loader_boot(void);
/* For each frame that motesim_link_take() gives. False if it was not for the loader. */
bool motesim_loader_serve(const uint8_t *frame, uint32_t length);

/* The serial line carries SLIP frames (RFC 1055):  kind (1) | content | CRC-32 of both (4) */
enum motesim_kind {
  MOTESIM_SERIAL = 1,
  MOTESIM_TRACE,
  MOTESIM_REPLY,
  MOTESIM_BEGIN,
  MOTESIM_DATA,
  MOTESIM_COMMIT,
  MOTESIM_START,
  MOTESIM_FIRST_BOARD_KIND = 16,
};
/* Takes a byte from the line. If that ends a sound frame, returns the frame's length without the CRC; else 0. */
uint32_t motesim_link_take(uint8_t byte, const uint8_t **frame);
/* The content is both parts, one after the other. */
void motesim_link_send(uint8_t kind, const void *head, uint32_t head_bytes, const void *body, uint32_t body_bytes);
/* Start with a crc of 0. */
uint32_t motesim_crc32(uint32_t crc, const void *bytes, uint32_t length);

#ifdef __cplusplus
}
#endif
#endif
