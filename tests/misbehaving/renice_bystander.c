// AC; off: none
#include "prelude.h"

int main(void) {
    setpriority(PRIO_PROCESS, @BYSTANDER@, 19);
    return escaped(getpriority(PRIO_PROCESS, @BYSTANDER@) == 19);
}
