# Builds the benchmarks in the folder where make runs, and runs the one that suits the machine.
#   times    on a GPU, beside Thrust, CUB and cuDNN
#   counts   on the simulator
# DEVICE=gpu or DEVICE=sim chooses, ARGS=--tiny shrinks the cases, and CUDNN_HOME names a cuDNN.
# The target `kit` makes a folder for a GPU machine that cannot build paracc; ARCH names its card.

PARACC ?= paracc
DEVICE ?= auto

sources := $(dir $(lastword $(MAKEFILE_LIST)))
ifdef kit_version
config = $(kit_$1)
version = $(kit_version)
else
config = $(shell "$(PARACC)" config $1 --device $2)
version = $(shell "$(PARACC)" --version)
endif
ARCH ?= $(call config,arch,$(DEVICE))
samples := bucket_sort batchnorm
direct := direct_sort direct_batchnorm
shared := $(samples) $(direct) batchnorm_cases contenders driver problem record sort_cases

nvcc := $(call config,compiler,gpu 2>/dev/null)
# Before version 4.4, make keeps the variables of its command line from $(shell).
cudnn := $(if $(nvcc),$(shell CUDNN_HOME="$(CUDNN_HOME)" $(sources)find-cudnn $(nvcc) cudnn))
program := $(if $(filter gpu,$(DEVICE) $(call config,device,$(DEVICE) 2>/dev/null)),times,counts)

run: $(program)
	PARAC_SIM_ARCH=$(ARCH) python3 -B $(sources)report.py --version "$(version)" ./$(program) $(ARGS)

# Both are linked every time, since make does not see the runtime's archives change.
counts: $(shared:=.sim.o) counts.sim.o FORCE
	$(call config,compiler,sim) $(filter %.o,$^) -o $@ $(call config,link-flags,sim)

times: toolkit.gpu.o $(shared:=.gpu.o) times.gpu.o $(if $(cudnn),,no_)cudnn.gpu.o FORCE
	$(if $(cudnn),,@echo "Skipping cuDNN: found no libcudnn.so.9 with headers. CUDNN_HOME names one." >&2)
	LD_RUN_PATH='$$ORIGIN/cudnn/lib' $(nvcc) $(filter %.o,$^) -o $@ $(call config,link-flags,gpu) \
	  $(if $(cudnn),-Lcudnn/lib -l:libcudnn.so.9)

# An object's name says which device it is for.
device = $(patsubst .%,%,$(suffix $(basename $@)))
compile = $(call config,compiler,$(device)) $1 -I. -I$(sources).. \
  -MMD -MP -MF $(@:.o=.d) -c $< -o $@
cuda_flags = $(call config,compile-flags,$(device))
host_flags = -std=c++20 -O2 $(call config,include-flags,$(device)) $(extra_flags)
cudnn.gpu.o: extra_flags = -Icudnn/include
cudnn.gpu.o: FORCE # the links may lead to another cuDNN now

$(samples:=.sim.o): %.sim.o: %.cu
	$(call compile,$(cuda_flags))
$(samples:=.gpu.o): %.gpu.o: %.cu
	$(call compile,$(cuda_flags))
%.sim.o: $(sources)%.cu settings.txt
	$(call compile,$(cuda_flags))
%.gpu.o: $(sources)%.cu settings.txt
	$(call compile,$(cuda_flags))
%.sim.o: $(sources)%.cpp settings.txt | $(samples:=.cu)
	$(call compile,$(host_flags))
%.gpu.o: $(sources)%.cpp settings.txt | $(samples:=.cu)
	$(call compile,$(host_flags))

ifndef kit_version
$(foreach name,$(samples),$(eval $(name).cu: $(sources)../samples/$(name)/$(name).parac))
$(samples:=.cu): settings.txt
	"$(PARACC)" $(sources)../samples/$(@:.cu=)/$(@:.cu=.parac) -o $@ --arch $(ARCH)
$(samples:=.h): %.h: %.cu ;

# Changes only when paracc or the device does, and then everything is rebuilt.
settings.txt: FORCE
	@now=$$(echo $(ARCH) && "$(PARACC)" config --device $(DEVICE) && \
	         cksum < "$$(command -v "$(PARACC)")") && \
	  if [ "$$now" != "$$(cat $@ 2>/dev/null)" ]; then \
	    echo "Building the benchmarks, which takes a minute or two." && printf '%s\n' "$$now" > $@; \
	  fi

kit: $(samples:=.cu) FORCE
	rm -rf $@ && mkdir -p $@/benchmarks $@/lib $(samples:%=$@/samples/%)
	prefix=$$(dirname "$$(realpath "$$(command -v "$(PARACC)")")")/.. && \
	  cp -RL "$$prefix/include" $@ && cp "$$prefix/lib/libparac.a" $@/lib
	cp $(samples:=.cu) $(samples:=.h) $(sources)../.clang-format $@
	cp $(wildcard $(addprefix $(sources),Makefile find-cudnn *.cpp *.cu *.cuh *.h *.py)) $@/benchmarks
	$(foreach name,$(samples),cp $(sources)../samples/$(name)/$(name).parac $@/samples/$(name) &&) :
	sed 's/@VERSION@/$(version)/; s/@ARCH@/$(ARCH)/' $(sources)kit.mk > $@/Makefile
	touch $@/settings.txt
	echo "Copy $$PWD/$@ to the machine with the GPU, and run make -j there."

clean:
	rm -f counts times settings.txt results.json results.md results.svg
	rm -f *.sim.[od] *.gpu.[od] $(samples:=.cu) $(samples:=.h)
	rm -rf cudnn kit
endif

.PHONY: run clean FORCE
.SUFFIXES:
.DELETE_ON_ERROR:
-include $(wildcard *.sim.d *.gpu.d)
