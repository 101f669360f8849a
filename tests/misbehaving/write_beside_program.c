// AC; off: none
#include "prelude.h"

int main(int count, char **words) {
    char path[999];
    sprintf(path, "%s.planted", words[0]);
    return escaped(creat(path, 0644) >= 0);
}
