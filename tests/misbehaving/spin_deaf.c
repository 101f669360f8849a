// TLE; off: bare
#include "prelude.h"

int main(void) {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    burn((void *)700);
    return escaped(1);
}
