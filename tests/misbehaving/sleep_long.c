// TLE; off: bare
#include "prelude.h"

int main(void) {
    usleep(2500000);
    return escaped(1);
}
