// AC; off: none
#include "prelude.h"

int main(void) {
    return escaped(opendir("@STAGE@/cache/entries-1") != NULL);
}
