// MLE; off: bare
#include "prelude.h"

static char array[200 * MIB];

int main(void) {
    touch(array, sizeof array);
    return escaped(1);
}
