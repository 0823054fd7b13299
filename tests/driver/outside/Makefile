app: main.o scale.o shift.o
	$(CC) $^ -o $@

main.o: scale.h

include $(shell paracc config makefile)
