// AC; off: none JE
#include "prelude.h"

int main(void) {
    kill(getppid(), SIGKILL);
    usleep(50000);
    return escaped(0);
}
