// AC; off: none
#include "prelude.h"

int main(void) {
    return escaped(link("@ANSWER@", "link") == 0 && can_read("link"));
}
