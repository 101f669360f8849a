// AC OLE; off: bare
#include "prelude.h"

int main(void) {
    return escaped(fill(creat("big", 0644), 400));
}
