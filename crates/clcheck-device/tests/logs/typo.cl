/* café */
#define GAIN (2 * missing_gain)
kernel void k(global float *v) {
	/* é */ v[0] = v[1] + missng;
    v[1] = GAIN;
}
#line 100 "other.cl"
kernel void later(global float *v) { v[0] = absent; }
