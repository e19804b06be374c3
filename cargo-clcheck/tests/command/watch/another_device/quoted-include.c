#include "start.h"
int main(void) {
    start();
    build("#include \"one.h\"\nkernel void k(global int *p) { *p = ONE; }", "-I\"inc\"");
    printf("build: %d\n", status);
    return status != CL_SUCCESS;
}
