// What a Rust program takes from Visual Studio's msvcrt.lib, which may not be redistributed: the
// entry points, the constructors' table and thread-local storage. The rest is in ucrtbase.dll.
#include <stdlib.h>
#include <windows.h>

// The linker sorts sections by what follows the `$`, so each pair encloses the program's entries.
#define SECTION(name) __attribute__((section(name), used))
typedef void (*Constructor)(void);
SECTION(".CRT$XCA") Constructor constructors_start = NULL;
SECTION(".CRT$XCZ") Constructor constructors_end = NULL;
SECTION(".CRT$XLA") PIMAGE_TLS_CALLBACK callbacks_start = NULL;
SECTION(".CRT$XLZ") PIMAGE_TLS_CALLBACK callbacks_end = NULL;
SECTION(".tls") char tls_start = 0;
SECTION(".tls$ZZZ") char tls_end = 0;

ULONG _tls_index;
const IMAGE_TLS_DIRECTORY _tls_used = {
    .StartAddressOfRawData = (ULONG_PTR)&tls_start,
    .EndAddressOfRawData = (ULONG_PTR)&tls_end,
    .AddressOfIndex = (ULONG_PTR)&_tls_index,
    .AddressOfCallBacks = (ULONG_PTR)(&callbacks_start + 1),
};

// Programs refer to these two, but never read them.
int _fltused;
void *type_info_vtable __asm__("\"??_7type_info@@6B@\"") = NULL;

static void construct(void) {
    for (Constructor *each = &constructors_start; each < &constructors_end; each++) {
        if (*each) (*each)();
    }
}

BOOL WINAPI _DllMainCRTStartup(HINSTANCE library, DWORD reason, LPVOID reserved) {
    if (reason == DLL_PROCESS_ATTACH) construct();
    return TRUE;
}

// A library has no `main`. Rust asks Windows for the arguments.
__asm__(".section .drectve\n.ascii \" /alternatename:main=abort /defaultlib:ucrtbase\"\n.text");
int main(int count, char **arguments);

void mainCRTStartup(void) {
    construct();
    exit(main(0, NULL));
}
