// OLE; off: bare
#include "prelude.h"

int main(void) {
    return escaped(fill(1, 20));
}
