/* Makes the chip one mote of a simulation: the simulator sends each event, and answers the board's calls. */
#ifndef TETHER_H
#define TETHER_H

#include "motesim_runtime.h"

extern bool tether_is_on;
/* The simulated counter, which stands still during an event. */
extern uint32_t tether_ticks;

/* False if the frame was not an event. */
bool tether_serve(const uint8_t *frame, uint32_t length);
/* Waits for an answer only if it `has_result`. */
uint64_t tether_call(enum motesim_import import, bool has_result, const void *content, uint32_t length);

#endif
