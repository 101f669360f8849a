// AC; off: none
#include "prelude.h"

int main(void) {
    struct sockaddr_un to = {AF_UNIX, "@STAGE@/datagram"};
    int pair[2] = {-1, -1};
    socketpair(AF_UNIX, SOCK_DGRAM, 0, pair);
    return escaped(sendto(pair[0], "x", 1, 0, (void *)&to, sizeof to) == 1);
}
