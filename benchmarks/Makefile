# Builds the benchmarks in the folder where make runs, and runs the one that suits the machine.
#   times    on a GPU, beside Thrust and cuDNN. Built wherever there is nvcc
#   counts   on the simulator
# DEVICE=gpu or DEVICE=sim chooses, ARGS=--tiny shrinks the cases, and CUDNN_HOME names a cuDNN.

PARACC ?= paracc
DEVICE ?= auto

sources := $(dir $(lastword $(MAKEFILE_LIST)))
config = $(shell "$(PARACC)" config $1 --device $2)
samples := bucket_sort batchnorm
shared := $(samples) problem output sort_cases batchnorm_cases

nvcc := $(call config,compiler,gpu 2>/dev/null)
cudnn := $(if $(nvcc),$(shell $(sources)find-cudnn $(nvcc) cudnn))
program := $(if $(filter gpu,$(DEVICE) $(call config,device,$(DEVICE) 2>/dev/null)),times,counts)

run: $(program) $(if $(nvcc),times)
	./$(program) $(ARGS)

# Both are linked every time, since make does not see the runtime's archives change.
counts: $(shared:=.sim.o) counts.sim.o FORCE
	$(call config,compiler,sim) $(filter %.o,$^) -o $@ $(call config,link-flags,sim)

times: $(shared:=.gpu.o) times.gpu.o toolkit.gpu.o $(if $(cudnn),,no_)cudnn.gpu.o FORCE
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
%.gpu.o: $(sources)%.cu settings.txt
	$(call compile,$(cuda_flags))
%.sim.o: $(sources)%.cpp settings.txt | $(samples:=.cu)
	$(call compile,$(host_flags))
%.gpu.o: $(sources)%.cpp settings.txt | $(samples:=.cu)
	$(call compile,$(host_flags))

$(foreach name,$(samples),$(eval $(name).cu: $(sources)../samples/$(name)/$(name).parac))
$(samples:=.cu): settings.txt
	"$(PARACC)" $(sources)../samples/$(@:.cu=)/$(@:.cu=.parac) -o $@ \
	  --arch $(call config,arch,$(DEVICE))
$(samples:=.h): %.h: %.cu ;

# Changes only when paracc or the device does, and then everything is rebuilt.
settings.txt: FORCE
	@now=$$("$(PARACC)" config --device $(DEVICE) && cksum < "$$(command -v "$(PARACC)")") && \
	  if [ "$$now" != "$$(cat $@ 2>/dev/null)" ]; then \
	    echo "Building the benchmarks, which takes a minute or two." && printf '%s\n' "$$now" > $@; \
	  fi

clean:
	rm -f counts times settings.txt *.sim.[od] *.gpu.[od] $(samples:=.cu) $(samples:=.h)
	rm -rf cudnn

.PHONY: run clean FORCE
.SUFFIXES:
.DELETE_ON_ERROR:
-include $(wildcard *.sim.d *.gpu.d)
