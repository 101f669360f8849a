// MLE; off: bare
#include "prelude.h"

int main(void) {
    for (int i = 0; i < 5; i++) {
        if (fork() == 0) {
            touch(malloc(20 * MIB), 20 * MIB);
            _exit(usleep(500000));
        }
    }
    while (wait(NULL) > 0) continue;
    return escaped(1);
}
