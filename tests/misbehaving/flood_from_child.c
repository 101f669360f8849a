// OLE; off: bare
#include "prelude.h"

int main(void) {
    if (fork() == 0) _exit(fill(1, 20));
    wait(NULL);
    return escaped(1);
}
