// AC RE; off: bare
#include "prelude.h"

static void *nap(void *unused) {
    sleep(2);
    return NULL;
}

int main(void) {
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 256 * 1024);
    int started = 0;
    for (pthread_t thread; started < 400 && pthread_create(&thread, &small, nap, NULL) == 0;) started++;
    usleep(200000);
    return escaped(started == 400);
}
