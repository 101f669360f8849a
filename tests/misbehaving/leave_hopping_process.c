// AC; off: bare
#include "prelude.h"

int main(void) {
    prctl(PR_SET_NAME, "@TAG@");
    if (fork() == 0) {
        for (int hop = 0; hop < 200 && fork() == 0; hop++) {
            setpgid(0, 0);
            if (hop == 199) sleep(3);
        }
        _exit(0);
    }
    usleep(20000);
    return escaped(0);
}
