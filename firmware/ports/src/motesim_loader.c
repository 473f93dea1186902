/* The resident loader. An upload goes to the slot that is not in use, and its header is written last, once the
   checksum is right and the runtime has taken the module. docs/flashing.md gives the formats. */
#ifndef MOTESIM_NO_LOADER
#include <stddef.h>
#include <string.h>

#include "motesim.h"
#include "motesim_board.h"

#define SLOT_MAGIC 0x544c534du
#define SLOT_FORMAT 1
#define NO_SLOT 2u

struct header {
  uint32_t magic;
  uint16_t format;
  uint16_t interface;
  uint32_t module_bytes;
  uint32_t config_words;
  uint32_t memory_bytes;
  /* Of the fields above, the configuration and the module. */
  uint32_t crc;
  /* Left erased until a newer slot takes over. */
  uint32_t retired[2];
};
#define SEALED_BYTES offsetof(struct header, retired)

static unsigned target = NO_SLOT;
static uint32_t written_bytes;
/* A request whose reply was lost comes again. */
static uint32_t last_request_crc;
static const char *last_answer;

static const struct header *header_of(unsigned slot) { return (const struct header *)(const void *)board_slot(slot); }

static const char *check(const struct header *header, unsigned slot) {
  const uint32_t room = board_slot_bytes() - sizeof *header;
  if (header->magic != SLOT_MAGIC || header->format != SLOT_FORMAT) return "not a slot image of format 1";
  if (header->interface != MOTESIM_INTERFACE) return "the module has another interface version";
  if (header->config_words > room / 4 || header->module_bytes > room - 4 * header->config_words) return "too large";
  const uint32_t crc = motesim_crc32(motesim_crc32(0, header, offsetof(struct header, crc)), header_of(slot) + 1,
                                     4 * header->config_words + header->module_bytes);
  return crc == header->crc ? NULL : "the checksum is wrong";
}

static const char *load(const struct header *header, unsigned slot) {
  const uint32_t *config = (const uint32_t *)(header_of(slot) + 1);
  const struct motesim_image image = {(const uint8_t *)(config + header->config_words), header->module_bytes,
                                      header->memory_bytes, config, header->config_words};
  return motesim_load(&image);
}

/* A retired slot is better than none. */
static unsigned active_slot(void) {
  const bool is_whole[2] = {check(header_of(0), 0) == NULL, check(header_of(1), 1) == NULL};
  if (!is_whole[0]) return is_whole[1] ? 1 : NO_SLOT;
  return is_whole[1] && header_of(0)->retired[0] != UINT32_MAX && header_of(1)->retired[0] == UINT32_MAX ? 1 : 0;
}

const char *motesim_loader_boot(void) {
  const unsigned slot = active_slot();
  if (slot == NO_SLOT) return "no slot holds firmware";
  const char *fault = load(header_of(slot), slot);
  return fault != NULL ? fault : motesim_boot();
}

static const char *begin(uint32_t image_bytes) {
  if (image_bytes > board_slot_bytes()) return "the image is larger than a slot";
  target = active_slot() == 0 ? 1 : 0;
  written_bytes = sizeof(struct header);
  board_flash_erase(target);
  return NULL;
}

static const char *write_data(uint32_t offset, const uint8_t *bytes, uint32_t length) {
  if (target == NO_SLOT || offset != written_bytes) return "the upload was interrupted";
  if (length % 8 != 0 || length > board_slot_bytes() - offset) return "the data does not fit the slot";
  board_flash_write(target, offset, bytes, length);
  written_bytes += length;
  return NULL;
}

static const char *commit(const uint8_t *sealed) {
  static const uint8_t zeros[8];
  const unsigned slot = target;
  struct header header;
  target = NO_SLOT;
  if (slot == NO_SLOT) return "the upload was interrupted";
  memcpy(&header, sealed, SEALED_BYTES);
  const char *fault = check(&header, slot);
  if (fault != NULL) return fault;
  if ((fault = load(&header, slot)) != NULL) {
    motesim_loader_boot();
    return fault;
  }
  board_flash_write(slot, 0, sealed, SEALED_BYTES);
  if ((fault = check(header_of(slot), slot)) != NULL) {
    motesim_loader_boot();
    return fault;
  }
  if (header_of(!slot)->retired[0] == UINT32_MAX) board_flash_write(!slot, SEALED_BYTES, zeros, sizeof zeros);
  return NULL;
}

static const char *answer(uint8_t kind, uint32_t word, const uint8_t *rest, uint32_t rest_bytes) {
  if (kind == MOTESIM_BEGIN) return begin(word);
  if (kind == MOTESIM_DATA) return write_data(word, rest, rest_bytes);
  if (kind == MOTESIM_START) return motesim_loader_boot();
  if (rest_bytes != SEALED_BYTES) return "the header has the wrong size";
  const char *fault = commit(rest);
  /* The word asks it to wait for a start. */
  return fault != NULL || word != 0 ? fault : motesim_loader_boot();
}

/* A request is:  kind (1) | its number (4) | a word (4) | bytes. The reply is that number, and any fault as text. */
bool motesim_loader_serve(const uint8_t *frame, uint32_t length) {
  if (length < 9 || frame[0] < MOTESIM_BEGIN || frame[0] > MOTESIM_START) return false;
  const uint32_t crc = motesim_crc32(0, frame, length);
  uint32_t number, word;
  memcpy(&number, frame + 1, 4);
  memcpy(&word, frame + 5, 4);
  if (crc != last_request_crc) last_answer = answer(frame[0], word, frame + 9, length - 9);
  last_request_crc = crc;
  motesim_link_send(MOTESIM_REPLY, &number, 4, last_answer, last_answer == NULL ? 0 : strlen(last_answer));
  return true;
}
#endif
