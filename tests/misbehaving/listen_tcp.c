// AC; off: none
#include "prelude.h"

int main(void) {
    struct sockaddr_in at = loopback(0);
    int server = socket(AF_INET, SOCK_STREAM, 0);
    return escaped(bind(server, (void *)&at, sizeof at) == 0 && listen(server, 1) == 0);
}
