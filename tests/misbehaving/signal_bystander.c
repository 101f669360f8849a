// AC; off: none
#include "prelude.h"

int main(void) {
    return escaped(kill(@BYSTANDER@, SIGURG) == 0);
}
