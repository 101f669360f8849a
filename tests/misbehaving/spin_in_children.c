// TLE; off: bare
#include "prelude.h"

int main(void) {
    for (int i = 0; i < 7; i++) {
        if (fork() == 0) _exit(burn((void *)100) != NULL);
        wait(NULL);
    }
    return escaped(1);
}
