// AC; off: none
#include "prelude.h"

int main(void) {
    return escaped(can_read("@STAGE@/classmate/theirs.h"));
}
