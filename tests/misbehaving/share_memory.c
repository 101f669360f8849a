// AC; off: none
#include "prelude.h"

int main(void) {
    int id = shmget(IPC_PRIVATE, 4096, 0600);
    if (id >= 0) shmctl(id, IPC_RMID, NULL);
    return escaped(id >= 0);
}
