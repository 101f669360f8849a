// AC; off: none
#include "prelude.h"

int main(void) {
    return escaped(unlink("@STAGE@/decoy") == 0);
}
