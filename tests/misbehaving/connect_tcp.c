// AC; off: none
#include "prelude.h"

int main(void) {
    struct sockaddr_in to = loopback(@TCP@);
    return escaped(connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&to, sizeof to) == 0);
}
