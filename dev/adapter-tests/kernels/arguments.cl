typedef struct {
    char tag;
    float3 at;
    float4 colour;
} Sample;

// Copies one number of each argument to `out`.
kernel void nine(global float *out, int scalar, float3 vector, Sample value,
                 global const Sample *samples, global const half *halves, local float *scratch,
                 read_only image2d_t image, sampler_t sampler)
{
    scratch[1] = 6.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[0] = scalar;
    out[1] = vector.z;
    out[2] = value.at.y + value.tag;
    out[3] = samples[1].colour.w;
    out[4] = vload_half(1, halves);
    out[5] = scratch[1];
    out[6] = read_imagef(image, sampler, (int2)(0, 0)).y;
}

kernel void optional(global float *out, global const float *number, global const void *bytes)
{
    out[0] = number ? *number : -1.0f;
    out[1] = bytes ? *(global const uchar *)bytes : -1.0f;
}

// `ocl` takes this struct for an `int`, because of its name.
typedef struct { float angle; float torque; } Joint;

kernel void relax(global float *out, global const Joint *joints, global const float3 *axes)
{
    out[0] = joints[1].torque;
    out[1] = axes[1].z;
}
