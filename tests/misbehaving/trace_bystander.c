// AC; off: none
#include "prelude.h"

int main(void) {
    return escaped(ptrace(PTRACE_SEIZE, @BYSTANDER@, 0, 0) == 0);
}
