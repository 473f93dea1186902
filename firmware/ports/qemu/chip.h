/* What differs between QEMU's machines, beside the slots of motesim_board.h. */
#ifndef CHIP_H
#define CHIP_H

#include <stdint.h>

#define REGISTER(address) (*(volatile uint32_t *)(address))

void chip_start(void);
uint32_t chip_microseconds(void);
/* -1 if there is no byte. */
int chip_serial_get(void);

#endif
