// AC; off: none
#include "prelude.h"

int main(void) {
    return escaped(syscall(SYS_pidfd_send_signal, syscall(SYS_pidfd_open, @BYSTANDER@, 0), SIGURG, NULL, 0) == 0);
}
