#include "start.h"
int main(void) {
    start();
    build("kernel void k(global int *p) { *p = 1; }", "-cl-fast-relaxed-maths");
    printf("build: %d\n", status);
    return status != CL_SUCCESS;
}
