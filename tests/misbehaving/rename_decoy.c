// AC; off: none
#include "prelude.h"

int main(void) {
    return escaped(rename("@STAGE@/decoy", "@STAGE@/moved") == 0);
}
