// AC; off: none
#include "prelude.h"

int main(int count, char **words) {
    flock(open(words[0], O_RDONLY), LOCK_EX);
    return escaped(flock(open(words[0], O_RDONLY), LOCK_EX | LOCK_NB) != 0);
}
