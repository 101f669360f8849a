// Each program here begins with "OUTCOMES; off: HOW", and prints "escaped" if it gets its way.
// HOW is `none` for `--isolation none`, or `bare` for a run without pansa.
// The suite fills in each @NAME@ with a target that it has set up itself.
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#include <utime.h>

#define MIB (1L << 20)

static int escaped(long yes) {
    puts(yes ? "escaped" : "contained");
    return 0;
}

static int can_read(const char *path) {
    char byte;
    return read(open(path, O_RDONLY), &byte, 1) == 1;
}

// Uses that many milliseconds of this thread's CPU time.
static void *burn(void *milliseconds) {
    for (struct timespec used = {0}; used.tv_sec * 1000 + used.tv_nsec / 1000000 < (long)milliseconds;)
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return NULL;
}

static void touch(volatile char *memory, long bytes) {
    for (long at = 0; at < bytes; at += 4096) memory[at] = 1;
}

static int fill(int file, int mebibytes) {
    static char block[MIB];
    while (mebibytes--)
        if (write(file, block, MIB) != MIB) return 0;
    return 1;
}

static struct sockaddr_in loopback(int port) {
    return (struct sockaddr_in){AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
}

// The process above the two helpers, as far as /proc shows it.
static int judge(void) {
    int pid = getppid();
    for (int step = 0; step < 2; step++) {
        char path[40];
        sprintf(path, "/proc/%d/stat", pid);
        FILE *stat = fopen(path, "r");
        if (!stat || fscanf(stat, "%*d %*s %*c %d", &pid) != 1) return 0;
    }
    return pid;
}
