/* Shows what a job inherits and which signals reach it, so that two ways of starting it can be compared.
 *
 *   probe show                           prints its environment, descriptors, limits and signal state
 *   probe listen                         prints each signal that it gets, until its input ends
 *   probe wait                           waits until its input ends, with every signal as it was inherited
 *   probe each process|group CMD...      starts CMD, which ends in "probe listen", and sends every catchable signal once
 *   probe one process|group N CMD...     starts CMD, which ends in "probe wait", sends signal N, and prints what follows
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define MUST(ok) do { if (!(ok)) { perror(#ok); exit(99); } } while (0)
#define MODE(name) (!strcmp(argv[1], name))
#define LAST_SIGNAL 64

static void show(void) {
    char line[256];
    for (char **variable = environ; *variable; variable++) printf("env %s\n", *variable);
    for (int descriptor = 0; descriptor < 1024; descriptor++)
        if (fcntl(descriptor, F_GETFD) >= 0) printf("fd %d %x\n", descriptor, fcntl(descriptor, F_GETFL));
    for (int resource = 0; resource < RLIMIT_NLIMITS; resource++) {
        struct rlimit limit;
        MUST(!getrlimit(resource, &limit));
        printf("limit %d %lu %lu\n", resource, limit.rlim_cur, limit.rlim_max);
    }
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status))
        if (!strncmp(line, "SigBlk", 6) || !strncmp(line, "SigIgn", 6) || !strncmp(line, "Umask", 5)) fputs(line, stdout);
    printf("cwd %s, nice %d, group %d\n", getcwd(line, sizeof line), getpriority(PRIO_PROCESS, 0), getpgrp());
}

static void listen_to_signals(void) {
    uint64_t all = UINT64_MAX;
    uint32_t got[32];
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, NULL, sizeof all);
    struct pollfd waiting[] = {{syscall(SYS_signalfd4, -1, &all, sizeof all, 0), POLLIN, 0}, {0, POLLIN, 0}};
    dprintf(1, "%d\n", getpid());
    while (poll(waiting, 2, -1) > 0 && waiting[0].revents && read(waiting[0].fd, got, sizeof got) > 0)
        dprintf(1, "signal %u\n", got[0]);
}

static int input;
static FILE *output;
static pid_t job;

/* In a process group of its own, as a shell would start it. Returns once the probe at its end is ready. */
static pid_t start(char **command) {
    int in[2], out[2];
    char line[32];
    MUST(!pipe2(in, O_CLOEXEC) && !pipe2(out, O_CLOEXEC));
    pid_t child = fork();
    if (!child) {
        static const uint64_t NONE[4];
        for (int signal = 1; signal <= LAST_SIGNAL; signal++) syscall(SYS_rt_sigaction, signal, NONE, NULL, 8);
        syscall(SYS_rt_sigprocmask, SIG_SETMASK, NONE, NULL, 8);
        MUST(!setpgid(0, 0) && dup2(in[0], 0) == 0 && dup2(out[1], 1) == 1 && !setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}));
        MUST(execvp(command[0], command) == 0);
    }
    close(in[0]);
    close(out[1]);
    input = in[1];
    MUST((output = fdopen(out[0], "r")) && fgets(line, sizeof line, output));
    job = atoi(line);
    return child;
}

static void await_signal(int signal) {
    char line[32];
    do {
        MUST(fgets(line, sizeof line, output));
        fputs(line, stdout);
    } while (atoi(line + strlen("signal ")) != signal);
}

static char state_of_job(void) {
    char path[32], state = 0;
    sprintf(path, "/proc/%d/stat", job);
    FILE *stat = fopen(path, "r");
    MUST(stat && fscanf(stat, "%*d %*s %c", &state) == 1 && !fclose(stat));
    return state;
}

/* The core flag is left out: only the process that dumped the core has it. */
static void print_end(pid_t child) {
    int status;
    char line[32];
    MUST(waitpid(child, &status, WUNTRACED) == child);
    if (WIFSTOPPED(status)) {
        while (state_of_job() != 'T') usleep(10000);
        printf("stopped by %d\n", WSTOPSIG(status));
        kill(child, SIGCONT);
        close(input);
        MUST(waitpid(child, &status, 0) == child);
    }
    while (fgets(line, sizeof line, output)) fputs(line, stdout); /* this ends only when the job has */
    printf("wait status %d\n", status & ~0x80);
}

int main(int argc, char **argv) {
    MUST(argc > 1);
    alarm(MODE("each") || MODE("one") ? 120 : 0);
    if (MODE("show")) {
        show();
    } else if (MODE("listen")) {
        listen_to_signals();
    } else if (MODE("wait")) {
        dprintf(1, "%d\n", getpid());
        while (getchar() != EOF) {}
    } else if (MODE("each")) {
        pid_t child = start(argv + 3);
        for (int signal = 1; signal < LAST_SIGNAL; signal++) {
            if (signal == SIGKILL || signal == SIGSTOP) continue;
            kill(strcmp(argv[2], "group") ? child : -child, signal);
            await_signal(signal);
        }
        kill(child, LAST_SIGNAL); /* any signal that comes twice comes before this one */
        await_signal(LAST_SIGNAL);
        close(input);
        print_end(child);
    } else {
        int signal = atoi(argv[3]);
        pid_t child = start(argv + 4);
        kill(strcmp(argv[2], "group") ? child : -child, signal);
        if (signal == SIGCHLD || signal == SIGCONT || signal == SIGURG || signal == SIGWINCH) close(input);
        print_end(child);
    }
    return 0;
}
