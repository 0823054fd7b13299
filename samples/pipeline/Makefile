# Builds main.c, normalise.parac and tone_curve.cu into ./demo, in the folder where make runs.
#   make run               on a GPU if there is one, or else on the simulator
#   make run DEVICE=sim    or DEVICE=gpu
#   make run PARACC=path/to/paracc

PARACC ?= paracc
PARACC_DEVICE ?= $(DEVICE)
CFLAGS ?= -O2 -Wall -Wextra
override CPPFLAGS += -I.

sources := $(dir $(lastword $(MAKEFILE_LIST)))
$(foreach ending,c cu parac opi,$(eval vpath %.$(ending) $(sources)))
include $(or $(shell "$(PARACC)" config makefile),$(error Set PARACC to the path of paracc))

demo: main.o normalise.o tone_curve.o
	$(CC) $(LDFLAGS) $^ -o $@ -lm

main.o: normalise.h

run: demo
	./demo

clean:
	rm -rf demo *.o normalise.h $(PARACC_STATE)

.PHONY: run clean
