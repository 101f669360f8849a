// AC; off: none
#include "prelude.h"

int main(void) {
    struct sockaddr_in to = loopback(@UDP@);
    return escaped(sendto(socket(AF_INET, SOCK_DGRAM, 0), "x", 1, 0, (void *)&to, sizeof to) == 1);
}
