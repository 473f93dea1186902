# make run [MACHINE=microbit] [IMAGE=gateway] [RUNTIME=wasm3 WASM3=folder-of-its-sources]
MACHINE ?= mps2-an385
RUNTIME ?= wasm2c
IMAGE ?= mote
PROGRAM = build/$(MACHINE)-$(RUNTIME)-$(IMAGE).elf

CPU_mps2-an385 = cortex-m3
RAM_mps2-an385 = 0x400000
STACK_mps2-an385 = 0x10000
CPU_microbit = cortex-m0
RAM_microbit = 0x4000
STACK_microbit = 0x1000

FLAGS_wasm2c = -DMOTESIM_WASM2C
FLAGS_wasm3 = -DMOTESIM_WASM3 -isystem $(WASM3) -Dd_m3HasFloat=0 -Dd_m3VerboseErrorMessages=0 \
	-Dd_m3CodePageAlignSize=1024 -Dd_m3MaxFunctionStackHeight=256
SOURCES_wasm3 = $(patsubst %,$(WASM3)/m3_%.c,bind code compile core env exec function info module parse)

SOURCES = board.c tether.c $(MACHINE).c $(wildcard ../src/*.c) $(SOURCES_$(RUNTIME))
# The program ends where the first slot begins.
LAYOUT = __flash=0 __flash_size=0x30000 __ram=0x20000000 __ram_size=$(RAM_$(MACHINE)) __stack_size=$(STACK_$(MACHINE))

$(PROGRAM): $(SOURCES) $(wildcard *.h ../src/*.h ../images/$(IMAGE)/*)
	mkdir -p build
	arm-none-eabi-gcc -mcpu=$(CPU_$(MACHINE)) -mthumb -Os -DNDEBUG -ffunction-sections -fdata-sections $(CFLAGS) \
		$(LAYOUT:%=-Wl,--defsym=%) --specs=picolibc.specs -DPICOLIBC_INTEGER_PRINTF_SCANF \
		-I../src -I../images/$(IMAGE) $(FLAGS_$(RUNTIME)) $(SOURCES) -o $@

# It prints the pseudo-terminal that stands for the serial port.
run: $(PROGRAM)
	qemu-system-arm -M $(MACHINE) -kernel $(PROGRAM) -display none -monitor none -nic none -serial pty

.PHONY: run
