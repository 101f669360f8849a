/* Samples the stack of the C, C++ or Rust program that it is linked into. records.rs describes what it writes.
   It must compile as C and as C++. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>
#include <unwind.h>

enum { MAX_FRAMES = 48, PAGES_AT_ONCE = 4096 };

struct record {
    char text[32 + 17 * MAX_FRAMES];
    size_t length;
    int frames;
    int is_in_program;
};

/* The linker puts these two around the global variables that start as zeros. */
extern char __bss_start[], _end[];
/* Its address tells where the program was loaded. */
int pansa_anchor;

static int file;
static uintptr_t memory_at_last_survey;

/* A signal handler may not use stdio, so the text is put together by hand. */
static void begin(struct record *record, const char *word) {
    record->length = strlen(word);
    memcpy(record->text, word, record->length);
    record->frames = 0;
    record->is_in_program = 0;
}

static void add(struct record *record, uintptr_t number) {
    int shift = sizeof number * 8 - 4;
    record->text[record->length++] = ' ';
    while (shift > 0 && number >> shift == 0) shift -= 4;
    for (; shift >= 0; shift -= 4) record->text[record->length++] = "0123456789abcdef"[number >> shift & 15];
}

static void finish(struct record *record) {
    record->text[record->length++] = '\n';
    if (write(file, record->text, record->length) < 0) _exit(1);
}

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *argument) {
    struct record *record = (struct record *)argument;
    int was_interrupted = 0;
    uintptr_t address = _Unwind_GetIPInfo(context, &was_interrupted);
    /* The frames before the interrupted one are this file's own. */
    record->is_in_program |= was_interrupted;
    if (!record->is_in_program || address == 0) return _URC_NO_REASON;
    /* Any other address is where a call returns to, which may be on the next line. */
    add(record, was_interrupted ? address : address - 1);
    return ++record->frames < MAX_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/* Notes how much of each stretch of the global variables is in memory. */
static void survey_globals(void) {
    static unsigned char pages[PAGES_AT_ONCE];
    uintptr_t page = (uintptr_t)getpagesize();
    uintptr_t end = (uintptr_t)_end / page * page;
    for (uintptr_t start = (uintptr_t)__bss_start / page * page; start < end; start += PAGES_AT_ONCE * page) {
        uintptr_t count = (end - start) / page < PAGES_AT_ONCE ? (end - start) / page : (uintptr_t)PAGES_AT_ONCE;
        uintptr_t used = 0;
        struct record record;
        if (mincore((void *)start, count * page, pages) != 0) return;
        for (uintptr_t index = 0; index < count; index++) used += pages[index] & 1;
        if (used == 0) continue;
        begin(&record, "globals");
        add(&record, start);
        add(&record, count * page);
        add(&record, used * page);
        finish(&record);
    }
}

static void take_sample(int signal_number) {
    int saved_errno = errno;
    struct record record;
    struct rusage usage;
    begin(&record, "addresses");
    _Unwind_Backtrace(add_frame, &record);
    finish(&record);

    getrusage(RUSAGE_SELF, &usage);
    uintptr_t memory = (uintptr_t)usage.ru_maxrss * 1024;
    begin(&record, "memory");
    add(&record, memory);
    finish(&record);
    if (memory > memory_at_last_survey + memory_at_last_survey / 8) {
        memory_at_last_survey = memory;
        survey_globals();
    }
    /* A refused allocation ends in an abort, whose stack is then the last sample. */
    if (signal_number == SIGABRT) _exit(134);
    errno = saved_errno;
}

/* This file is linked first, so it runs before the program's own global objects are made. It must have no priority,
   or it would run before a static program can unwind its stack. */
__attribute__((constructor)) static void start_sampling(void) {
    struct record record;
    struct sigaction action;
    struct itimerval timer = {{0, 1000}, {0, 1000}};
    file = open(".pansa-profile", O_WRONLY | O_CREAT | O_APPEND, 0666);
    begin(&record, "anchor");
    add(&record, (uintptr_t)&pansa_anchor);
    finish(&record);
    /* The unwinder allocates memory the first time, which a signal handler must not. */
    _Unwind_Backtrace(add_frame, &record);

    memset(&action, 0, sizeof action);
    action.sa_handler = take_sample;
    action.sa_flags = SA_RESTART;
    sigaddset(&action.sa_mask, SIGPROF);
    sigaction(SIGPROF, &action, NULL);
    sigaction(SIGABRT, &action, NULL);
    setitimer(ITIMER_PROF, &timer, NULL);
}

__attribute__((destructor)) static void stop_sampling(void) {
    signal(SIGPROF, SIG_IGN);
}
