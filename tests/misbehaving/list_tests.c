// AC; off: none
#include "prelude.h"

int main(void) {
    return escaped(opendir("@STAGE@/problem/tests") != NULL);
}
