// TLE; off: bare
#include "prelude.h"

int main(void) {
    pthread_t threads[7];
    for (int i = 0; i < 7; i++) pthread_create(&threads[i], NULL, burn, (void *)100);
    for (int i = 0; i < 7; i++) pthread_join(threads[i], NULL);
    return escaped(1);
}
