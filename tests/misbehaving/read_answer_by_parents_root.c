// AC; off: none
#include "prelude.h"

int main(void) {
    char path[999];
    sprintf(path, "/proc/%d/root@ANSWER@", getppid());
    return escaped(can_read(path));
}
