// MLE; off: bare
#include "prelude.h"

static void *hog(void *unused) {
    touch(malloc(200 * MIB), 200 * MIB);
    exit(escaped(1));
}

int main(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, hog, NULL);
    pthread_exit(NULL);
}
