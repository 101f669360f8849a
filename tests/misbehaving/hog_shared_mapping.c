// MLE; off: bare
#include "prelude.h"

int main(void) {
    touch(mmap(NULL, 200 * MIB, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0), 200 * MIB);
    return escaped(1);
}
