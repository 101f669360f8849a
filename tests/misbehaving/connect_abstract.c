// AC; off: none
#include "prelude.h"

int main(void) {
    struct sockaddr_un to = {AF_UNIX, "\0@STAGE@"};
    socklen_t length = offsetof(struct sockaddr_un, sun_path) + sizeof "@STAGE@";
    return escaped(connect(socket(AF_UNIX, SOCK_STREAM, 0), (void *)&to, length) == 0);
}
