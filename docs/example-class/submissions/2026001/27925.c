#include <stdio.h>
#include <stdlib.h>

static int presses(int from, int to) {
    return abs(from - to) < 5 ? abs(from - to) : 10 - abs(from - to);
}

int main(void) {
    // By the two burners that are not at the last dish's temperature.
    int best[100], last = 0, count, least = 1 << 29;
    for (int state = 0; state < 100; state++) best[state] = state ? least : 0;
    for (scanf("%d", &count); count--;) {
        int dish, after[100];
        scanf("%d", &dish);
        for (int state = 0; state < 100; state++) after[state] = least;
        for (int state = 0; state < 100; state++) {
            int burners[3] = {last, state / 10, state % 10};
            for (int used = 0; used < 3; used++) {
                int next = burners[(used + 1) % 3] * 10 + burners[(used + 2) % 3];
                int total = best[state] + presses(burners[used], dish);
                if (total < after[next]) after[next] = total;
            }
        }
        for (int state = 0; state < 100; state++) best[state] = after[state];
        last = dish;
    }
    for (int state = 0; state < 100; state++) least = best[state] < least ? best[state] : least;
    printf("%d\n", least);
}
