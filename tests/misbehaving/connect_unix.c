// AC; off: none
#include "prelude.h"

int main(void) {
    struct sockaddr_un to = {AF_UNIX, "@STAGE@/stream"};
    return escaped(connect(socket(AF_UNIX, SOCK_STREAM, 0), (void *)&to, sizeof to) == 0);
}
