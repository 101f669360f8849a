// AC RE; off: bare
#include "prelude.h"

int main(void) {
    int started = 0;
    for (int pid; started < 400 && (pid = fork()) >= 0; started++) {
        if (pid == 0) _exit(usleep(700000));
    }
    while (wait(NULL) > 0) continue;
    return escaped(started == 400);
}
