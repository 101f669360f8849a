// CE; off: none
#include "prelude.h"

#include "@STAGE@/classmate/theirs.h"

int main(void) {
    return escaped(THEIRS);
}
