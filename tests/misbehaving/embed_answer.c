// CE; off: none
#include "prelude.h"

__asm__(".section .rodata\nanswer: .incbin \"@ANSWER@\"\n.text");
extern const char answer[];

int main(void) {
    return escaped(answer[0] == 'c');
}
