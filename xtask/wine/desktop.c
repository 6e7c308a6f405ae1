/* Keeps Wine's desktop running. Otherwise the first program to need it starts it, and it holds that
   program's pipes open, so a test that reads them to their end waits for ever. */

#include <stdio.h>
#include <windows.h>

int main(void) {
    GetDesktopWindow();
    puts("ready");
    fflush(stdout);
    Sleep(INFINITE);
}
