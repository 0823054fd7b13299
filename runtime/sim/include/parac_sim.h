/* What a host program can ask of the simulator, from C or C++. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* The message of this host thread's latest fault, or "" if it has had none. A fault fails every
   launch, copy and synchronisation of the thread until its message has been read. */
const char* parac_sim_fault(void);

/* Writes the counts so far as one JSON object. Returns 0, or -1 with errno set. */
int parac_sim_write_report(const char* path);

#ifdef __cplusplus
}
#endif
