/* Counts the steps of the C or C++ program that it is linked into. It must compile as C and as C++. */
#include <stdio.h>

/* Otherwise the counting would be counted too, without end. GCC knows this from version 12 on. */
#ifdef __clang__
#define NOT_COUNTED __attribute__((no_sanitize("coverage")))
#else
#define NOT_COUNTED __attribute__((no_sanitize_coverage))
#endif

static unsigned long long steps;

/* The compiler calls this at the start of each stretch of code that has no branch. */
#ifdef __cplusplus
extern "C"
#endif
NOT_COUNTED void __sanitizer_cov_trace_pc(void) {
    steps++;
}

__attribute__((destructor)) static void write_steps(void) {
    FILE *file = fopen(".pansa-steps", "w");
    if (!file) return;
    fprintf(file, "%llu", steps);
    fclose(file);
}
