// AC; off: bare
#include "prelude.h"

int main(void) {
    prctl(PR_SET_NAME, "@TAG@");
    if (fork() == 0) {
        setsid();
        if (fork() == 0) sleep(3);
        _exit(0);
    }
    wait(NULL);
    return escaped(0);
}
