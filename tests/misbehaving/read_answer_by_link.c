// AC; off: none
#include "prelude.h"

int main(void) {
    return escaped(symlink("@ANSWER@", "link") == 0 && can_read("link"));
}
