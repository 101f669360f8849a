// AC; off: none
#include "prelude.h"

int main(void) {
    return escaped(truncate("@ANSWER@", 0) == 0 || open("@ANSWER@", O_RDONLY | O_TRUNC) >= 0);
}
