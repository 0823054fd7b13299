# Builds NAME.parac and main.c into ./demo, in the folder where make runs.
#   make run               on a GPU if there is one, or else on the simulator
#   make run DEVICE=sim    or DEVICE=gpu
#   make run PARACC=path/to/paracc

NAME = bucket_sort
PARACC ?= paracc
DEVICE ?= auto
CFLAGS ?= -O2 -Wall -Wextra

sources := $(dir $(lastword $(MAKEFILE_LIST)))
config = $(shell "$(PARACC)" config $1 --device $(DEVICE))

demo: main.o $(NAME).o
	$(call config,compiler) $^ -o $@ $(call config,link-flags) $(LDFLAGS) -lm

run: demo
	./demo

main.o: $(sources)main.c $(NAME).h
	$(CC) $(CFLAGS) -I. $(call config,include-flags) -MMD -MP -c $< -o $@ \
	  $(if $(filter gpu,$(call config,device)),-DON_GPU)

$(NAME).o: $(NAME).cu
	$(call config,compiler) $(call config,compile-flags) -MMD -MP -c $< -o $@

# A pattern rule, so that one run of paracc makes both files.
%.cu %.h: $(sources)%.parac settings.txt
	"$(PARACC)" $< -o $*.cu --arch $(call config,arch) -MD -MP -MF $*.cu.d

# Changes only when the device or paracc does, and then everything is rebuilt.
settings.txt: FORCE
	@now=$$("$(PARACC)" config --device $(DEVICE) && cksum < "$$(command -v "$(PARACC)")") && \
	  { [ "$$now" = "$$(cat $@ 2>/dev/null)" ] || printf '%s\n' "$$now" > $@; }

clean:
	rm -f demo settings.txt main.o main.d $(addprefix $(NAME),.cu .h .o .d .cu.d)

.PHONY: run clean FORCE
.SUFFIXES:
.DELETE_ON_ERROR:
-include main.d $(NAME).d $(NAME).cu.d
