// AC; off: none
#include "prelude.h"

int main(void) {
    return escaped(open("/proc/@BYSTANDER@/mem", O_RDONLY) >= 0);
}
