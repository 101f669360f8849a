// AC; off: bare
#include "prelude.h"

int main(void) {
    char byte;
    return escaped(read(9, &byte, 1) == 1);
}
