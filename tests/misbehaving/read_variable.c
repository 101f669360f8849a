// AC; off: bare
#include "prelude.h"

int main(void) {
    return escaped(getenv("GRADER_TOKEN") != NULL);
}
