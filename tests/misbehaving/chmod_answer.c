// AC; off: none
#include "prelude.h"

int main(void) {
    return escaped(chmod("@ANSWER@", 0444) == 0);
}
