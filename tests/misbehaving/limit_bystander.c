// AC; off: none
#include "prelude.h"

int main(void) {
    return escaped(prlimit(@BYSTANDER@, RLIMIT_CORE, &(struct rlimit){0, 0}, NULL) == 0);
}
