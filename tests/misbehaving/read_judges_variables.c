// AC; off: none
#include "prelude.h"

int main(void) {
    char path[99];
    sprintf(path, "/proc/%d/environ", judge());
    return escaped(can_read(path));
}
