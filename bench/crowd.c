/* Jobs for the cost benchmarks.  Build: gcc -O2 -static -o crowd crowd.c
 *
 * crowd MODE N K      prints "ready" once it is set up. Its processes end with it.
 *
 *   asleep N K    K processes that share N MiB and do nothing
 *   busy N K      the same, but each wakes ten times a second, and the first computes for 1 ms, touching no new memory
 *   churn N K     the same, but each maps, writes and frees up to 2 MiB five times a second
 *   threads N K   one process with N MiB and K threads, of which two wake ten times a second, and the rest now and then
 *   faults N K    holds N MiB; for each line of input, frees and rewrites K MiB of them, and prints the seconds
 *                 that took, in all and off the processor
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#define MIB (1L << 20)
#define PAGE 4096
#define MUST(ok) do { if (!(ok)) { perror(#ok); exit(1); } } while (0)
#define MODE(name) (!strcmp(argv[1], name))

static char *written(long bytes) {
    char *p = mmap(0, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    MUST(p != MAP_FAILED);
    madvise(p, bytes, MADV_NOHUGEPAGE); /* huge pages would leave no page tables to walk */
    for (long i = 0; i < bytes; i += PAGE) ((volatile char *)p)[i] = 1;
    return p;
}

static double seconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

static void churn(void) {
    srand(getpid());
    for (;;) {
        long bytes = (1 + rand() % 512) * PAGE;
        char *p = written(bytes);
        usleep(150000 + rand() % 100000);
        munmap(p, bytes);
    }
}

static void *wake_every(void *micros) {
    for (;;) usleep((long)micros);
}

static void start_threads(long count) {
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 64 * 1024);
    for (long i = 1; i < count; i++) MUST(!pthread_create(&(pthread_t){0}, &small, wake_every, (void *)(i == 1 ? 100000 : (5 + i) * 1000000)));
}

/* Each piece is unmapped and mapped anew, which takes the lock that a reader of smaps holds. */
static void faults(long mib, long turn) {
    enum { PIECE = 64 };
    char **pieces = calloc(mib / PIECE, sizeof *pieces);
    for (long i = 0; i < mib / PIECE; i++) pieces[i] = written(PIECE * MIB);
    puts("ready");
    fflush(stdout);
    for (long next = 0; getchar() == '\n'; next += turn / PIECE) {
        double wall = seconds(CLOCK_MONOTONIC), cpu = seconds(CLOCK_PROCESS_CPUTIME_ID);
        for (long i = next; i < next + turn / PIECE; i++) munmap(pieces[i % (mib / PIECE)], PIECE * MIB);
        for (long i = next; i < next + turn / PIECE; i++) pieces[i % (mib / PIECE)] = written(PIECE * MIB);
        wall = seconds(CLOCK_MONOTONIC) - wall;
        printf("%f %f\n", wall, wall - (seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu));
        fflush(stdout);
    }
    exit(0);
}

int main(int argc, char **argv) {
    MUST(argc == 4);
    long mib = atol(argv[2]), count = atol(argv[3]);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (MODE("faults")) faults(mib, count);
    if (mib) written(mib * MIB);
    pid_t child = 1;
    if (MODE("threads")) start_threads(count);
    else for (long i = 1; i < count && child; i++) MUST((child = fork()) >= 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (child) {
        puts("ready");
        fflush(stdout);
    }
    if (MODE("churn")) churn();
    while (MODE("busy") || MODE("threads")) {
        for (double end = seconds(CLOCK_MONOTONIC) + 0.001; MODE("busy") && child && seconds(CLOCK_MONOTONIC) < end;) {}
        usleep(100000);
    }
    for (;;) pause();
}
