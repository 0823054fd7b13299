# Builds main.c into ./demo, in the folder where make runs.
#   make run               on a GPU if there is one, or else on the simulator
#   make run DEVICE=sim    or DEVICE=gpu, or DEVICE=cpu
#   make run PARACC=path/to/paracc

PARACC ?= paracc
PARACC_DEVICE ?= $(DEVICE)
CFLAGS ?= -O2 -Wall -Wextra

vpath %.c $(dir $(lastword $(MAKEFILE_LIST)))
include $(or $(shell "$(PARACC)" config makefile),$(error Set PARACC to the path of paracc))

demo: main.o
	$(CC) $(LDFLAGS) $^ -o $@

run: demo
	@echo "Checkpoint: 60 steps of heat on a plate, killed at step 35."
	@rm -f unbroken.safetensors broken.safetensors
	@./demo unbroken.safetensors
	@exec 2>/dev/null; ! ./demo broken.safetensors 35
	@./demo broken.safetensors
	@cmp unbroken.safetensors broken.safetensors
	@echo "  It ends with the same bits as an unbroken run."

clean:
	rm -rf demo *.o *.safetensors .parac-*.partial $(PARACC_STATE)

.PHONY: run clean
