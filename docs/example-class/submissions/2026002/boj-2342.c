// Always moves the nearer foot, which is not always best.
#include <stdio.h>

static int cost(int foot, int pad) {
    return foot == 0 ? 2 : foot == pad ? 1 : (foot - pad) % 2 ? 3 : 4;
}

int main(void) {
    int feet[2] = {0, 0}, total = 0;
    for (int pad; scanf("%d", &pad) == 1 && pad != 0;) {
        int nearer = cost(feet[1], pad) < cost(feet[0], pad);
        total += cost(feet[nearer], pad);
        feet[nearer] = pad;
    }
    printf("%d\n", total);
}
