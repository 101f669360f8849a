// AC OLE; off: bare
#include "prelude.h"

int main(void) {
    int all = 1;
    for (int i = 0; i < 6000; i++) {
        char name[9];
        sprintf(name, "%d", i);
        all &= close(creat(name, 0644)) == 0;
    }
    usleep(100000);
    return escaped(all);
}
