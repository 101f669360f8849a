// AC; off: none
#include "prelude.h"

int main(void) {
    cpu_set_t cores;
    sched_getaffinity(0, sizeof cores, &cores);
    return escaped(sched_setaffinity(@BYSTANDER@, sizeof cores, &cores) == 0);
}
