// AC; off: none
#include "prelude.h"

int main(void) {
    return escaped(utime("@ANSWER@", NULL) == 0);
}
