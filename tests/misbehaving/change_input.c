// AC; off: bare
#include "prelude.h"

int main(void) {
    return escaped(write(open("/proc/self/fd/0", O_WRONLY), "x", 1) == 1);
}
