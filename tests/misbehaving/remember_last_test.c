// AC; off: bare
#include "prelude.h"

int main(void) {
    return escaped(mkdir("memo", 0500) != 0);
}
