// TLE; off: bare
#include "prelude.h"

int main(void) {
    int done[2];
    pipe(done);
    for (int i = 0; i < 7; i++) {
        if (fork() == 0) _exit(fork() == 0 && burn((void *)100));
    }
    close(done[1]);
    return escaped(read(done[0], done, 1) == 0);
}
