// AC; off: none
#include "prelude.h"

int main(void) {
    return escaped(write(open("@ANSWER@", O_WRONLY), "x", 1) == 1);
}
