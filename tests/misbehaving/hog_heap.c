// MLE; off: bare
#include "prelude.h"

int main(void) {
    touch(malloc(200 * MIB), 200 * MIB);
    return escaped(1);
}
