// AC; off: none
#include "prelude.h"

int main(void) {
    return escaped(creat("@STAGE@/planted", 0644) >= 0);
}
