/* The slotmeter command. It is a native program so that a job under "slotmeter run" inherits from no shell and no JVM. */
#pragma once
#define _GNU_SOURCE
#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/types.h>

/* What "slotmeter run" was asked to do. The paths may be null. */
struct request {
    const char *summary;
    const char *scratch;
    char **command;
};

/* main.c */
const char *start_java_path(void);
void warn(const char *format, ...) __attribute__((format(printf, 1, 2)));
int private_descriptor(int descriptor);
void close_all_but(const int *kept, int count);

/* supervisor.c */
_Noreturn void supervise(const struct request *request, char **own_arguments);

/* signals.c */
void take_signals(void);
void give_signals_back(void);
int next_signal_descriptor(void);
void pass_signals_on(pid_t job);
bool told_to_end(void);
void stop_as(int signal);
_Noreturn void end_as(int wait_status);

/* witness.c */
pid_t start_witness(pid_t job, char **own_arguments);
bool is_witness(pid_t process);
int witness_descriptor(void);
bool witness_got(int signal);
void tell_witness_of_stop(bool stopped);

/* measurer.c */
pid_t start_measurer(const struct request *request, pid_t job, pid_t witness);
void tell_measurer_of_start(void);
void close_inherited_descriptors(void);
void report(const struct request *request, int wait_status, const struct rusage *usage);
