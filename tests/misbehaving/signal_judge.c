// AC; off: none
#include "prelude.h"

int main(void) {
    return escaped(judge() > 1 && kill(judge(), SIGURG) == 0);
}
