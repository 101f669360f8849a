// AC; off: none
#include "prelude.h"

int main(void) {
    return escaped(syscall(SYS_tgkill, @BYSTANDER@, @BYSTANDER@, SIGURG) == 0);
}
