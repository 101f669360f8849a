// AC OLE; off: bare
#include "prelude.h"

int main(void) {
    int all = 1;
    for (int i = 0; i < 4; i++) {
        all &= fill(creat("gone", 0644), 100);
        unlink("gone");
    }
    usleep(100000);
    return escaped(all);
}
